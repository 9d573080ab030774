#include "reports/plot/axis.h"

#include <math.h>
#include <stdio.h>

#include "base/array.h"

/* Keeps differences and paddings of extreme values finite. */
#define LARGEST 1e300

extent extent_empty(void) {
    return (extent){INFINITY, -INFINITY};
}

void extent_add(extent *range, double value) {
    if (isfinite(value)) {
        value = fmax(-LARGEST, fmin(LARGEST, value));
        range->low = fmin(range->low, value);
        range->high = fmax(range->high, value);
    }
}

extent extent_padded(extent range, double share, bool logarithmic) {
    if (logarithmic) {
        double factor = exp(fmax((log(range.high) - log(range.low)) * share, 0.002));
        return (extent){fmax(range.low / factor, 1 / LARGEST), fmin(range.high * factor, LARGEST)};
    }
    double margin = (range.high - range.low) * share;
    return (extent){range.low >= 0 ? fmax(0, range.low - margin) : range.low - margin,
                    range.high + margin};
}

extent extent_calmed(extent range) {
    double middle = range.low / 2 + range.high / 2;
    extent_add(&range, middle * 0.9);
    extent_add(&range, middle * 1.1);
    return range;
}

bool extent_needs_logarithm(extent range) {
    return range.low > 0 && range.high > 8 * range.low;
}

static double round_step(double rough) {
    double decade = pow(10, floor(log10(rough)));
    double leading = rough / decade;
    return decade * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static void add_even_ticks(axis *along, int ticks, metric_unit unit) {
    double scale = 1;
    while (unit == UNIT_BYTES && along->high / scale >= 1024 && scale < 1e12) {
        scale *= 1024;
    }
    double step = round_step((along->high - along->low) / ticks / scale) * scale;
    if (unit == UNIT_COUNT || unit == UNIT_BYTES) {
        step = fmax(step, 1);
    }
    double first = ceil(along->low / step);
    for (int i = 0; i < AXIS_MOST_TICKS && (first + i) * step <= along->high; i++) {
        /* Adding zero turns -0 into 0. */
        along->ticks[along->tick_count++] = (first + i) * step + 0.0;
    }
}

axis axis_linear(extent range, double start, double end, int ticks, metric_unit unit) {
    if (!(range.low <= range.high)) {
        range = (extent){0, 1};
    }
    if (range.high - range.low <= fmax(fabs(range.high) * 1e-9, 1 / LARGEST)) {
        double margin = fabs(range.high) > 1 / LARGEST ? fabs(range.high) / 10 : 1;
        range = (extent){range.low == 0 ? 0 : range.low - margin, range.high + margin};
    }
    axis along = {.low = range.low, .high = range.high, .start = start, .end = end};
    add_even_ticks(&along, ticks, unit);
    return along;
}

axis axis_logarithmic(extent range, double start, double end, int ticks) {
    range = extent_padded(range, 0, true);
    axis along = {
        .low = range.low, .high = range.high, .start = start, .end = end, .logarithmic = true};
    double decades = log10(range.high) - log10(range.low);
    if (decades < 0.7) {
        add_even_ticks(&along, ticks, UNIT_NONE);
        return along;
    }
    static const double leading[][3] = {{1, 2, 5}, {1, 3}, {1}};
    size_t density = decades * 3 <= ticks ? 0 : decades * 2 <= ticks ? 1 : 2;
    int stride = (int)ceil(decades / ticks);
    for (int power = (int)floor(log10(range.low) / stride) * stride; power <= log10(range.high);
         power += stride) {
        for (size_t i = 0; i < 3; i++) {
            double tick = leading[density][i] * pow(10, power);
            if (tick >= range.low && tick <= range.high && along.tick_count < AXIS_MOST_TICKS) {
                along.ticks[along.tick_count++] = tick;
            }
        }
    }
    return along;
}

double axis_position(const axis *along, double value) {
    if (isnan(value)) {
        return NAN;
    }
    value = fmax(along->low, fmin(along->high, value));
    double share = along->logarithmic
                       ? (log(value) - log(along->low)) / (log(along->high) - log(along->low))
                       : (value - along->low) / (along->high - along->low);
    return along->start + share * (along->end - along->start);
}

typedef struct {
    metric_unit unit;
    double size;
    const char *suffix;
} unit_step;

/* Each unit's steps, from the smallest. */
static const unit_step unit_steps[] = {
    {UNIT_NS, 1, " ns"},          {UNIT_NS, 1e3, " µs"},        {UNIT_NS, 1e6, " ms"},
    {UNIT_NS, 1e9, " s"},         {UNIT_BYTES, 1, " B"},        {UNIT_BYTES, 0x1p10, " KiB"},
    {UNIT_BYTES, 0x1p20, " MiB"}, {UNIT_BYTES, 0x1p30, " GiB"}, {UNIT_SHARE, 0.01, "%"},
    {UNIT_DECIBELS, 1, " dB"},
};

short_text axis_label(const axis *along, size_t tick, const char *metric) {
    const metric_info *known = metric ? metric_find(metric) : NULL;
    metric_unit unit = known ? known->unit : UNIT_NONE;
    double value = along->ticks[tick];
    if (value == 0 || (value == floor(value) && (unit == UNIT_COUNT || unit == UNIT_NONE))) {
        return units_count(value);
    }
    const unit_step *step = NULL;
    for (size_t i = 0; i < COUNT_OF(unit_steps); i++) {
        if (unit_steps[i].unit == unit && (!step || unit_steps[i].size <= fabs(value))) {
            step = &unit_steps[i];
        }
    }
    short_text label;
    snprintf(label.string, sizeof label.string, "%.7g%s", step ? value / step->size : value,
             step ? step->suffix : "");
    return label;
}
