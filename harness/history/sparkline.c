#include "history/sparkline.h"

#include <math.h>

#include "base/array.h"
#include "stats/median.h"

enum { BARS = 24 };
/* A history that moves by less than this share does not fill the bars' height. */
#define FULL_HEIGHT_SHARE 0.2

void sparkline_append(text *line, const double *values, size_t count) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double heights[BARS];
    double low = INFINITY;
    double high = -INFINITY;
    size_t used = count < BARS ? count : BARS;
    double *copy = calloc(count + 1, sizeof *copy);
    line->exhausted |= !copy;
    for (size_t i = 0; copy && i < used; i++) {
        size_t first = i * count / used;
        size_t length = (i + 1) * count / used - first;
        heights[i] = median_sorting(memcpy(copy, &values[first], length * sizeof *copy), length);
        low = fmin(low, heights[i]);
        high = fmax(high, heights[i]);
    }
    for (size_t i = 0; copy && i < used; i++) {
        double share = (heights[i] - low) / fmax(high - low, FULL_HEIGHT_SHARE * fabs(low));
        text_append(line, bars[share > 0 && share <= 1 ? lround(share * 7) : 0]);
    }
    free(copy);
}
