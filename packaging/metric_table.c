/* Prints the table that ends docs/metrics.md. */
#include <stdio.h>

#include "result/metric.h"

int main(void) {
    puts("Metric | Meaning\n---|---");
    for (const metric_info *metric = metric_table; metric->name; metric++) {
        printf("`%s` | %s\n", metric->name, metric->meaning);
    }
    return fflush(stdout) != 0;
}
