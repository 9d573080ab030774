#include "compare/counts.h"

#include <math.h>

#include "compare/growth.h"
#include "compare/shapes.h"

/* Keeps the worst move; without one, the best; without one, the first figures. */
static void offer(count_change *kept, double from, double to, figure_basis basis) {
    change_kind kind = to > from ? CHANGE_WORSE : to < from ? CHANGE_BETTER : CHANGE_NONE;
    bool larger = kind == kept->kind && fabs(to - from) > fabs(kept->to - kept->from);
    if (!isunordered(from, to) && (isnan(kept->to) || kind > kept->kind || larger)) {
        *kept = (count_change){from, to, basis, kind};
    }
}

static bool is_summed(metric_id metric) {
    return metric_table[metric].combining == COMBINE_SUM;
}

static figure_basis basis_of_highest(const result_digest *digest, metric_id metric) {
    bool alike =
        digest->shapes.count > 0 || digest->lowest.of[metric] == digest->highest.of[metric];
    for (size_t i = 0; i < digest->shapes.count; i++) {
        alike &= digest->shapes.items[i].counts.of[metric] == digest_highest(digest, metric);
    }
    return digest->instances == 1 ? BASIS_ONLY : alike ? BASIS_EACH : BASIS_HIGHEST;
}

static void offer_shapes(digest_shapes before, digest_shapes after, figure_basis basis,
                         count_changes *changes) {
    /* A peak, and a size that grows, tell no shapes apart. */
    metric_values telling = metric_values_all(0);
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        double from = NAN;
        double to = NAN;
        if (!is_summed(m) || growth_compare(before, after, m, &from, &to)) {
            telling.of[m] = NAN;
            offer(&changes->of[m], from, to, basis);
        }
    }
    digest_shape copies[2][MOST_SHAPES];
    before.items = memcpy(copies[0], before.items, before.count * sizeof *before.items);
    after.items = memcpy(copies[1], after.items, after.count * sizeof *after.items);
    shapes_restrict(&before, &telling);
    shapes_restrict(&after, &telling);
    shape_pair pairs[MOST_SHAPES];
    size_t count = shapes_pair(before, after, pairs);
    for (size_t i = 0; i < count; i++) {
        for (metric_id m = 0; m < METRIC_COUNT; m++) {
            offer(&changes->of[m], pairs[i].before->counts.of[m], pairs[i].after.of[m], basis);
        }
    }
}

static void compare_shapes(const result_digest *before, const result_digest *after,
                           count_changes *changes) {
    offer_shapes(before->shapes, after->shapes, BASIS_SHAPE, changes);
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        count_change *change = &changes->of[m];
        double from = digest_highest(before, m);
        double to = digest_highest(after, m);
        if (change->kind == CHANGE_NONE && !isunordered(from, to)) {
            *change = (count_change){from, fmin(from, to), BASIS_SHAPE, CHANGE_NONE};
        }
        if (change->from == from && change->to == to) {
            change->basis = basis_of_highest(after, m);
        }
    }
}

/* A trace that starts or ends one gap earlier has that gap's work at its end. */
static bool differs_by_a_gap(const result_digest *before, const metric_values *ends) {
    for (size_t i = 0; i < before->between.count; i++) {
        bool more = true;
        bool less = true;
        for (metric_id m = 0; m < METRIC_COUNT; m++) {
            double rise = is_summed(m) ? ends->of[m] - before->shapes.items[0].counts.of[m] : NAN;
            more &= !islessgreater(rise, before->between.items[i].counts.of[m]);
            less &= !islessgreater(-rise, before->between.items[i].counts.of[m]);
        }
        if (more || less) {
            return true;
        }
    }
    return false;
}

static void compare_surroundings(const result_digest *before, const result_digest *after,
                                 count_changes *changes) {
    const metric_values *from = &before->shapes.items[0].counts;
    const metric_values *to = &after->shapes.items[0].counts;
    to = differs_by_a_gap(before, to) ? from : to;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        if (is_summed(m) && !isnan(digest_highest(after, m))) {
            offer(&changes->of[m], from->of[m], to->of[m], BASIS_OUTSIDE_STEPS);
        }
        /* One step has no gap, but a gap holds no more than what came after it and before it. */
        for (size_t i = 0; is_summed(m) && before->between.count == 0 && i < after->between.count;
             i++) {
            double gap = after->between.items[i].counts.of[m];
            offer(&changes->of[m], from->of[m], gap > from->of[m] ? gap : NAN, BASIS_BETWEEN_STEPS);
        }
    }
    if (before->between.count > 0 && after->between.count > 0) {
        offer_shapes(before->between, after->between, BASIS_BETWEEN_STEPS, changes);
    }
}

/* What would lie outside that many steps, with the most usual gap added or taken away. */
static double outside_for(const result_digest *digest, int64_t steps, metric_id metric) {
    if (digest->shapes.count == 0) {
        return digest->outside.of[metric];
    }
    double total = digest->shapes.items[0].counts.of[metric];
    const digest_shape *usual = digest->between.items;
    for (size_t i = 0; i < digest->between.count; i++) {
        const digest_shape *gap = &digest->between.items[i];
        total += gap->counts.of[metric] * (double)gap->instances;
        usual = gap->instances > usual->instances ? gap : usual;
    }
    double gap = digest->between.count > 0 ? usual->counts.of[metric] : 0;
    total += gap * (double)(steps - digest->steps);
    return total < 0 ? 0 : total;
}

/* For wholes of which at least one kept only the total outside its steps. */
static void compare_outside(const result_digest *before, const result_digest *after,
                            metric_id metric, count_change *change) {
    int64_t steps = before->shapes.count > 0 ? after->steps : before->steps;
    double from = outside_for(before, steps, metric);
    double to = outside_for(after, steps, metric);
    /* Two such totals may be work that is done once, or once for each step. */
    bool either = before->shapes.count + after->shapes.count == 0;
    double rise_a_step = to * (double)before->steps - from * (double)after->steps;
    bool explained = either && (to - from) * rise_a_step <= 0;
    offer(change, from, explained ? from : to, BASIS_OUTSIDE_STEPS);
}

/* Another mix of instances moves the median too, but only to where an instance already was. */
static void compare_spread(const result_digest *before, const result_digest *after,
                           metric_id metric, count_change *change) {
    double lowest = before->lowest.of[metric];
    double highest = before->highest.of[metric];
    double median = after->median.of[metric];
    figure_basis basis = basis_of_highest(after, metric);
    offer(change, highest, after->highest.of[metric], basis);
    if (median != lowest && median != highest && median != (lowest + highest) / 2) {
        offer(change, before->median.of[metric], median, BASIS_MEDIAN);
    }
    offer(change, lowest, after->lowest.of[metric], BASIS_LOWEST);
}

static void compare_peak(const result_digest *before, const result_digest *after, metric_id metric,
                         count_change *change) {
    double from = digest_highest(before, metric);
    double to = digest_highest(after, metric);
    figure_basis basis = after->instances == 1 ? BASIS_ONLY : BASIS_HIGHEST;
    if (to > from && after->peaks_in_steps && before->steps > 0 && after->steps > before->steps) {
        /* The steps answer for it, each in its place. */
        to = from;
    } else if (to > from && after->shapes.count > 0 &&
               growth_compare(before->shapes, after->shapes, metric, &from, &to)) {
        basis = BASIS_SHAPE;
    }
    *change = (count_change){NAN, NAN};
    offer(change, from, to, basis);
}

void digests_compare(const result_digest *before, const result_digest *after,
                     count_changes *changes) {
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        changes->of[m] = (count_change){NAN, NAN};
    }
    bool grows = before->spans_steps || after->spans_steps;
    bool stepped = before->step && after->step;
    bool shaped = before->shapes.count > 0 && after->shapes.count > 0 &&
                  (before->step != NULL) == (after->step != NULL);
    if (shaped && !grows) {
        (stepped ? compare_surroundings : compare_shapes)(before, after, changes);
    }
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        count_change *change = &changes->of[m];
        if (definitions_differ(&metric_table[m], before->definitions, after->definitions)) {
            *change = (count_change){NAN, NAN};
        } else if (!is_summed(m)) {
            compare_peak(before, after, m, change);
        } else if (shaped || grows) {
            continue;
        } else if (stepped && (before->steps != after->steps || isnan(before->highest.of[m]))) {
            compare_outside(before, after, m, change);
        } else {
            compare_spread(before, after, m, change);
        }
    }
}

const char *change_kind_name(change_kind kind) {
    static const char *const names[] = {"none", "unjudged", "better", "other", "worse"};
    return names[kind];
}

static const struct {
    const char *name, *phrase;
} bases[] = {
    [BASIS_ONLY] = {"total", ""},
    [BASIS_TOTAL] = {"total", " in total"},
    [BASIS_EACH] = {"median", " in each instance"},
    [BASIS_MEAN] = {"mean", " in the mean instance"},
    [BASIS_MEDIAN] = {"median", " in the median instance"},
    [BASIS_HIGHEST] = {"max", " in the highest instance"},
    [BASIS_LOWEST] = {"min", " in the lowest instance"},
    [BASIS_SHAPE] = {"shape", " in one kind of instance"},
    [BASIS_BETWEEN_STEPS] = {"between steps", " between two steps"},
    [BASIS_OUTSIDE_STEPS] = {"outside steps", " outside the steps"},
};

const char *figure_basis_name(figure_basis basis) {
    return bases[basis].name;
}

const char *figure_basis_phrase(figure_basis basis) {
    return bases[basis].phrase;
}
