/* What the earlier nights had and tonight lacks, which must not pass unseen. */
#ifndef KGATE_HISTORY_ABSENT_H
#define KGATE_HISTORY_ABSENT_H

#include "history/series.h"

/* The `metric` of `result`; without those, a result or a whole subject. */
typedef struct {
    const run_result *result;
    const char *subject, *name, *title, *metric;
} absence;

typedef ARRAY(absence) absence_array;

/* `past` was loaded with `query`, like the run of `tonight`. False when out of memory. */
bool absences_find(const series_set *past, const series_query *query, const run_lookup *tonight,
                   absence_array *absences);

#endif
