/* Another mix of steps moves a count's median, or its lowest, while no step does more than before.
 * The comparison, which goes shape by shape, tells that from a rise. */
#ifndef KGATE_HISTORY_MIX_H
#define KGATE_HISTORY_MIX_H

#include "compare/digest.h"
#include "store/listing.h"

/* Set the first three, and zero the rest. */
typedef struct {
    run_store *store;
    const run_list *list;
    const run_record *tonight;

    const run_record *loaded; /* the night in `earlier` */
    run_record earlier;
    digest_source sources[2]; /* of that night, and of tonight */
} mix_test;

/* Whether the comparison with `night` finds no rise in that count of tonight's result. */
status mix_explains(mix_test *test, const run_record *night, const run_result *result,
                    metric_id metric, bool *explains, failure *why);
void mix_test_free(mix_test *test);

#endif
