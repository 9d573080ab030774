#include "ab/moves.h"

#include <math.h>

#include "gate/formats.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MOST_ROWS = 40, MOST_ORIGINS = 3, LONGEST_NAME = 160, LONGEST_TABLE = 30000 };

typedef struct {
    const run_changes *changes;
    const char *folder;
    text *page;
    size_t start, rows, left_out;
} move_table;

static void append_name(text *page, const char *name) {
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
        text source = {0};
        text name = {0};
        if (origin->source) {
            bool is_below = *table->folder && origin->source[0] != '/';
            text_format(&source, "%s%s%s", is_below ? table->folder : "", is_below ? "/" : "",
                        origin->source);
        }
        origin_append_name(origin->op, origin->source ? text_string(&source) : NULL, &name);
        text_append(page, i > 0 ? "<br>" : "");
        append_step(page, move->name, origin->from, origin->to);
        text_append(page, " ");
        append_name(page, text_string(&name));
        text_free(&source);
        text_free(&name);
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
        if (move->kind == kind && metric && metric->exact && begin_row(table, change)) {
            append_move(table, move);
        }
    }
}

void moves_append_markdown(const run_changes *changes, const char *folder, text *page) {
    static const change_kind kinds[] = {CHANGE_WORSE, CHANGE_BETTER, CHANGE_OTHER};
    move_table table = {changes, folder, page, page->length};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (size_t i = 0; i < changes->results.count; i++) {
            append_result(&table, &changes->results.items[i], kinds[kind]);
        }
    }
    if (table.rows == 0) {
        text_append(page, changes->counted ? "No count moved.\n" : "No GPU work was counted.\n");
    } else if (table.left_out > 0) {
        text_format(page, "\n%zu more rows are left out.\n", table.left_out);
    }
}
