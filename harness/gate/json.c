#include "gate/formats.h"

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
    json_put(object, "kind", json_string(check_kind_name(check)));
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
    json_put(object, "basis",
             check->metric ? json_string(figure_basis_name(check->basis)) : json_null());
    json_put(object, "origins", changes_json(&check->origins));
    json_put(object, "source_file", json_from_string(check->source_file));
    json_put(object, "source_line", line_json(check->source_line));
    json_put(object, "ranges", changes_json(&check->ranges));
    json_put(object, "innermost", json_from_string(check->innermost));
    json_put(object, "kernels", changes_json(&check->kernels));
    json_put(object, "accept", json_from_string(check->accept));
    return object;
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
                     "files", json_from_strings(&outcome->files), "notes",
                     json_from_strings(&outcome->notes));
}
