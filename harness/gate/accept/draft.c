#include "gate/accept/draft.h"

#include <sys/stat.h>

#include "base/encoding.h"
#include "base/files.h"
#include "gate/accept/spelling.h"
#include "result/order.h"

static const char byte_order_mark[] = "\xef\xbb\xbf";
static const char heading[] =
    "# Counts that `kgate accept` wrote. It rewrites only rules marked `accepted`, so rules and\n"
    "# comments of your own are safe here. `launched` and `from` are no limits: they explain a "
    "failure.\n"
    "version: 1\n"
    "rules:\n";

static status parse_or_start(const char *path, const text *found, rules_draft *draft,
                             failure *why) {
    TRY(document_parse(path, text_string(found), found->length, &draft->document, why));
    if (draft->document.root) {
        return STATUS_OK;
    }
    text started = {0};
    const char *comments = text_string(&draft->document.source);
    text_format(&started, "%s%s%s", comments,
                *comments && !string_ends_with(comments, "\n") ? "\n" : "", heading);
    document_free(&draft->document);
    status outcome = started.exhausted ? FAIL_MEMORY(why)
                                       : document_parse(path, started.bytes, started.length,
                                                        &draft->document, why);
    text_free(&started);
    return outcome;
}

/* Text in an unknown code page can be read, but its comments could not be written back. */
static status check_encoding(const char *path, const text *found, failure *why) {
    const char *bytes = text_string(found);
    int line = 1;
    for (size_t at = 0; !encoding_wide_charset(bytes, found->length) && bytes[at];
         at += utf8_sequence_bytes(bytes + at)) {
        line += bytes[at] == '\n';
        if (utf8_sequence_bytes(bytes + at) == 0) {
            return FAIL_AT(
                why, path, line,
                "this line is not UTF-8, and accept would garble it; save the file as UTF-8");
        }
    }
    return STATUS_OK;
}

status draft_open(const char *path, rules_draft *draft, failure *why) {
    struct stat entry;
    *draft = (rules_draft){.exists = stat(path, &entry) == 0 && S_ISREG(entry.st_mode)};
    text found = {0};
    status outcome =
        draft->exists ? file_read(path, RULES_LARGEST_FILE_BYTES, &found, why) : STATUS_OK;
    draft->has_mark = string_starts_with(text_string(&found), byte_order_mark);
    draft->has_crlf = memchr(text_string(&found), '\r', found.length) != NULL;
    if (outcome == STATUS_OK) {
        outcome = check_encoding(path, &found, why);
    }
    if (outcome == STATUS_OK) {
        outcome = parse_or_start(path, &found, draft, why);
    }
    text_free(&found);
    TRY(outcome);
    TRY(rules_from_document(&draft->document, &draft->set, why));
    draft->old_count = draft->set.rules.count;
    draft->edits = pool_alloc(&draft->set.strings, draft->old_count + 1, sizeof *draft->edits);
    return draft->edits ? STATUS_OK : FAIL_MEMORY(why);
}

void draft_free(rules_draft *draft) {
    document_free(&draft->document);
    rule_set_free(&draft->set);
    text_free(&draft->content);
}

/* One size on one device stays together, so accepting another adds one block to the file. */
static int compare_rules(const void *first, const void *second) {
    const gate_rule *a = first;
    const gate_rule *b = second;
    int order = name_order(a->device, b->device);
    order = order ? order : name_order(a->device_name, b->device_name);
    order = order ? order : name_order(a->size, b->size);
    order = order ? order : strcmp(a->match, b->match);
    order = order ? order : b->default_params - a->default_params;
    for (size_t i = 0; !order && i < a->params.count && i < b->params.count; i++) {
        order = strcmp(a->params.items[i].key, b->params.items[i].key);
        order = order ? order : strverscmp(a->params.items[i].value, b->params.items[i].value);
    }
    int ranks[] = {a->ranks.count ? a->ranks.items[0].first : 0,
                   b->ranks.count ? b->ranks.items[0].first : 0};
    order = order ? order : name_order(a->harmless, b->harmless);
    order = order ? order : name_order(a->code, b->code);
    return order ? order : (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

typedef struct {
    const rules_draft *draft;
    const char *source;
    size_t copied;      /* how much of the source is done */
    size_t next_new;    /* the first new rule that is not written yet */
    size_t next_scalar; /* the first that may lie beyond `copied` */
    size_t dash_column;
    text yaml;
} file_splicer;

static size_t line_start(const char *source, size_t at) {
    while (at > 0 && source[at - 1] != '\n') {
        at--;
    }
    return at;
}

/* Where the line after a node begins. A block of text has its line end already. */
static size_t line_after(const char *source, size_t end) {
    if (end > 0 && source[end - 1] == '\n') {
        return end;
    }
    end += strcspn(source + end, "\n");
    return end + (source[end] == '\n');
}

static void copy_until(file_splicer *splicer, size_t end) {
    text_append_bytes(&splicer->yaml, splicer->source + splicer->copied, end - splicer->copied);
    splicer->copied = end;
}

/* Drops the source up to `end`, all but its comments. */
static void salvage_until(file_splicer *splicer, size_t end, size_t column, text *comments) {
    const source_span *scalars = splicer->draft->document.scalars.items;
    size_t count = splicer->draft->document.scalars.count;
    for (size_t at = splicer->copied; at < end; at++) {
        while (splicer->next_scalar < count && scalars[splicer->next_scalar].end <= at) {
            splicer->next_scalar++;
        }
        bool in_scalar = splicer->next_scalar < count && scalars[splicer->next_scalar].start <= at;
        if (splicer->source[at] == '#' && !in_scalar) {
            size_t length = strcspn(splicer->source + at, "\n");
            text_format(comments, "%*s%.*s\n", (int)column, "", (int)length, splicer->source + at);
            at += length;
        }
    }
    splicer->copied = end;
}

/* Those that sort before `next`, or all that are left. */
static void add_new_rules(file_splicer *splicer, const gate_rule *next) {
    const rule_set *set = &splicer->draft->set;
    for (; splicer->next_new < set->rules.count; splicer->next_new++) {
        const gate_rule *rule = &set->rules.items[splicer->next_new];
        if (next && compare_rules(rule, next) >= 0) {
            return;
        }
        bool line_open =
            splicer->yaml.length > 0 && splicer->yaml.bytes[splicer->yaml.length - 1] != '\n';
        text_format(&splicer->yaml, "%s%*s- ", line_open ? "\n" : "", (int)splicer->dash_column,
                    "");
        rule_append_yaml(rule, splicer->dash_column + 2, "", &splicer->yaml);
    }
}

static void splice_rule(file_splicer *splicer, const gate_rule *rule, rule_edit edit) {
    size_t end = line_after(splicer->source, rule->span.end);
    if (rule->accepted) {
        add_new_rules(splicer, rule);
    }
    if (edit == EDIT_NONE) {
        copy_until(splicer, end);
    } else if (edit == EDIT_REMOVE) {
        salvage_until(splicer, end, splicer->dash_column, &splicer->yaml);
    } else {
        size_t column = rule->span.start - line_start(splicer->source, rule->span.start);
        text comments = {0};
        copy_until(splicer, rule->span.start);
        salvage_until(splicer, end, column, &comments);
        rule_append_yaml(rule, column, text_string(&comments), &splicer->yaml);
        splicer->yaml.exhausted |= comments.exhausted;
        text_free(&comments);
    }
}

static status cannot_edit(const rules_draft *draft, int line, failure *why) {
    return FAIL_AT(why, draft->document.name, line,
                   "accept can edit only a list with '- ' before each rule, and no anchors in "
                   "accepted rules; reformat the file, or give another with --out");
}

static status splice_file(file_splicer *splicer, failure *why) {
    const rules_draft *draft = splicer->draft;
    const char *source = splicer->source;
    const document_node *list = rules_list_node(&draft->document);
    if (!list || draft->document.root->flow || (list->flow && list->count > 0)) {
        return cannot_edit(draft, list ? list->line : 1, why);
    }
    if (list->count == 0) {
        size_t start = list->span.start;
        while (start > 0 && source[start - 1] == ' ') {
            start--;
        }
        splicer->dash_column = draft->document.root->span.start -
                               line_start(source, draft->document.root->span.start) + 2;
        copy_until(splicer, start);
        splicer->copied = list->span.end;
        copy_until(splicer, line_after(source, list->span.end));
    } else {
        copy_until(splicer, line_start(source, list->span.start));
        splicer->dash_column = list->span.start - splicer->copied;
    }
    for (size_t i = 0; i < draft->old_count; i++) {
        const gate_rule *rule = &draft->set.rules.items[i];
        if (rule->span.start < splicer->copied) {
            return cannot_edit(draft, rule->line, why);
        }
        splice_rule(splicer, rule, draft->edits[i]);
    }
    add_new_rules(splicer, NULL);
    copy_until(splicer, draft->document.source.length);
    return splicer->yaml.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

static status check_reads_back(const rules_draft *draft, failure *why) {
    if (draft->content.length > RULES_LARGEST_FILE_BYTES) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s would pass the limit of %d MiB; --fold gives many ranges one name",
                    draft->document.name, RULES_LARGEST_FILE_BYTES >> 20);
    }
    size_t expected = draft->set.rules.count;
    for (size_t i = 0; i < draft->old_count; i++) {
        expected -= draft->edits[i] == EDIT_REMOVE;
    }
    rule_set again = {0};
    status outcome = rules_parse("the new text", text_string(&draft->content),
                                 draft->content.length, &again, why);
    if (outcome == STATUS_BAD_INPUT) {
        failure_prefix(why, "%s is unchanged, since it would not read back", draft->document.name);
    } else if (outcome == STATUS_OK && again.rules.count != expected) {
        outcome = cannot_edit(draft, 1, why);
    }
    rule_set_free(&again);
    return outcome;
}

status draft_render(rules_draft *draft, failure *why) {
    size_t added = draft->set.rules.count - draft->old_count;
    if (added > 1) {
        qsort(draft->set.rules.items + draft->old_count, added, sizeof(gate_rule), compare_rules);
    }
    file_splicer splicer = {.draft = draft,
                            .source = text_string(&draft->document.source),
                            .next_new = draft->old_count};
    status outcome = splice_file(&splicer, why);
    text_append(&draft->content, draft->has_mark ? byte_order_mark : "");
    for (const char *at = text_string(&splicer.yaml); *at;) {
        size_t length = strcspn(at, "\n");
        text_append_bytes(&draft->content, at, length);
        text_append(&draft->content, !at[length] ? "" : draft->has_crlf ? "\r\n" : "\n");
        at += length + (at[length] == '\n');
    }
    text_free(&splicer.yaml);
    TRY(outcome);
    return draft->content.exhausted ? FAIL_MEMORY(why) : check_reads_back(draft, why);
}
