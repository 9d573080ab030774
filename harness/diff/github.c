#include "diff/github.h"

#include "ab/moves.h"
#include "gate/formats.h"

enum { MOST_LISTED = 10, MOST_ANNOTATIONS = 50, MOST_IN_ANNOTATION = 8, LONGEST_SENTENCE = 600 };

static void append_item(text *page, const char *label, const char *title, const char *message) {
    text line = {0};
    text_format(&line, "%.*s%s%.*s", LONGEST_SENTENCE, title, *title ? ": " : "", LONGEST_SENTENCE,
                message);
    text_format(page, "- **%s** ", label);
    markdown_append_text(page, text_string(&line));
    text_append(page, "\n");
    text_free(&line);
}

static bool is_in_table(const diff_outcome *outcome, const gate_check *check) {
    if (check->state != CHECK_FAIL || check->result == NO_RESULT) {
        return false;
    }
    const run_result *result = &outcome->after.results.items[check->result];
    const metric_change *move =
        moves_find(run_changes_find(&outcome->changes, result), check->metric);
    return move && move->kind == CHANGE_WORSE;
}

static void append_other_checks(const diff_outcome *outcome, text *page) {
    const gate_outcome *judgement = &outcome->judgement;
    static const char *const labels[] = {"Failed:", "Could not judge:", "Warning:"};
    size_t listed = 0;
    for (size_t i = 0; i < judgement->checks.count; i++) {
        const gate_check *check = &judgement->checks.items[i];
        if (check->state != CHECK_PASS && !check->repeats && !is_in_table(outcome, check) &&
            listed++ < MOST_LISTED) {
            append_item(page, labels[check->state], check->result == NO_RESULT ? "" : check->title,
                        check->message);
        }
    }
    if (listed > MOST_LISTED) {
        text_format(page, "- and %zu more\n", listed - MOST_LISTED);
    }
    for (size_t i = 0; i < judgement->notes.count && i < MOST_LISTED; i++) {
        append_item(page, "Note:", "", judgement->notes.items[i]);
    }
}

static void append_sides(const diff_request *request, const diff_outcome *outcome, text *page) {
    text line = {0};
    text_append(&line, "Command:");
    for (const char *const *word = request->program.recording.program.words;
         *word && line.length < LONGEST_SENTENCE; word++) {
        text_format(&line, " %.*s", LONGEST_SENTENCE, *word);
    }
    markdown_append_text(page, text_string(&line));
    if (outcome->base.commit) {
        text_format(page, "<br>Base: %.10s, the merge base with ", outcome->base.commit);
        markdown_append_text(page, outcome->base.name);
    }
    const run_record *run = &outcome->after;
    if (run->device_name) {
        text_append(page, string_equal(run->device_kind, "dry")
                              ? "<br>Counted in a dry run, with no GPU, for "
                              : "<br>Counted on ");
        markdown_append_text(page, run->device_name);
    }
    text_append(page, "\n");
    text_free(&line);
}

void diff_append_comment(const diff_request *request, const diff_outcome *outcome, text *page) {
    static const char *const headings[] = {
        [GATE_FAIL] = "fail", [GATE_UNKNOWN] = "could not judge", [GATE_PASS] = "pass"};
    text_format(page, "### kgate diff: %s\n\n", headings[outcome->judgement.verdict]);
    if (outcome->changes.after) {
        moves_append_markdown(&outcome->changes, outcome->tree.here, page);
        text_append(page, "\n");
    }
    size_t length = page->length;
    append_other_checks(outcome, page);
    text_append(page, page->length > length ? "\n" : "");
    append_sides(request, outcome, page);
}

typedef struct {
    const char *file; /* from the repository's root; NULL for the pull request as a whole */
    int line;
    bool warns;
    const gate_check *checks[MOST_IN_ANNOTATION];
    size_t check_count;
} annotation;

typedef struct {
    const work_tree *tree;
    annotation items[MOST_ANNOTATIONS];
    size_t count;
    pool strings;
} annotations;

static const char *in_repository(annotations *all, const char *file) {
    const work_tree *tree = all->tree;
    file_path here = path_join(tree->root.string, tree->here);
    file_path real = path_resolve(path_join(file[0] == '/' ? "" : here.string, file).string);
    const char *path = path_within(real.string, tree->root.string);
    return path && !path_within_any(path, &tree->environments) ? pool_copy(&all->strings, path)
                                                               : NULL;
}

/* The innermost range comes first, and those around it would say the same. */
static bool says_the_same(const annotation *place, const gate_check *check) {
    for (size_t i = 0; i < place->check_count; i++) {
        if (place->checks[i] == check || (place->file && check->metric &&
                                          string_equal(place->checks[i]->metric, check->metric))) {
            return true;
        }
    }
    return false;
}

static void annotate(annotations *all, const char *file, int line, const gate_check *check) {
    annotation wanted = {file ? in_repository(all, file) : NULL, 0, check->state == CHECK_WARN};
    wanted.line = wanted.file ? line : 0;
    size_t at = 0;
    while (at < all->count &&
           !(string_equal(all->items[at].file, wanted.file) && all->items[at].line == wanted.line &&
             all->items[at].warns == wanted.warns)) {
        at++;
    }
    if (at == MOST_ANNOTATIONS) {
        return;
    }
    annotation *place = &all->items[at];
    if (at == all->count) {
        all->items[all->count++] = wanted;
    }
    if (place->check_count < MOST_IN_ANNOTATION && !says_the_same(place, check)) {
        place->checks[place->check_count++] = check;
    }
}

/* A property ends at a comma or a colon, and a message only at a line's end. */
static void append_escaped(text *lines, const char *string, const char *special) {
    text valid = {0};
    text_append_utf8(&valid, string);
    for (const char *at = text_string(&valid); *at; at++) {
        if (strchr(special, *at)) {
            text_format(lines, "%%%02X", (unsigned)*at);
        } else {
            text_append_bytes(lines, (unsigned char)*at < ' ' ? " " : at, 1);
        }
    }
    text_free(&valid);
}

static void append_annotation(const annotation *place, text *lines) {
    text_append(lines, place->warns ? "::warning " : "::error ");
    if (place->file) {
        text_append(lines, "file=");
        append_escaped(lines, place->file, "%\r\n:,");
        text_format(lines, ",line=%d,", place->line > 0 ? place->line : 1);
    }
    text_append(lines, "title=kgate diff::");
    for (size_t i = 0; i < place->check_count; i++) {
        text_append(lines, i > 0 ? "%0A" : "");
        append_escaped(lines, place->checks[i]->title, "%\r\n");
        text_append(lines, ": ");
        append_escaped(lines, place->checks[i]->message, "%\r\n");
    }
    text_append(lines, "\n");
}

void diff_append_annotations(const diff_outcome *outcome, text *lines) {
    annotations all = {&outcome->tree};
    const gate_outcome *judgement = &outcome->judgement;
    for (size_t i = 0; i < judgement->checks.count; i++) {
        const gate_check *check = &judgement->checks.items[i];
        if (check->state == CHECK_PASS || check->repeats) {
            continue;
        }
        annotate(&all, check->source_file, check->source_line, check);
        for (size_t at = 0; at < check->origins.count; at++) {
            const gate_change *origin = &check->origins.items[at];
            if (origin->file && origin->after > origin->before) {
                annotate(&all, origin->file, origin->line, check);
            }
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        append_annotation(&all.items[i], lines);
    }
    pool_free(&all.strings);
}
