#include "history/mix.h"

#include <math.h>

#include "compare/counts.h"

static status load(mix_test *test, const run_record *night, failure *why) {
    if (!test->loaded) {
        TRY(digest_source_open(test->tonight, false, &test->sources[1], why));
    }
    digest_source_free(&test->sources[0]);
    test->sources[0] = (digest_source){0};
    run_free(&test->earlier);
    test->loaded = night;
    TRY(store_load_figures(test->store, test->list, night, &test->earlier, why));
    return digest_source_open(&test->earlier, false, &test->sources[0], why);
}

status mix_explains(mix_test *test, const run_record *night, const run_result *result,
                    metric_id metric, bool *explains, failure *why) {
    *explains = false;
    TRY(test->loaded == night ? STATUS_OK : load(test, night, why));
    const run_result *then = lookup_counterpart(&test->sources[0].lookup, result);
    if (!then || then->shapes.count == 0 || result->shapes.count == 0) {
        return STATUS_OK;
    }
    pool memory = {0};
    result_digest before;
    result_digest after;
    bool made = digest_make(&test->sources[0], then, NULL, &memory, &before) &&
                digest_make(&test->sources[1], result, NULL, &memory, &after);
    if (made) {
        count_changes changes;
        digests_compare(&before, &after, &changes);
        *explains = changes.of[metric].kind != CHANGE_WORSE && !isnan(changes.of[metric].from);
    }
    pool_free(&memory);
    return made ? STATUS_OK : FAIL_MEMORY(why);
}

void mix_test_free(mix_test *test) {
    digest_source_free(&test->sources[0]);
    digest_source_free(&test->sources[1]);
    run_free(&test->earlier);
}
