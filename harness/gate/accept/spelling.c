#include "gate/accept/spelling.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "compare/causes.h"

/* A fixed number to a line, so that a changed count changes one line. */
enum { LIMITS_IN_A_LINE = 4, LINE_WIDTH = 100 };
/* YAML allows a key 1,024 characters. */
enum { LONGEST_KEY = 1000 };

static bool is_plain(const char *string) {
    /* Other YAML readers give these a type. */
    static const char *const reserved[] = {"true", "false", "yes", "no", "on",
                                           "off",  "null",  "y",   "n"};
    size_t length = strlen(string);
    if (length > 0 && strspn(string, "0123456789") == length) {
        return string[0] != '0' || length == 1;
    }
    bool plain =
        (isalpha((unsigned char)string[0]) || string[0] == '_') && string[length - 1] != ' ';
    for (size_t i = 0; plain && i < length; i++) {
        plain = isalnum((unsigned char)string[i]) || strchr("_-./ ", string[i]);
    }
    for (size_t i = 0; plain && i < COUNT_OF(reserved); i++) {
        plain = strcasecmp(string, reserved[i]) != 0;
    }
    return plain;
}

static void append_string(text *yaml, const char *string) {
    if (is_plain(string)) {
        text_append(yaml, string);
        return;
    }
    text_append(yaml, "\"");
    for (size_t length = 0; *string; string += length ? length : 1) {
        length = utf8_sequence_bytes(string);
        unsigned code = (unsigned char)*string & (length > 1 ? 0x7fU >> length : 0xffU);
        for (size_t i = 1; i < length; i++) {
            code = code << 6 | ((unsigned char)string[i] & 0x3fU);
        }
        bool unprintable = code < ' ' || (code >= 0x7f && code <= 0xa0) || code == 0x2028 ||
                           code == 0x2029 || code == 0xfeff || code == 0xfffe || code == 0xffff;
        if (length == 0 || unprintable) {
            text_format(yaml, "\\u%04X", length == 0 ? 0xfffdU : code);
        } else {
            text_append(yaml, code == '"' || code == '\\' ? "\\" : "");
            text_append_bytes(yaml, string, length);
        }
    }
    text_append(yaml, "\"");
}

static void append_number(text *yaml, double value, int digits) {
    char spelled[40];
    if (value == floor(value) && fabs(value) < 1e19) {
        snprintf(spelled, sizeof spelled, "%.0f", value);
    } else {
        snprintf(spelled, sizeof spelled, "%.*g", digits, value);
    }
    /* Three decimals could be read as thousands. */
    const char *point = strchr(spelled, '.');
    text_format(yaml, "%s%s", spelled,
                point && strlen(point) == 4 && !strchr(point, 'e') ? "0" : "");
}

static void append_limit(text *yaml, const rule_limit *limit) {
    bool change = limit->kind->origin == FROM_OTHER_RUN;
    bool percent = change && limit->relative;
    append_string(yaml, limit->metric);
    text_append(yaml, change && !percent && limit->value > 0 ? ": +" : ": ");
    append_number(yaml, percent ? limit->value * 100 : limit->value, 15);
    text_append(yaml, percent ? "%" : "");
}

static void append_limits(text *yaml, const gate_rule *rule, const limit_kind *kind, int column) {
    size_t written = 0;
    for (size_t i = 0; i < rule->limits.count; i++) {
        if (rule->limits.items[i].kind != kind) {
            continue;
        }
        if (written == 0) {
            text_format(yaml, "%*s%s: {", column, "", kind->key);
        } else if (written % LIMITS_IN_A_LINE == 0) {
            text_format(yaml, ",\n%*s", column + (int)strlen(kind->key) + 3, "");
        } else {
            text_append(yaml, ", ");
        }
        append_limit(yaml, &rule->limits.items[i]);
        written++;
    }
    text_append(yaml, written > 0 ? "}\n" : "");
}

typedef struct {
    text *yaml;
    size_t indent, line_start, items;
    text item;
} flow_map;

static flow_map flow_open(text *yaml, const char *key, int column) {
    flow_map map = {.yaml = yaml, .line_start = yaml->length};
    text_format(yaml, "%*s%s {", column, "", key);
    map.indent = yaml->length - map.line_start;
    return map;
}

/* Moves `item` into the map. */
static void flow_add(flow_map *map) {
    bool fits = map->yaml->length - map->line_start + map->item.length + 3 <= LINE_WIDTH;
    if (map->items++ > 0) {
        text_append(map->yaml, fits ? ", " : ",\n");
        map->line_start = fits ? map->line_start : map->yaml->length;
        text_format(map->yaml, "%*s", fits ? 0 : (int)map->indent, "");
    }
    text_append(map->yaml, text_string(&map->item));
    text_clear(&map->item);
}

static void flow_close(flow_map *map) {
    text_append(map->yaml, "}\n");
    map->yaml->exhausted |= map->item.exhausted;
    text_free(&map->item);
}

static void append_params(text *yaml, const gate_rule *rule, int column) {
    flow_map map = flow_open(yaml, "params:", column);
    if (rule->default_params) {
        text_append(&map.item, "default");
        flow_add(&map);
    }
    for (size_t i = 0; i < rule->params.count; i++) {
        append_string(&map.item, rule->params.items[i].key);
        text_append(&map.item, ": ");
        append_string(&map.item, rule->params.items[i].value);
        flow_add(&map);
    }
    flow_close(&map);
}

static void flow_add_count(flow_map *map, const char *name, double count) {
    append_string(&map->item, name);
    text_append(&map->item, ": ");
    append_number(&map->item, count, 17);
    flow_add(map);
}

/* Those that are known and differ from `unsaid`. A peak is left to `max` unless that is below 0. */
static void flow_add_values(flow_map *map, const metric_values *values,
                            const metric_values *unsaid) {
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        if (islessgreater(values->of[m], unsaid->of[m]) &&
            (metric_table[m].combining == COMBINE_SUM || unsaid->of[m] < 0)) {
            flow_add_count(map, metric_table[m].name, values->of[m]);
        }
    }
    flow_close(map);
}

static void append_shapes(text *yaml, const char *key, digest_shapes shapes,
                          const metric_values *unsaid, int column) {
    text_format(yaml, "%*s%s:%s\n", column, "", key, shapes.count > 0 ? "" : " []");
    for (const digest_shape *shape = shapes.items; shape < shapes.items + shapes.count; shape++) {
        flow_map map = flow_open(yaml, "-", column + 2);
        flow_add_count(&map, "instances", (double)shape->instances);
        if (shapes.count > 1) {
            flow_add_count(&map, "first", (double)shape->first);
        }
        if (shape->merged) {
            text_append(&map.item, "merged: true");
            flow_add(&map);
        }
        flow_add_values(&map, &shape->counts, unsaid);
    }
}

static void append_origin(text *yaml, const work_origin *origin, const char *key, int column) {
    flow_map map = flow_open(yaml, key, column);
    map.indent = (size_t)column + 2;
    for (size_t i = 0; i < origin->most.count; i++) {
        flow_add_count(&map, metric_table[origin->most.items[i].metric].name,
                       origin->most.items[i].value);
    }
    flow_close(&map);
}

static void append_origins(text *yaml, const result_digest *counts, int column) {
    name_table written = {0};
    text name = {0};
    text key = {0};
    for (size_t i = 0; i < counts->origin_count; i++) {
        const work_origin *origin = &counts->origins[i];
        text_clear(&name);
        text_clear(&key);
        text_append(&name, origin->op ? "" : "at ");
        origin_append_name(origin->op, origin->source, &name);
        append_string(&key, text_string(&name));
        text_append(&key, ":");
        /* Names that differ only in stray bytes are spelled alike. */
        size_t known = names_limit(&written);
        if (key.length <= LONGEST_KEY &&
            names_intern(&written, text_string(&key), key.length) >= known) {
            if (known == 1) {
                text_format(yaml, "%*sfrom:\n", column, "");
            }
            append_origin(yaml, origin, text_string(&key), column + 2);
        }
    }
    names_free(&written);
    text_free(&name);
    text_free(&key);
}

static void append_counts(text *yaml, const result_digest *counts, int column) {
    metric_values unsaid = metric_values_all(0);
    if (counts->step) {
        flow_map map = flow_open(yaml, "steps:", column);
        flow_add_count(&map, counts->step, (double)counts->steps);
        flow_close(&map);
    }
    if (counts->step && counts->shapes.count > 0) {
        append_shapes(yaml, "between_steps", counts->between, &unsaid, column);
    } else if (counts->step) {
        flow_map map = flow_open(yaml, "outside_steps:", column);
        flow_add_values(&map, &counts->outside, &unsaid);
    } else if (counts->shapes.count > 1) {
        /* Each shape spells out the counts in which any two differ. */
        for (metric_id m = 0; m < METRIC_COUNT; m++) {
            unsaid.of[m] = digest_highest(counts, m);
            for (size_t i = 0; i < counts->shapes.count; i++) {
                unsaid.of[m] =
                    counts->shapes.items[i].counts.of[m] < unsaid.of[m] ? -1 : unsaid.of[m];
            }
        }
        append_shapes(yaml, "shapes", counts->shapes, &unsaid, column);
    }
    if (counts->lists_kernels) {
        flow_map map = flow_open(yaml, "launched:", column);
        for (size_t i = 0; i < counts->kernel_count; i++) {
            flow_add_count(&map, counts->kernels[i].name, counts->kernels[i].most);
        }
        flow_close(&map);
    }
    append_origins(yaml, counts, column);
}

static void append_ranks(text *yaml, const gate_rule *rule, int column) {
    const char *quote = rule->ranks.count > 1 ? "\"" : "";
    text_format(yaml, "%*srank: %s", column, "", quote);
    for (size_t i = 0; i < rule->ranks.count; i++) {
        rank_span span = rule->ranks.items[i];
        text_append(yaml, i > 0 ? ", " : "");
        if (span.first == NO_RANK) {
            text_append(yaml, "none");
        } else {
            text_format(yaml, "%d", span.first);
        }
        if (span.last > span.first) {
            text_format(yaml, "-%d", span.last);
        }
    }
    text_format(yaml, "%s\n", quote);
}

static void append_field(text *yaml, int column, const char *key, const char *value) {
    if (value) {
        text_format(yaml, "%*s%s: ", column, "", key);
        append_string(yaml, value);
        text_append(yaml, "\n");
    }
}

static void append_flag(text *yaml, int column, const char *key, bool value) {
    if (value) {
        text_format(yaml, "%*s%s: true\n", column, "", key);
    }
}

void rule_append_yaml(const gate_rule *rule, size_t column, const char *comments, text *yaml) {
    int at = (int)column;
    append_field(yaml, 0, "match", rule->match);
    text_append(yaml, comments);
    append_flag(yaml, at, "literal", rule->literal);
    append_flag(yaml, at, "accepted", rule->accepted);
    append_field(yaml, at, "device", rule->device);
    append_field(yaml, at, "device_name", rule->device_name);
    append_field(yaml, at, "size", rule->size);
    if (rule->params.count > 0) {
        append_params(yaml, rule, at);
    } else {
        append_field(yaml, at, "params", rule->default_params ? "default" : NULL);
    }
    if (rule->ranks.count > 0) {
        append_ranks(yaml, rule, at);
    }
    append_field(yaml, at, "harmless", rule->harmless);
    append_field(yaml, at, "code", rule->code);
    append_field(yaml, at, "kernel", rule->kernel);
    append_field(yaml, at, "per",
                 rule->per == PER_UNSAID ? NULL : rule_per_names[rule->per - PER_INSTANCE]);
    append_field(yaml, at, "level", rule->only_warns ? "warn" : NULL);
    append_field(yaml, at, "counted_with", rule->counted_with);
    append_flag(yaml, at, "optional", rule->optional);
    append_field(yaml, at, "reason", rule->reason);
    for (size_t i = 0; i < LIMIT_KINDS; i++) {
        append_limits(yaml, rule, &limit_kinds[i], at);
    }
    append_counts(yaml, &rule->counts, at);
}
