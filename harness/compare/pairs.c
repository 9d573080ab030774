#include "compare/pairs.h"

#include "base/names.h"
#include "result/identity.h"
#include "result/spelling.h"

/* The results of each side that share a key. */
typedef struct {
    const run_result *before, *after;
    size_t befores, afters;
} key_group;

typedef struct {
    const run_record *runs[2];
    bool by_range;
    name_table keys;
    text key;
    key_group *groups; /* by key id */
    name_id *key_of;   /* by result, the earlier run's first */
} pairing_pass;

static name_id key_of(pairing_pass *pass, const run_result *result, bool with_params) {
    text_clear(&pass->key);
    text_format(&pass->key, "%d\n%s/%s/", result->rank, pass->by_range ? "" : result->subject,
                result->variant ? result->variant : "");
    if (result->range && !range_name_today(result->range, &pass->key)) {
        text_append(&pass->key, result->range);
    }
    for (size_t i = 0; with_params && i < result->params.count; i++) {
        text_format(&pass->key, "\n%s=%s", result->params.items[i].key,
                    result->params.items[i].value);
    }
    return pass->key.exhausted ? NO_NAME
                               : names_intern(&pass->keys, pass->key.bytes, pass->key.length);
}

static double weight_of(const run_result *result) {
    const result_metric *kernels = result_find_metric(result, "kernels");
    return !kernels ? 0 : kernels->per_instance ? kernels->max : kernels->value;
}

/* Pairs what has no counterpart yet. Of the ranges that have one name today, the heaviest speaks.
 */
static bool pair_by_keys(pairing_pass *pass, bool with_params, const result_pairs *pairs) {
    size_t earlier = pass->runs[0]->results.count;
    size_t count = earlier + pass->runs[1]->results.count;
    memset(pass->groups, 0, (count + 1) * sizeof *pass->groups);
    names_free(&pass->keys);
    for (size_t i = 0; i < count; i++) {
        bool later = i >= earlier;
        size_t index = later ? i - earlier : i;
        const run_result *result = &pass->runs[later]->results.items[index];
        bool paired = (later ? pairs->before_of : pairs->after_of)[index] != NULL;
        pass->key_of[i] = paired ? NO_NAME : key_of(pass, result, with_params);
        if (!paired && pass->key_of[i] == NO_NAME) {
            return false;
        }
        key_group *group = &pass->groups[pass->key_of[i]];
        const run_result **side = later ? &group->after : &group->before;
        *side = !*side || weight_of(result) > weight_of(*side) ? result : *side;
        ++*(later ? &group->afters : &group->befores);
    }
    for (size_t i = 0; i < count; i++) {
        const key_group *group = &pass->groups[pass->key_of[i]];
        if (pass->key_of[i] != NO_NAME &&
            (with_params || (group->befores == 1 && group->afters == 1))) {
            *(i < earlier ? &pairs->after_of[i] : &pairs->before_of[i - earlier]) =
                i < earlier ? group->after : group->before;
        }
    }
    return true;
}

/* Two runs that both kept a changing name pair by it. */
static status pair_namesakes(const run_record *before, const run_record *after,
                             const result_pairs *pairs, failure *why) {
    run_lookup lookup;
    status outcome = run_lookup_build(before, &lookup, why);
    for (size_t i = 0; outcome == STATUS_OK && i < after->results.count; i++) {
        const run_result *earlier = lookup_counterpart(&lookup, &after->results.items[i]);
        if (earlier) {
            pairs->before_of[i] = earlier;
            pairs->after_of[earlier - before->results.items] = &after->results.items[i];
        }
    }
    run_lookup_free(&lookup);
    return outcome;
}

static bool is_one_workload(const run_record *run) {
    return run->subjects.count == 1 && run->subjects.items[0].kind != SUBJECT_SUITE;
}

status results_pair(const run_record *before, const run_record *after, pool *memory,
                    result_pairs *pairs, failure *why) {
    size_t count = before->results.count + after->results.count;
    pairs->before_of = pool_alloc(memory, after->results.count + 1, sizeof *pairs->before_of);
    pairs->after_of = pool_alloc(memory, before->results.count + 1, sizeof *pairs->after_of);
    pairing_pass pass = {{before, after}, is_one_workload(before) && is_one_workload(after)};
    pass.groups = calloc(count + 1, sizeof *pass.groups);
    pass.key_of = calloc(count + 1, sizeof *pass.key_of);
    status outcome = pairs->before_of && pairs->after_of && pass.groups && pass.key_of
                         ? pair_namesakes(before, after, pairs, why)
                         : FAIL_MEMORY(why);
    if (outcome == STATUS_OK &&
        !(pair_by_keys(&pass, true, pairs) && pair_by_keys(&pass, false, pairs))) {
        outcome = FAIL_MEMORY(why);
    }
    free(pass.groups);
    free(pass.key_of);
    names_free(&pass.keys);
    text_free(&pass.key);
    return outcome;
}

const char *subjects_unlike(const run_record *before, const run_subject *then,
                            const run_record *after, const run_subject *now) {
    run_identity a = identity_of(before, then);
    run_identity b = identity_of(after, now);
    unsigned differences = identity_differences(&a, &b);
    return differences & (IDENTITY_DEVICE_KIND | IDENTITY_DEVICE_NAME) ? "ran on another device"
           : differences & IDENTITY_SIZE                               ? "is of another size"
           : differences & IDENTITY_COUNTING
               ? "was counted with another --threads, --skip, --fold or --ignore"
           : differences & IDENTITY_RANKS ? "had another number of ranks"
                                          : NULL;
}
