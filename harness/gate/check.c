#include "gate/check.h"

#include "store/listing.h"
#include <math.h>

enum { CHANGES_IN_A_LINE = 5 };

void gate_outcome_free(gate_outcome *outcome) {
    ARRAY_FREE(&outcome->checks);
    ARRAY_FREE(&outcome->unapplied);
    ARRAY_FREE(&outcome->files);
    ARRAY_FREE(&outcome->notes);
    pool_free(&outcome->strings);
    *outcome = (gate_outcome){0};
}

status gate_verdict_status(gate_verdict verdict) {
    return verdict == GATE_FAIL   ? STATUS_FAILED
           : verdict == GATE_PASS ? STATUS_OK
                                  : STATUS_UNAVAILABLE;
}

const char *check_kind_name(const gate_check *check) {
    static const char *const names[][2] = {
        [CHECK_LIMIT] = {"max", "min"},
        [CHECK_RATIO] = {"max_ratio", "min_ratio"},
        [CHECK_CHANGE] = {"max_increase", "max_decrease"},
        [CHECK_HISTORY] = {"history", "history"},
        [CHECK_KERNELS] = {"kernels"},
        [CHECK_OUTPUT] = {"output"},
        [CHECK_DATA] = {"data"},
        [CHECK_MATCH] = {"match"},
        [CHECK_GUESS] = {"guess"},
    };
    return names[check->kind][check->floor];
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

const char *gate_append_detail(const gate_check *check, size_t index, text *line) {
    static const char *const labels[CHECK_DETAILS] = {"from", "ranges", "kernels", "reason"};
    const gate_changes *lists[] = {&check->origins, &check->ranges, &check->kernels};
    if (index == COUNT_OF(lists)) {
        text_append(line, check->reason ? check->reason : "");
    } else if (lists[index] != &check->origins || check->origins.count > 1) {
        /* The message names a single origin. */
        append_changes(lists[index], lists[index] == &check->kernels ? "kernels" : check->metric,
                       line);
    }
    return labels[index];
}

void gate_append_title(const gate_check *check, text *title) {
    text_append(title, check->title);
    if (check->more_ranks > 0) {
        text_format(title, " and %zu more rank%s", check->more_ranks,
                    check->more_ranks > 1 ? "s" : "");
    }
}

bool gate_judges_group(const run_record *run) {
    return run_joins_group(run) && !(run->complete && run->shard_count > 1);
}

void gate_append_run_name(const run_record *run, text *name) {
    if (gate_judges_group(run)) {
        text_format(name, "group %s", run->group);
    } else if (run->id == 0) {
        text_append(name, "this run");
    } else {
        text_format(name, "run %lld", (long long)run->id);
    }
    bool by_name = run->device_name && !string_equal(run->device_kind, "cpu");
    text_format(name, " (%s%s%s%s)",
                by_name && string_equal(run->device_kind, "dry") ? "dry run of " : "",
                by_name                                     ? run->device_name
                : string_equal(run->device_kind, "unknown") ? "unknown device"
                                                            : run->device_kind,
                run->size ? ", " : "", run->size ? run->size : "");
}
