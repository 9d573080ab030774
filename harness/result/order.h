/* Orders for sorting and display. Each function compares as strcmp does. */
#ifndef KGATE_RESULT_ORDER_H
#define KGATE_RESULT_ORDER_H

#include "result/run.h"

/* As in metric_table; other names follow, alphabetically. */
int metric_order(const char *a, const char *b);
/* NULL comes first, and digits compare as numbers. */
int name_order(const char *a, const char *b);
int key_values_order(const key_values *a, const key_values *b);

/* Costliest first: by time where there is any, and then by kernels, arithmetic and calls. */
int work_cost_order(const work_counts *a, const work_counts *b);

static inline int number_order(double a, double b) {
    return (a > b) - (a < b);
}

/* For qsort and bsearch. */
int int_order(const void *a, const void *b);
int key_order(const void *a, const void *b); /* of key_value */

#endif
