#include "result/order.h"

#include "result/metric.h"

int metric_order(const char *a, const char *b) {
    const metric_info *first = metric_find(a);
    const metric_info *second = metric_find(b);
    if (first && second) {
        return (first > second) - (first < second);
    }
    return first || second ? !first - !second : name_order(a, b);
}

int name_order(const char *a, const char *b) {
    return a && b ? strverscmp(a, b) : !b - !a;
}

int key_values_order(const key_values *a, const key_values *b) {
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        int order = name_order(a->items[i].key, b->items[i].key);
        order = order ? order : name_order(a->items[i].value, b->items[i].value);
        if (order) {
            return order;
        }
    }
    return (a->count > b->count) - (a->count < b->count);
}

int work_cost_order(const work_counts *a, const work_counts *b) {
    static const metric_id costs[] = {METRIC_KERNEL_TIME, METRIC_HOST_TIME,  METRIC_KERNELS,
                                      METRIC_FLOPS,       METRIC_HOST_SYNCS, METRIC_OPERATORS};
    int order = 0;
    for (size_t i = 0; order == 0 && i < COUNT_OF(costs); i++) {
        order = number_order(work_counts_get(b, costs[i]), work_counts_get(a, costs[i]));
    }
    return order;
}

int int_order(const void *a, const void *b) {
    return number_order(*(const int *)a, *(const int *)b);
}

int key_order(const void *a, const void *b) {
    return strcmp(((const key_value *)a)->key, ((const key_value *)b)->key);
}
