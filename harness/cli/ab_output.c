#include <math.h>

#include "base/units.h"
#include "cli/ab_job.h"
#include "cli/changes.h"
#include "cli/run_json.h"
#include "cli/terminal.h"

void ab_show_progress(size_t pairs, size_t next_stop, double left_ns) {
    enum { BAR_WIDTH = 24 };
    char bar[BAR_WIDTH + 1] = {0};
    for (size_t i = 0; i < BAR_WIDTH; i++) {
        bar[i] = i < pairs * BAR_WIDTH / next_stop ? '#' : '-';
    }
    if (isnan(left_ns)) {
        terminal_progress("[%s] first runs", bar);
    } else {
        terminal_progress("[%s] %zu/%zu pairs, about %s until the next look", bar, pairs, next_stop,
                          units_duration(left_ns).string);
    }
}

static json_t *check_json(ab_check check) {
    return check == AB_UNCHECKED ? json_null()
                                 : json_string(check == AB_OUTPUTS_AGREE ? "passed" : "failed");
}

static json_t *side_json(const ab_job *job, ab_side side) {
    const run_record *run = &job->runs[side];
    return json_pack("{sI so so so}", "run", (json_int_t)run->id, "command",
                     json_from_string(job->operands[side]), "latency_ns",
                     json_from_number(round(pairing_median_ns(&job->pairs, side))), "warnings",
                     cli_strings_json(&run->warnings));
}

static status print_json(const ab_job *job, const run_changes *changes, failure *why) {
    json_t *object = cli_comparison_json(&job->pairs.comparison);
    json_put(object, "stopped", json_string(pairing_state_name(job->pairs.state)));
    json_put(object, "name", json_from_string(job->name));
    json_put(object, "range", json_from_string(job->programs.range));
    json_put(object, "check", check_json(job->check));
    json_put(object, "complete",
             json_boolean(job->runs[SIDE_A].complete && job->runs[SIDE_B].complete));
    json_put(object, "a", side_json(job, SIDE_A));
    json_put(object, "b", side_json(job, SIDE_B));
    json_put(object, "changes",
             job->counted ? cli_changes_json(changes, (changes_view){.counts_only = true})
                          : json_null());
    return terminal_json(object, why);
}

status ab_job_print_rejection(const ab_job *job, failure *why) {
    json_t *object = json_pack("{ss sn si so}", "verdict", paired_verdict_name(PAIRED_INCONCLUSIVE),
                               "ratio", "pairs", 0, "check", check_json(job->check));
    return terminal_json(object, why);
}

static short_text ratio_text(double ratio) {
    short_text written;
    int decimals = ratio < 0.001 ? 6 : ratio < 0.1 ? 4 : ratio < 10 ? 3 : 1;
    snprintf(written.string, sizeof written.string, "%.*f", decimals, ratio);
    return written;
}

static void print_verdict(const paired_comparison *comparison) {
    switch (comparison->verdict) {
    case PAIRED_SLOWER:
        terminal_line(TONE_BAD, "B is slower than A: %s as long",
                      units_factor(comparison->ratio).string);
        break;
    case PAIRED_FASTER:
        terminal_line(TONE_GOOD, "B is faster than A: %s as fast",
                      units_factor(1 / comparison->ratio).string);
        break;
    case PAIRED_SAME:
        terminal_line(TONE_STRONG, "B is the same as A, within 1%%");
        break;
    case PAIRED_INCONCLUSIVE:
        terminal_line(TONE_STRONG,
                      "inconclusive: these pairs show neither a change nor its absence");
        break;
    }
}

static status print_text(const ab_job *job, const run_changes *changes, failure *why) {
    static const char *const endings[] = {
        [PAIRING_LARGE_EFFECT] = ", called early",
        [PAIRING_VERDICT] = "",
        [PAIRING_LAST_LOOK] = "",
        [PAIRING_OUT_OF_TIME] = ", out of time",
    };
    const paired_comparison *comparison = &job->pairs.comparison;
    if (job->suite) {
        terminal_line(TONE_FAINT, "%s, %s size, on %s", job->name, job->runs[SIDE_B].size,
                      job->runs[SIDE_B].device_kind);
    } else if (job->programs.range) {
        terminal_line(TONE_FAINT, "range %s", job->programs.range);
    }
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        terminal_line(TONE_PLAIN, "%s  %9s  run %lld  %s", ab_side_name(side),
                      units_duration(pairing_median_ns(&job->pairs, side)).string,
                      (long long)job->runs[side].id, job->operands[side]);
    }
    terminal_print(TONE_PLAIN, "B/A %s", ratio_text(comparison->ratio).string);
    if (pairing_can_judge(&job->pairs)) {
        terminal_print(TONE_PLAIN, ", between %s and %s", ratio_text(comparison->low).string,
                       ratio_text(comparison->high).string);
    }
    terminal_line(TONE_PLAIN, " (%zu pair%s%s)", comparison->pairs,
                  comparison->pairs == 1 ? "" : "s", endings[job->pairs.state]);
    print_verdict(comparison);
    if (job->check == AB_OUTPUTS_AGREE) {
        terminal_line(TONE_PLAIN, "The outputs passed their check.");
    }
    if (!job->counted) {
        terminal_line(TONE_FAINT, "No GPU work was counted.");
        return STATUS_OK;
    }
    return cli_print_changes(changes, (changes_view){.counts_only = true}, why);
}

status ab_job_print(const ab_job *job, failure *why) {
    run_changes changes = {0};
    status outcome = runs_compare(&job->runs[SIDE_A], &job->runs[SIDE_B], NULL, &changes, why);
    for (size_t i = 0; outcome == STATUS_OK && i < changes.warnings.count; i++) {
        terminal_warning("%s", changes.warnings.items[i]);
    }
    if (outcome == STATUS_OK) {
        outcome = cli_flag(job->args, "json") ? print_json(job, &changes, why)
                                              : print_text(job, &changes, why);
    }
    run_changes_free(&changes);
    return outcome;
}
