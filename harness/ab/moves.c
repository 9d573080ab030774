#include "ab/moves.h"

#include <math.h>

#include "ab/revision/paths.h"
#include "gate/formats.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MOST_ROWS = 40, MOST_ORIGINS = 3, LONGEST_NAME = 160, LONGEST_TABLE = 30000 };

typedef struct {
    const run_changes *changes;
    const char *folder;
    text *page;
    size_t start, rows, left_out;
} move_table;

/* A plain name is easier to read and to search for as code than with escapes. */
static void append_name(text *page, const char *name) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./: ";
    size_t length = strspn(name, plain);
    if (length > 0 && length <= LONGEST_NAME && !name[length]) {
        text_format(page, "`%s`", name);
        return;
    }
    text cut = {0};
    text_format(&cut, "%.*s%s", LONGEST_NAME, name, strlen(name) > LONGEST_NAME ? "…" : "");
    markdown_append_text(page, text_string(&cut));
    page->exhausted |= cut.exhausted;
    text_free(&cut);
}

static void append_step(text *page, const char *metric, double from, double to) {
    text_format(page, "%s%s", to > from ? "+" : "−", metric_format(metric, fabs(to - from)).string);
}

static void append_origins(const move_table *table, const metric_change *move) {
    text *page = table->page;
    for (size_t i = 0; i < move->origins.count && i < MOST_ORIGINS; i++) {
        const origin_change *origin = &move->origins.items[i];
        text_append(page, i > 0 ? "<br>" : "");
        append_step(page, move->name, origin->from, origin->to);
        if (origin->op) {
            text_append(page, " ");
            append_name(page, origin->op);
        }
        if (origin->source) {
            text_append(page, " at ");
            append_name(
                page,
                path_join(origin->source[0] == '/' ? "" : table->folder, origin->source).string);
        }
        text_append(page, origin->op || origin->source ? "" : " elsewhere");
    }
    if (move->origins.count > MOST_ORIGINS) {
        text_format(page, "<br>and %zu more", move->origins.count - MOST_ORIGINS);
    }
}

static bool begin_row(move_table *table, const result_change *change) {
    text *page = table->page;
    if (table->rows == MOST_ROWS || page->length - table->start > LONGEST_TABLE) {
        table->left_out++;
        return false;
    }
    if (table->rows++ == 0) {
        text_append(page, "| Result | Count | Before | After | Change | Operator and line |\n"
                          "|---|---|--:|--:|---|---|\n");
    }
    text title = {0};
    result_append_title(change->after ? table->changes->after : table->changes->before,
                        result_change_subject(change), &title);
    text_append(page, "| ");
    append_name(page, text_string(&title));
    text_free(&title);
    return true;
}

static void append_move(const move_table *table, const metric_change *move) {
    text *page = table->page;
    text_append(page, " | ");
    append_name(page, move->name);
    text_format(page, "%s | %s | %s | ", figure_basis_phrase(move->basis),
                isnan(move->from) ? "not measured" : metric_format(move->name, move->from).string,
                isnan(move->to) ? "not measured" : metric_format(move->name, move->to).string);
    if (!isnan(move->to - move->from)) {
        append_step(page, move->name, move->from, move->to);
    }
    text_append(page, move->kind == CHANGE_WORSE    ? " **worse** | "
                      : move->kind == CHANGE_BETTER ? " better | "
                                                    : " | ");
    append_origins(table, move);
    text_append(page, " |\n");
}

const metric_change *moves_find(const result_change *change, const char *metric) {
    for (size_t i = 0; change && i < change->metrics.count; i++) {
        if (string_equal(change->metrics.items[i].name, metric)) {
            return &change->metrics.items[i];
        }
    }
    return NULL;
}

static bool has_same_origins(const metric_change *a, const metric_change *b) {
    bool same = a->kind == b->kind && a->origins.count == b->origins.count;
    for (size_t i = 0; same && i < a->origins.count; i++) {
        same = string_equal(a->origins.items[i].op, b->origins.items[i].op) &&
               string_equal(a->origins.items[i].source, b->origins.items[i].source);
    }
    return same && a->origins.count > 0;
}

/* The row of a whole would only say again what a range's says. */
static bool a_range_explains(const move_table *table, const result_change *whole,
                             const metric_change *move) {
    for (size_t i = 0; !whole->after->range && i < table->changes->results.count; i++) {
        const result_change *inner = &table->changes->results.items[i];
        const metric_change *its =
            inner->after && inner->after->range && inner->after->rank == whole->after->rank &&
                    string_equal(inner->after->subject, whole->after->subject)
                ? moves_find(inner, move->name)
                : NULL;
        if (its && has_same_origins(its, move)) {
            return true;
        }
    }
    return false;
}

static void append_result(move_table *table, const result_change *change, change_kind kind) {
    if (!change->before || !change->after) {
        if (change->kind == kind && begin_row(table, change)) {
            text_format(table->page, " | | | | %s | |\n", change->after ? "added" : "removed");
        }
        return;
    }
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *move = &change->metrics.items[i];
        const metric_info *metric = metric_find(move->name);
        if (move->kind == kind && metric && metric->exact &&
            !a_range_explains(table, change, move) && begin_row(table, change)) {
            append_move(table, move);
        }
    }
}

/* Ranges, then wholes, then single ranks. */
enum { PLACES = 3 };

static int place_of(const run_result *result) {
    return result->rank != NO_RANK ? 2 : result->range ? 0 : 1;
}

static void append_kind(move_table *table, change_kind kind) {
    for (int place = 0; place < PLACES; place++) {
        for (size_t i = 0; i < table->changes->results.count; i++) {
            const result_change *change = &table->changes->results.items[i];
            if (place_of(result_change_subject(change)) == place) {
                append_result(table, change, kind);
            }
        }
    }
}

void moves_append_markdown(const run_changes *changes, const char *folder, text *page) {
    move_table table = {changes, folder, page, page->length};
    append_kind(&table, CHANGE_WORSE);
    append_kind(&table, CHANGE_BETTER);
    append_kind(&table, CHANGE_OTHER);
    if (table.rows == 0) {
        text_append(page, changes->counted ? "No count moved.\n" : "No GPU work was counted.\n");
    } else if (table.left_out > 0) {
        text_format(page, "\n%zu more rows are left out.\n", table.left_out);
    }
}
