#include "ab/sides.h"

#include <math.h>

void sides_adopt(run_record *from_build, const run_record *own) {
    from_build->id = 0;
    from_build->source = run_copy(from_build, own->source);
    from_build->uuid = run_copy(from_build, own->uuid);
    from_build->created_ms = own->created_ms;
    from_build->label = run_copy(from_build, own->label);
    from_build->group = run_copy(from_build, own->group);
    for (size_t i = 0; i < own->tags.count; i++) {
        run_set(from_build, &from_build->tags, own->tags.items[i].key, own->tags.items[i].value);
    }
}

void sides_link(run_record *runs, const char *const operands[SIDE_COUNT],
                const char *const *command) {
    string_array words = {(const char **)command};
    while (command && command[words.count]) {
        words.count++;
    }
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        run_record *run = &runs[side];
        const char *letter = side == SIDE_A ? "a" : "b";
        run_set(run, &run->settings, "ab.side", letter);
        run_set(run, &run->settings, command ? "ab.revision" : "ab.command", operands[side]);
        run_set_words(run, "ab.command", &words, " ");
        run_set(run, &run->settings, "ab.other", runs[ab_other_side(side)].uuid);
        if (run->label) {
            run->label = pool_format(&run->strings, "%s-%s", run->label, letter);
        }
    }
    /* B is the latest run, and A the previous one. */
    runs[SIDE_B].created_ms = runs[SIDE_A].created_ms + 1;
}

/* One build may have a parameter that the other lacks. */
static bool agree_on_shared(const key_values *a, const key_values *b) {
    for (size_t i = 0; i < a->count; i++) {
        const char *value = key_values_find(b, a->items[i].key);
        if (value && !string_equal(value, a->items[i].value)) {
            return false;
        }
    }
    return true;
}

status sides_check_cases(const run_record *runs, failure *why) {
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        const run_record *other = &runs[ab_other_side(side)];
        for (size_t i = 0; i < runs[side].results.count; i++) {
            const run_result *result = &runs[side].results.items[i];
            bool differs = !result->range;
            for (size_t at = 0; differs && at < other->results.count; at++) {
                differs = !agree_on_shared(&result->params, &other->results.items[at].params);
            }
            if (differs) {
                return FAIL(why, STATUS_UNAVAILABLE,
                            "the two builds give %s other parameters, so their times cannot be "
                            "compared; choose the same with --set",
                            result->name);
            }
        }
    }
    return STATUS_OK;
}

static run_result *find_or_add(run_record *run, const char *subject, const char *variant,
                               const char *range) {
    run_result *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < run->results.count; i++) {
        run_result *result = &run->results.items[i];
        if (string_equal(result->subject, subject) && string_equal(result->variant, variant) &&
            string_equal(result->range, range) && result->rank == NO_RANK) {
            found = result;
            count++;
        }
    }
    return count == 1 ? found : run_add_result(run, subject, variant, range);
}

status sides_add_times(run_record *runs, const char *subject, const char *variant,
                       const char *range, const pairing *pairs, failure *why) {
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        run_record *run = &runs[side];
        for (size_t i = 0; run->traced && i < run->results.count; i++) {
            result_remove_metric(&run->results.items[i], "latency_ns");
            result_remove_metric(&run->results.items[i], "host_time_ns");
        }
        run->traced = false;
        run_subject *measured = run_add_subject(run, subject);
        if (measured) {
            measured->kind = variant ? SUBJECT_SUITE : SUBJECT_WORKLOAD;
        }
        run_result *timed = find_or_add(run, subject, variant, range);
        if (!timed || !ARRAY_RESERVE(&timed->samples, pairing_count(pairs))) {
            return FAIL_MEMORY(why);
        }
        for (size_t i = 0; i < pairing_count(pairs); i++) {
            timed->samples.items[i] = (result_sample){pairs->times[side].items[i], NAN};
        }
        timed->samples.count = pairing_count(pairs);
        result_set_metric(run, timed, "latency_ns", round(pairing_median_ns(pairs, side)));
        if (side == SIDE_B) {
            timed->against_baseline = pairs->comparison;
        }
        TRY(run_check_memory(run, why));
    }
    return STATUS_OK;
}
