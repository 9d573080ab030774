#include "cli/ab_output.h"

#include <math.h>

#include "ab/summary.h"
#include "cli/changes.h"
#include "cli/run_json.h"
#include "cli/run_text.h"

static json_t *side_json(const ab_outcome *outcome, ab_side side) {
    const run_record *run = &outcome->runs[side];
    return json_pack("{sI so so so so}", "run", (json_int_t)run->id, "command",
                     json_from_string(key_values_find(&run->settings, "ab.command")), "commit",
                     json_from_string(run->commit), "latency_ns",
                     json_from_number(round(pairing_median_ns(&outcome->pairs, side))), "warnings",
                     json_from_strings(&run->warnings));
}

static status print_json(const ab_request *request, const ab_outcome *outcome, failure *why) {
    json_t *object = cli_comparison_json(&outcome->pairs.comparison);
    json_put(object, "stopped", json_string(pairing_state_name(outcome->pairs.state)));
    json_put(object, "name", json_from_string(outcome->name));
    json_put(object, "range", json_from_string(request->range));
    json_put(object, "check", json_from_string(outcome->check == AB_UNCHECKED ? NULL : "passed"));
    json_put(object, "complete",
             json_boolean(outcome->runs[SIDE_A].complete && outcome->runs[SIDE_B].complete));
    json_put(object, "a", side_json(outcome, SIDE_A));
    json_put(object, "b", side_json(outcome, SIDE_B));
    json_put(object, "changes",
             outcome->counted
                 ? cli_changes_json(&outcome->changes, (changes_view){.counts_only = true})
                 : json_null());
    return terminal_json(object, why);
}

status cli_print_ab_rejection(failure *why) {
    return terminal_json(json_pack("{ss sn si ss}", "verdict", "inconclusive", "ratio", "pairs", 0,
                                   "check", "failed"),
                         why);
}

static status print_text(const ab_request *request, const ab_outcome *outcome, failure *why) {
    const pairing *pairs = &outcome->pairs;
    if (request->suite) {
        terminal_line(TONE_FAINT, "%s, %s size, on %s", outcome->name, outcome->runs[SIDE_B].size,
                      outcome->runs[SIDE_B].device_kind);
    } else if (request->range) {
        terminal_line(TONE_FAINT, "range %s", request->range);
    }
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        const char *operand = request->operands[side];
        terminal_line(TONE_PLAIN, "%s  %9s  run %lld  %s", ab_side_name(side),
                      units_duration(pairing_median_ns(pairs, side)).string,
                      (long long)outcome->runs[side].id,
                      request->command && string_equal(operand, ".") ? "working tree" : operand);
    }
    text line = {0};
    ab_append_ratio(pairs, &line);
    terminal_line(TONE_PLAIN, "%s", text_string(&line));
    text_clear(&line);
    ab_append_verdict(pairs, &line);
    terminal_line(cli_verdict_tone(pairs->comparison.verdict), "%s", text_string(&line));
    text_free(&line);
    if (outcome->check == AB_OUTPUTS_AGREE) {
        terminal_line(TONE_PLAIN, "The outputs passed their check.");
    }
    if (!outcome->counted) {
        terminal_line(TONE_FAINT, "No GPU work was counted.");
        return STATUS_OK;
    }
    return cli_write_changes(&outcome->changes, (changes_view){.counts_only = true}, NULL, why);
}

status cli_print_ab(const ab_request *request, const ab_outcome *outcome, bool json, failure *why) {
    for (size_t i = 0; i < outcome->changes.warnings.count; i++) {
        terminal_warning("%s", outcome->changes.warnings.items[i]);
    }
    return (json ? print_json : print_text)(request, outcome, why);
}
