/* The metrics that kgate itself measures. A run may also hold others, from imported files. */
#ifndef KGATE_RESULT_METRIC_H
#define KGATE_RESULT_METRIC_H

#include "base/units.h"
#include "kgate_types.h"

typedef enum { UNIT_COUNT, UNIT_BYTES, UNIT_NS, UNIT_SHARE, UNIT_DECIBELS, UNIT_NONE } metric_unit;

typedef struct {
    const char *name;
    const char *label;
    metric_unit unit;
    bool exact; /* the same work always gives the same value, so it can be gated to the digit */
    bool higher_is_better;
} metric_info;

/* Ends with a zeroed entry. Its order is the order of display. */
extern const metric_info metric_table[];

/* NULL for a name that is not in the table. */
const metric_info *metric_find(const char *name);
short_text metric_format(const char *name, double value);

#endif
