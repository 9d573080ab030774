/* The cheapest partition of a history into levels, with a price for each level.
 *
 * A segment costs the distance of its points from their median, and a median is always one of the
 * values. So instead of trying every segment, one pass keeps, for each candidate level, the
 * cheapest way to end on that level. */
#include "stats/steps.h"

#include <math.h>

#include "base/pool.h"
#include "stats/median.h"

/* Beyond MOST_LEVELS distinct values, evenly spaced quantiles stand for the rest. */
enum { SHORTEST_SEGMENT = 5, MOST_LEVELS = 2048 };
#define PRICE_PER_NOISE 2.5
#define QUIETEST_NOISE 0.001
#define SMALLEST_STEP 1.02
#define MAD_TO_DEVIATION 1.4826
/* Costs this close are a tie, whatever the order of their additions. */
#define TIE 1e-9

typedef struct {
    double level;
    double cost;   /* of the cheapest partition whose last segment is on this level */
    double recent; /* distance of the last SHORTEST_SEGMENT points from the level */
    size_t start;  /* of that segment */
} candidate;

typedef struct {
    size_t start;
    double level;
} segment;

typedef struct {
    pool memory;
    size_t count;
    double *logs, *scratch;
    size_t *origins; /* each point's index among the caller's values */
    segment *segments;
    size_t segment_count;
} history;

static double noise_of(history *series) {
    for (size_t i = 1; i < series->count; i++) {
        series->scratch[i - 1] = fabs(series->logs[i] - series->logs[i - 1]);
    }
    double noise = MAD_TO_DEVIATION * median_sorting(series->scratch, series->count - 1) / M_SQRT2;
    return fmax(noise, QUIETEST_NOISE);
}

/* Leaves the points sorted in `scratch`. */
static double median_between(history *series, size_t start, size_t end) {
    memcpy(series->scratch, &series->logs[start], (end - start) * sizeof(double));
    return median_sorting(series->scratch, end - start);
}

static size_t choose_candidates(history *series, candidate *candidates) {
    double *sorted = series->scratch;
    median_between(series, 0, series->count);
    size_t distinct = 1;
    for (size_t i = 1; i < series->count; i++) {
        if (sorted[i] != sorted[distinct - 1]) {
            sorted[distinct++] = sorted[i];
        }
    }
    size_t count = distinct < MOST_LEVELS ? distinct : MOST_LEVELS;
    for (size_t i = 0; i < count; i++) {
        size_t at = count > 1 ? i * (distinct - 1) / (count - 1) : 0;
        candidates[i] = (candidate){.level = sorted[at], .cost = INFINITY};
    }
    return count;
}

/* Sets last_start[t] to where the last segment starts in the cheapest partition of t points. */
static void find_cheapest(history *series, candidate *candidates, double *cheapest,
                          size_t *last_start) {
    double price = PRICE_PER_NOISE * noise_of(series) * log((double)series->count);
    size_t levels = choose_candidates(series, candidates);
    for (size_t end = 1; end <= series->count; end++) {
        size_t start = end - SHORTEST_SEGMENT;
        double newest = series->logs[end - 1];
        double opening = end >= SHORTEST_SEGMENT ? cheapest[start] + price : INFINITY;
        double best = INFINITY;
        size_t best_start = 0;
        for (candidate *on = candidates; on < candidates + levels; on++) {
            double distance = fabs(newest - on->level);
            on->cost += distance;
            on->recent += distance;
            if (end > SHORTEST_SEGMENT) {
                on->recent -= fabs(series->logs[start - 1] - on->level);
            }
            if (opening + on->recent < on->cost - TIE) {
                on->cost = opening + on->recent;
                on->start = start;
            }
            if (on->cost <= best + TIE && (on->cost < best - TIE || on->start < best_start)) {
                best = on->cost;
                best_start = on->start;
            }
        }
        cheapest[end] = best;
        last_start[end] = best_start;
    }
}

static void set_level(history *series, size_t index) {
    segment *at = &series->segments[index];
    size_t end = index + 1 < series->segment_count ? at[1].start : series->count;
    at->level = median_between(series, at->start, end);
}

static void trace_back(history *series, const size_t *last_start) {
    for (size_t end = series->count; end > 0; end = last_start[end]) {
        series->segment_count++;
    }
    size_t index = series->segment_count;
    for (size_t end = series->count; end > 0; end = last_start[end]) {
        series->segments[--index].start = last_start[end];
        set_level(series, index);
    }
}

static void merge_small_steps(history *series) {
    segment *segments = series->segments;
    while (series->segment_count > 1) {
        size_t smallest = 0;
        double size = INFINITY;
        for (size_t i = 1; i < series->segment_count; i++) {
            if (fabs(segments[i].level - segments[i - 1].level) < size) {
                size = fabs(segments[i].level - segments[i - 1].level);
                smallest = i;
            }
        }
        if (size >= log(SMALLEST_STEP)) {
            return;
        }
        series->segment_count--;
        memmove(&segments[smallest], &segments[smallest + 1],
                (series->segment_count - smallest) * sizeof *segments);
        set_level(series, smallest - 1);
    }
}

static bool partition(history *series) {
    candidate *candidates = pool_alloc(&series->memory, MOST_LEVELS, sizeof *candidates);
    double *cheapest = pool_alloc(&series->memory, series->count + 1, sizeof *cheapest);
    size_t *last_start = pool_alloc(&series->memory, series->count + 1, sizeof *last_start);
    series->scratch = pool_alloc(&series->memory, series->count, sizeof *series->scratch);
    series->segments =
        pool_alloc(&series->memory, series->count / SHORTEST_SEGMENT, sizeof *series->segments);
    if (!candidates || !cheapest || !last_start || !series->scratch || !series->segments) {
        return false;
    }
    find_cheapest(series, candidates, cheapest, last_start);
    trace_back(series, last_start);
    merge_small_steps(series);
    return true;
}

static bool add_step(step_array *steps, size_t index, double before, double after) {
    double change = before != 0 ? (after - before) / fabs(before) : copysign(INFINITY, after);
    return ARRAY_APPEND(steps, ((series_step){index, before, after, change}));
}

status steps_find(const double *values, size_t count, step_array *steps, failure *why) {
    steps->count = 0;
    if (count < STEPS_FEWEST_POINTS) {
        return STATUS_OK;
    }
    history series = {0};
    series.logs = pool_alloc(&series.memory, count, sizeof *series.logs);
    series.origins = pool_alloc(&series.memory, count, sizeof *series.origins);
    bool done = series.logs && series.origins;
    for (size_t i = 0; done && i < count; i++) {
        if (values[i] > 0 && isfinite(values[i])) {
            series.origins[series.count] = i;
            series.logs[series.count++] = log(values[i]);
        }
    }
    done = done && (series.count < STEPS_FEWEST_POINTS || partition(&series));
    for (size_t i = 1; done && i < series.segment_count; i++) {
        const segment *at = &series.segments[i];
        done = add_step(steps, series.origins[at->start], exp(at[-1].level), exp(at->level));
    }
    pool_free(&series.memory);
    return done ? STATUS_OK : FAIL_MEMORY(why);
}

status steps_find_exact(const double *values, size_t count, step_array *steps, failure *why) {
    steps->count = 0;
    for (size_t i = 1; i < count; i++) {
        if (values[i] != values[i - 1] && !add_step(steps, i, values[i - 1], values[i])) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}
