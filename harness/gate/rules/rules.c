#include "gate/rules/rules.h"

#include <ctype.h>
#include <stddef.h>
#include <stdio.h>

#include "base/files.h"
#include "gate/rules/counts.h"
#include "gate/rules/number.h"
#include "result/order.h"
#include "result/spelling.h"

static status read_pattern(field_reader *reader, const map_field *field, const char **pattern) {
    static const char *const curly_quotes[] = {"“", "‘", "„"};
    TRY(field_string(reader, field, pattern));
    if (!**pattern) {
        return FAIL_AT(reader->why, reader->file, field->line, "%s is empty", field->key);
    }
    for (size_t i = 0; !field->value->quoted && i < COUNT_OF(curly_quotes); i++) {
        if (string_starts_with(*pattern, curly_quotes[i])) {
            return FAIL_AT(reader->why, reader->file, field->line,
                           "%s is in curly quotes; YAML needs straight ones", field->key);
        }
    }
    return STATUS_OK;
}

static status read_reason(field_reader *reader, const map_field *field, gate_rule *rule) {
    return node_is_empty(field->value) ? STATUS_OK : field_string(reader, field, &rule->reason);
}

static status read_counted_with(field_reader *reader, const map_field *field, gate_rule *rule) {
    TRY(field_string(reader, field, &rule->counted_with));
    const char *ordered = counting_canonical(rule->counted_with, reader->strings);
    rule->counted_with = ordered ? ordered : rule->counted_with;
    return STATUS_OK;
}

static status read_per(field_reader *reader, const map_field *field, gate_rule *rule) {
    size_t index = 0;
    TRY(field_choice(reader, field, rule_per_names, &index));
    rule->per = (rule_per)(PER_INSTANCE + index);
    return STATUS_OK;
}

static status read_level(field_reader *reader, const map_field *field, gate_rule *rule) {
    size_t index = 0;
    TRY(field_choice(reader, field, (const char *const[]){"fail", "warn", NULL}, &index));
    rule->only_warns = index == 1;
    return STATUS_OK;
}

/* "none", "3", "0-127" or "0-3, 8". */
static status read_rank(field_reader *reader, const map_field *field, gate_rule *rule) {
    const char *typed = NULL;
    TRY(field_string(reader, field, &typed));
    if (word_equal(typed, "none")) {
        return rule_add_ranks(rule, NO_RANK, NO_RANK) ? STATUS_OK : FAIL_MEMORY(reader->why);
    }
    long last = NO_RANK;
    for (char *at = (char *)typed; *at || last == NO_RANK; at += strspn(at, ", ")) {
        long first = isdigit((unsigned char)*at) ? strtol(at, &at, 10) : NO_RANK;
        bool ordered = first > last;
        last = at[0] == '-' && isdigit((unsigned char)at[1]) ? strtol(at + 1, &at, 10) : first;
        if (!ordered || last < first || last >= INT32_MAX || !strchr(", ", *at)) {
            return FAIL_AT(reader->why, reader->file, field->line,
                           "rank must be a whole number from 0, rising ones such as 0-7, or none, "
                           "not '%.80s'",
                           typed);
        }
        if (!rule_add_ranks(rule, (int)first, (int)last)) {
            return FAIL_MEMORY(reader->why);
        }
    }
    return STATUS_OK;
}

static status read_code(field_reader *reader, const map_field *field, gate_rule *rule) {
    return field_string(reader, field, &rule->code);
}

static status take_param(field_reader *reader, const map_field *field, gate_rule *rule) {
    if (word_equal(field->key, "default") && node_is_empty(field->value)) {
        rule->default_params = true;
        return STATUS_OK;
    }
    key_value param = {.key = pool_copy(reader->strings, field->key)};
    TRY(field_string(reader, field, &param.value));
    return param.key && ARRAY_APPEND(&rule->params, param) ? STATUS_OK : FAIL_MEMORY(reader->why);
}

static status read_params(field_reader *reader, const map_field *field, gate_rule *rule) {
    if (word_equal(field->value->string, "default")) {
        rule->default_params = true;
        return STATUS_OK;
    }
    TRY(take_fields(reader, field, "default, or a map such as {images: 5}", true, take_param,
                    rule));
    ARRAY_SORT(&rule->params, key_order);
    return STATUS_OK;
}

static status take_limit(field_reader *reader, const map_field *field, const limit_kind *kind,
                         gate_rule *rule) {
    rule_limit limit = {.kind = kind, .line = field->line};
    limit.known = metric_as_typed(field->key);
    limit.metric = limit.known ? limit.known->name : pool_copy(reader->strings, field->key);
    if (!limit.metric) {
        return FAIL_MEMORY(reader->why);
    }
    const char *typed = NULL;
    TRY(field_string(reader, field, &typed));
    if (limit_read_number(typed, &limit, reader->why) != STATUS_OK) {
        failure_prefix(reader->why, "%s:%d", reader->file, field->line);
        return STATUS_BAD_INPUT;
    }
    return ARRAY_APPEND(&rule->limits, limit) ? STATUS_OK : FAIL_MEMORY(reader->why);
}

static status read_limits(field_reader *reader, const map_field *field, const limit_kind *kind,
                          gate_rule *rule) {
    map_fields fields = {0};
    status outcome =
        fields_of_map(reader, field, "a map of metrics such as {kernels: 12}", false, &fields);
    if (outcome == STATUS_OK && fields.count == 0) {
        outcome = FAIL_AT(reader->why, reader->file, field->line, "%s names no metric", kind->key);
    }
    for (size_t i = 0; outcome == STATUS_OK && i < fields.count; i++) {
        outcome = take_limit(reader, &fields.items[i], kind, rule);
    }
    ARRAY_FREE(&fields);
    return outcome;
}

/* A mistyped filter would switch its rule off for ever, so only known values pass. */
static const char *const devices[] = {"cuda", "dry", "cpu", "rocm", "unknown", NULL};
static const char *const sizes[] = {"smoke", "medium", "full", NULL};

static const struct rule_key {
    const char *key;
    field_taker *read; /* without one, the value is a name or a flag, and goes to `offset` */
    size_t offset;
    bool flag;
    const char *const *choices; /* optional, for a name */
} rule_keys[] = {
    {"match", NULL, offsetof(gate_rule, match)},
    {"literal", NULL, offsetof(gate_rule, literal), true},
    {"device", NULL, offsetof(gate_rule, device), .choices = devices},
    {"device_name", NULL, offsetof(gate_rule, device_name)},
    {"size", NULL, offsetof(gate_rule, size), .choices = sizes},
    {"params", read_params},
    {"rank", read_rank},
    {"kernel", NULL, offsetof(gate_rule, kernel)},
    {"per", read_per},
    {"level", read_level},
    {"reason", read_reason},
    {"optional", NULL, offsetof(gate_rule, optional), true},
    {"accepted", NULL, offsetof(gate_rule, accepted), true},
    {"harmless", NULL, offsetof(gate_rule, harmless)},
    {"code", read_code},
    {"counted_with", read_counted_with},
    {"steps", counts_read_steps},
    {"outside_steps", counts_read_outside},
    {"between_steps", counts_read_between},
    {"shapes", counts_read_shapes},
    {"launched", counts_read_launched},
    {"from", counts_read_origins},
};

static status refuse_key(field_reader *reader, const map_field *field) {
    if (metric_find(field->key)) {
        return field_unknown(reader, field, "a metric goes under a limit such as max");
    }
    for (size_t i = 0; i < LIMIT_KINDS + COUNT_OF(rule_keys); i++) {
        const char *key = i < LIMIT_KINDS ? limit_kinds[i].key : rule_keys[i - LIMIT_KINDS].key;
        if (string_resembles(field->key, key)) {
            char suggestion[64];
            snprintf(suggestion, sizeof suggestion, "did you mean %s?", key);
            return field_unknown(reader, field, suggestion);
        }
    }
    return field_unknown(reader, field, NULL);
}

static status take_rule_field(field_reader *reader, const map_field *field, gate_rule *rule) {
    for (size_t i = 0; i < LIMIT_KINDS; i++) {
        if (word_equal(field->key, limit_kinds[i].key)) {
            return read_limits(reader, field, &limit_kinds[i], rule);
        }
    }
    for (const struct rule_key *at = rule_keys; at < rule_keys + COUNT_OF(rule_keys); at++) {
        if (word_equal(field->key, at->key)) {
            void *place = (char *)rule + at->offset;
            size_t index = 0;
            if (at->choices) {
                TRY(field_choice(reader, field, at->choices, &index));
                *(const char **)place = at->choices[index];
                return STATUS_OK;
            }
            return at->read   ? at->read(reader, field, rule)
                   : at->flag ? field_flag(reader, field, place)
                              : read_pattern(reader, field, place);
        }
    }
    return refuse_key(reader, field);
}

static status check_rule(const gate_rule *rule, failure *why) {
    if (!rule->match) {
        return FAIL_AT(why, rule->file, rule->line, "this rule has no match");
    }
    if (rule->limits.count == 0 && !rule->harmless) {
        return FAIL_AT(why, rule->file, rule->line,
                       "this rule has no limit; give it max, min, max_ratio or max_increase");
    }
    for (size_t i = 0; rule->kernel && i < rule->limits.count; i++) {
        const rule_limit *limit = &rule->limits.items[i];
        if (!string_equal(limit->metric, "kernels") &&
            !string_equal(limit->metric, "kernel_time_ns")) {
            return FAIL_AT(why, rule->file, limit->line,
                           "a rule with `kernel` can limit kernels and kernel_time_ns, not %.80s",
                           limit->metric);
        }
    }
    return STATUS_OK;
}

static status read_rules(field_reader *reader, const map_field *field, rule_set *set) {
    const document_node *list = field->value;
    if (list->kind != NODE_LIST && !node_is_empty(list)) {
        return FAIL_AT(reader->why, reader->file, field->line,
                       "rules must be a list: start each rule with '- '");
    }
    for (size_t i = 0; i < list->count; i++) {
        const document_node *node = list->children[i];
        gate_rule *rule = ARRAY_PUSH(&set->rules);
        if (!rule) {
            return FAIL_MEMORY(reader->why);
        }
        *rule = (gate_rule){
            .file = reader->file, .line = node->line, .span = node->span, .counts = digest_empty()};
        TRY(take_fields(reader, &(map_field){"a rule", node->line, node},
                        "a map with match and a limit", false, take_rule_field, rule));
        TRY(check_rule(rule, reader->why));
        TRY(counts_complete(reader, rule));
    }
    return STATUS_OK;
}

static status read_top(field_reader *reader, const map_fields *fields, int line, rule_set *set) {
    const map_field *version = NULL;
    const map_field *rules = NULL;
    const map_field *unknown = NULL;
    for (size_t i = 0; i < fields->count; i++) {
        const map_field *field = &fields->items[i];
        if (word_equal(field->key, "version")) {
            version = field;
        } else if (word_equal(field->key, "rules")) {
            rules = field;
        } else if (!unknown) {
            unknown = field;
        }
    }
    /* First, since a later version would explain any other fault. */
    double number = 0;
    if (version && (!string_to_real(version->value->string, &number) || number != 1)) {
        return FAIL_AT(reader->why, reader->file, version->line,
                       "this kgate reads rule files of version 1, not '%.80s'",
                       version->value->string);
    }
    if (unknown) {
        return field_unknown(reader, unknown, "only version and rules belong at this level");
    }
    if (!version || !rules) {
        return FAIL_AT(reader->why, reader->file, line, "the file lacks the line '%s'",
                       version ? "rules:" : "version: 1");
    }
    return read_rules(reader, rules, set);
}

status rules_from_document(const yaml_document *document, rule_set *set, failure *why) {
    field_reader reader = {pool_copy(&set->strings, document->name), &set->strings, 0, why};
    if (!reader.file || !ARRAY_APPEND(&set->files, reader.file)) {
        return FAIL_MEMORY(why);
    }
    if (!document->root || document->root->kind != NODE_MAP) {
        return FAIL_AT(why, reader.file, document->root ? document->root->line : 1,
                       "%sa rule file starts with the lines 'version: 1' and 'rules:'",
                       document->root ? "" : "the file is empty; ");
    }
    map_field top = {"the file", document->root->line, document->root};
    map_fields fields = {0};
    status outcome = fields_of_map(&reader, &top, "a map", false, &fields);
    if (outcome == STATUS_OK) {
        outcome = read_top(&reader, &fields, top.line, set);
    }
    ARRAY_FREE(&fields);
    return outcome;
}

status rules_parse(const char *name, const char *bytes, size_t length, rule_set *set,
                   failure *why) {
    yaml_document document;
    status outcome = document_parse(name, bytes, length, &document, why);
    if (outcome == STATUS_OK) {
        outcome = rules_from_document(&document, set, why);
    }
    document_free(&document);
    return outcome;
}

status rules_read(const char *path, rule_set *set, failure *why) {
    text content = {0};
    status outcome = file_read(path, RULES_LARGEST_FILE_BYTES, &content, why);
    if (outcome == STATUS_OK) {
        outcome = rules_parse(path, text_string(&content), content.length, set, why);
    }
    text_free(&content);
    return outcome;
}

const document_node *rules_list_node(const yaml_document *document) {
    for (size_t i = 0; i < document->root->count; i += 2) {
        if (word_equal(document->root->children[i]->string, "rules")) {
            return document->root->children[i + 1];
        }
    }
    return NULL;
}
