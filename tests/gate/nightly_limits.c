/* The nightly method as a filter, for scoring it on thousands of nights.
 * In: "JUDGED VALUE..." a line. Out: "THRESHOLD CREEPS" a line. */
#include <stdio.h>
#include <stdlib.h>

#include "stats/nightly.h"

int main(void) {
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        double values[NIGHTLY_CREEP_WINDOW];
        char *at = NULL;
        nightly_series series = {.values = values, .judged = strtoul(line, &at, 10)};
        while (*at == ' ' && series.count < NIGHTLY_CREEP_WINDOW) {
            values[series.count++] = strtod(at, &at);
        }
        nightly_limit limit;
        nightly_creep creep;
        if (!nightly_find_limit(&series, &limit)) {
            return 1;
        }
        printf("%.17g %d\n", limit.threshold, nightly_find_creep(&series, &creep));
    }
    return 0;
}
