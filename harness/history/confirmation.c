#include "history/confirmation.h"

#include <inttypes.h>
#include <math.h>

static status check_place(const run_record *tonight, const run_record *other, failure *why) {
    run_identity ours = identity_of(tonight, NULL);
    run_identity theirs = identity_of(other, NULL);
    /* `ab` learns its device from the traced pass, and a group on several CPUs has no one name. */
    bool unstated =
        string_equal(other->source, "ab") && string_equal(other->device_kind, "unknown");
    unsigned ignored = (unstated ? IDENTITY_DEVICE : 0) |
                       (tonight->device_name ? 0 : IDENTITY_CPU_NAME) |
                       (other->size || !string_equal(other->source, "ab") ? 0 : IDENTITY_SIZE);
    if (identity_differences(&ours, &theirs) & ~ignored) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "run %" PRId64 " cannot confirm run %" PRId64 ": its device or size differs",
                    other->id, tonight->id);
    }
    return STATUS_OK;
}

static status add_side(run_store *store, const run_list *list, const run_record *listed,
                       confirmation *evidence, failure *why) {
    const run_record *tonight = evidence->tonight->run;
    run_record *side = ARRAY_PUSH(&evidence->sides);
    TRY(side ? store_load_figures(store, list, listed, side, why) : FAIL_MEMORY(why));
    if (!string_equal(key_values_find(&side->settings, "ab.side"), "b")) {
        run_free(&evidence->sides.items[--evidence->sides.count]);
        return STATUS_OK;
    }
    if (!commits_agree(side->commit, tonight->commit)) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "run %" PRId64 " cannot confirm run %" PRId64
                    ": side B of its ab is another commit",
                    side->id, tonight->id);
    }
    return check_place(tonight, side, why);
}

static status add_sides(run_store *store, const run_list *list, const run_record *given,
                        confirmation *evidence, failure *why) {
    const char *other_side = key_values_find(&given->settings, "ab.other");
    for (size_t i = 0; i < list->runs.count; i++) {
        const run_record *run = &list->runs.items[i];
        bool with_it = run->id == given->id || string_equal(run->uuid, other_side) ||
                       (given->group && string_equal(run->group, given->group) &&
                        commits_agree(run->commit, evidence->tonight->run->commit));
        if (with_it && string_equal(run->source, "ab")) {
            TRY(add_side(store, list, run, evidence, why));
        }
    }
    return STATUS_OK;
}

status confirmation_open(run_store *store, const run_list *list, const run_lookup *tonight,
                         const run_record *given, confirmation *evidence, failure *why) {
    *evidence = (confirmation){tonight};
    if (!given) {
        return STATUS_OK;
    }
    if (given->id == tonight->run->id ||
        run_list_night(list, given) == run_list_night(list, tonight->run)) {
        return FAIL(
            why, STATUS_BAD_INPUT,
            "--confirm needs a second, separate run, not the one that is judged or its group");
    }
    if (string_equal(given->source, "ab")) {
        return add_sides(store, list, given, evidence, why);
    }
    evidence->run = given;
    TRY(check_place(tonight->run, given, why));
    return run_lookup_build(given, &evidence->lookup, why);
}

void confirmation_free(confirmation *evidence) {
    for (size_t i = 0; i < evidence->sides.count; i++) {
        run_free(&evidence->sides.items[i]);
    }
    ARRAY_FREE(&evidence->sides);
    run_lookup_free(&evidence->lookup);
}

series_point confirmation_point(const confirmation *evidence, const run_result *result,
                                const char *metric) {
    series_point none = {NULL, NAN, NAN, NAN};
    const run_record *run = evidence->run;
    const run_result *again = lookup_counterpart(&evidence->lookup, result);
    const result_metric *figure = again ? result_find_metric(again, metric) : NULL;
    run_identity ours = identity_of(run, lookup_subject(evidence->tonight, result->subject));
    run_identity theirs = identity_of(run, lookup_subject(&evidence->lookup, result->subject));
    if (!figure || again->state != RESULT_OK || !(run->complete || again->variant) ||
        identity_differences(&ours, &theirs)) {
        return none;
    }
    bool timed_alike = run->traced == evidence->tonight->run->traced &&
                       series_steps_within(&evidence->lookup, again) ==
                           series_steps_within(evidence->tonight, result);
    return metric_as_count(figure) != NULL || timed_alike
               ? series_point_of(&evidence->lookup, again, figure)
               : none;
}

int64_t confirmation_pairs(const confirmation *evidence, const run_result *result,
                           paired_comparison *pairs) {
    for (size_t i = evidence->sides.count; i-- > 0;) {
        const run_record *side = &evidence->sides.items[i];
        for (size_t at = 0; at < side->results.count; at++) {
            const run_result *timed = &side->results.items[at];
            /* Without parameters, it is the sum of a suite's cases. */
            if (timed->against_baseline.pairs > 0 && string_equal(timed->name, result->name) &&
                (timed->params.count == 0 || key_values_equal(&timed->params, &result->params))) {
                *pairs = timed->against_baseline;
                return side->id;
            }
        }
    }
    return 0;
}
