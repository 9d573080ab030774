/* An outcome in words and as JSON. */
#include <math.h>

#include "gate/gate.h"
#include "result/metric.h"

enum { CHANGES_IN_A_LINE = 5 };

void gate_outcome_free(gate_outcome *outcome) {
    for (size_t i = 0; i < outcome->checks.count; i++) {
        ARRAY_FREE(&outcome->checks.items[i].kernels);
        ARRAY_FREE(&outcome->checks.items[i].ranges);
    }
    ARRAY_FREE(&outcome->checks);
    ARRAY_FREE(&outcome->unapplied);
    ARRAY_FREE(&outcome->files);
    ARRAY_FREE(&outcome->notes);
    pool_free(&outcome->strings);
    *outcome = (gate_outcome){0};
}

bool gate_judges_group(const run_record *run) {
    return run->group && !string_equal(run->source, "ab") &&
           !(run->complete && run->shard_count > 1);
}

const char *gate_verdict_name(gate_verdict verdict) {
    static const char *const names[] = {"fail", "unknown", "pass"};
    return names[verdict];
}

const char *check_state_name(check_state state) {
    static const char *const names[] = {"fail", "unknown", "warn", "pass"};
    return names[state];
}

void gate_append_summary(const gate_outcome *outcome, text *summary) {
    static const char *const words[] = {"failed", "could not be judged", "warning", "passed"};
    const char *separator = "";
    for (size_t state = 0; state < CHECK_STATES; state++) {
        size_t count = outcome->counts[state];
        if (count > 0 || state == CHECK_PASS) {
            text_format(summary, "%s%s %s%s", separator, units_count((double)count).string,
                        words[state], state == CHECK_WARN && count > 1 ? "s" : "");
            separator = ", ";
        }
    }
}

void gate_append_change(const gate_change *change, const char *metric, text *line) {
    if (isnan(change->before)) {
        text_format(line, "%s %s", change->name, metric_format(metric, change->after).string);
        return;
    }
    text_format(
        line, "%s %s -> %s (%c%s)", change->name, metric_format(metric, change->before).string,
        metric_format(metric, change->after).string, change->after < change->before ? '-' : '+',
        metric_format(metric, fabs(change->after - change->before)).string);
}

static void append_changes(const gate_changes *changes, const char *metric, text *line) {
    for (size_t i = 0; i < changes->count && i < CHANGES_IN_A_LINE; i++) {
        text_append(line, i > 0 ? ", " : "");
        gate_append_change(&changes->items[i], metric, line);
    }
    text_append(line, changes->count > CHANGES_IN_A_LINE ? ", and more" : "");
}

void gate_append_kernels(const gate_check *check, text *line) {
    append_changes(&check->kernels, "kernels", line);
}

void gate_append_ranges(const gate_check *check, text *line) {
    append_changes(&check->ranges, check->metric, line);
}

static json_t *changes_json(const gate_changes *changes) {
    json_t *list = json_array();
    for (size_t i = 0; i < changes->count; i++) {
        const gate_change *change = &changes->items[i];
        json_array_append_new(list, json_pack("{so so so}", "name", json_from_string(change->name),
                                              "before", json_from_number(change->before), "after",
                                              json_from_number(change->after)));
    }
    return list;
}

static json_t *line_json(int line) {
    return line > 0 ? json_integer(line) : json_null();
}

static json_t *check_json(const gate_check *check) {
    json_t *object = json_object();
    json_put(object, "status", json_string(check_state_name(check->state)));
    json_put(object, "kind", json_string(check->kind));
    json_put(object, "name", json_from_string(check->name));
    json_put(object, "title", json_from_string(check->title));
    json_put(object, "metric", json_from_string(check->metric));
    json_put(object, "kernel", json_from_string(check->kernel));
    json_put(object, "value", json_from_number(check->value));
    json_put(object, "limit", json_from_number(check->limit));
    json_put(object, "level", json_string(check->level == LEVEL_WARN ? "warn" : "fail"));
    json_put(object, "message", json_from_string(check->message));
    json_put(object, "reason", json_from_string(check->reason));
    json_put(object, "file", json_from_string(check->file));
    json_put(object, "line", line_json(check->line));
    json_put(object, "ranges", changes_json(&check->ranges));
    json_put(object, "innermost", json_from_string(check->innermost));
    json_put(object, "kernels", changes_json(&check->kernels));
    json_put(object, "accept", json_from_string(check->accept));
    return object;
}

static json_t *strings_json(const string_array *strings) {
    json_t *list = json_array();
    for (size_t i = 0; i < strings->count; i++) {
        json_array_append_new(list, json_from_string(strings->items[i]));
    }
    return list;
}

json_t *gate_outcome_json(const gate_outcome *outcome) {
    json_t *checks = json_array();
    for (size_t i = 0; i < outcome->checks.count; i++) {
        json_array_append_new(checks, check_json(&outcome->checks.items[i]));
    }
    json_t *unapplied = json_array();
    for (size_t i = 0; i < outcome->unapplied.count; i++) {
        const gate_unapplied *entry = &outcome->unapplied.items[i];
        json_array_append_new(
            unapplied, json_pack("{so so so so}", "match", json_from_string(entry->match), "why",
                                 json_from_string(entry->why), "file",
                                 json_from_string(entry->file), "line", line_json(entry->line)));
    }
    return json_pack("{ss sb so so so so}", "verdict", gate_verdict_name(outcome->verdict),
                     "suspect", outcome->suspect, "checks", checks, "not_applicable", unapplied,
                     "files", strings_json(&outcome->files), "notes",
                     strings_json(&outcome->notes));
}
