/* Shapes have no names, so they are told apart by their counts and their places. In order:
 *
 *   1. A later shape that was there before is itself, however often it now comes. So is one
 *      that lost just what the first instance lost, if all did.
 *   2. A new one takes the place of one that is gone, where the places or the order say which.
 *      Or it comes from one that has just so many instances fewer, in a run of the same length.
 *   3. Any other is held against the nearest. A first instance that was alone of its kind is
 *      warm-up, and excuses no instances that repeat.
 *   4. A shape that is gone, and whose share another took over, has turned into that one. */
#include "compare/shapes.h"

#include <math.h>

enum { NONE = -1 };
/* A shape with less of the instances than this may be absent by chance. */
#define USUAL_SHARE 0.1

typedef struct {
    digest_shapes before, after;
    int partner[MOST_SHAPES]; /* by later shape */
    bool taken[MOST_SHAPES];  /* by earlier shape */
} shape_matching;

static bool tells_apart(const digest_shape *a, const digest_shape *b, metric_id metric) {
    return metric_table[metric].combining == COMBINE_SUM &&
           islessgreater(a->counts.of[metric], b->counts.of[metric]);
}

/* In events. A size adds less than one. */
static double distance(const digest_shape *a, const digest_shape *b) {
    double sum = 0;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        if (tells_apart(a, b, m)) {
            double apart = fabs(a->counts.of[m] - b->counts.of[m]);
            sum += metric_is_size(m) ? apart / fmax(a->counts.of[m], b->counts.of[m]) : apart;
        }
    }
    return sum;
}

static bool is_lighter(const digest_shape *a, const digest_shape *b) {
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        if (tells_apart(a, b, m)) {
            return a->counts.of[m] < b->counts.of[m];
        }
    }
    return false;
}

static size_t place_by_weight(digest_shapes all, const digest_shape *shape) {
    size_t place = 0;
    for (size_t i = 0; i < all.count; i++) {
        place += is_lighter(&all.items[i], shape);
    }
    return place;
}

/* Sizes follow the input, so the same events with somewhat smaller ones are the same work. */
static bool covers(const digest_shape *before, const digest_shape *after) {
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        double from = before->counts.of[m];
        double to = after->counts.of[m];
        if (tells_apart(before, after, m) &&
            !((metric_is_size(m) || before->merged) && to < from && to >= from / 2)) {
            return false;
        }
    }
    return true;
}

static bool is_warm_up(digest_shapes all, const digest_shape *shape) {
    return all.count > 1 && shape->instances == 1 && shape->first == 0;
}

static void join(shape_matching *match, size_t later, int earlier) {
    if (earlier != NONE) {
        match->partner[later] = earlier;
        match->taken[earlier] = true;
    }
}

static int nearest(const shape_matching *match, const digest_shape *shape, bool covering) {
    int best = NONE;
    double least = INFINITY;
    for (size_t i = 0; i < match->before.count; i++) {
        const digest_shape *other = &match->before.items[i];
        double apart = distance(other, shape);
        bool excuses = !is_warm_up(match->before, other) || apart == 0 ||
                       (shape->instances == 1 && (shape->first == 0 || !match->taken[i]));
        if (excuses && (!covering || covers(other, shape)) &&
            (apart < least || (apart == least && is_lighter(other, &match->before.items[best])))) {
            best = (int)i;
            least = apart;
        }
    }
    return best;
}

static bool same_place(const digest_shape *a, const digest_shape *b) {
    return a->first == b->first && a->instances == b->instances;
}

/* The same program on the same input has its shapes in the same places. */
static bool same_layout(digest_shapes before, digest_shapes after) {
    bool same = before.count == after.count;
    for (size_t i = 0; same && i < before.count; i++) {
        same = same_place(&before.items[i], &after.items[i]) &&
               place_by_weight(before, &before.items[i]) == place_by_weight(after, &after.items[i]);
    }
    return same;
}

static int predecessor(const shape_matching *match, const digest_shape *shape, bool all_changed) {
    int by_weight = NONE;
    for (size_t i = 0; i < match->before.count; i++) {
        const digest_shape *other = &match->before.items[i];
        if (!match->taken[i] && same_place(other, shape) &&
            (!all_changed || is_warm_up(match->before, other))) {
            return (int)i;
        }
        if (!match->taken[i] && all_changed &&
            is_warm_up(match->before, other) == is_warm_up(match->after, shape) &&
            place_by_weight(match->before, other) == place_by_weight(match->after, shape)) {
            by_weight = (int)i;
        }
    }
    return by_weight;
}

static double instances_paired(const shape_matching *match, int earlier) {
    double now = 0;
    for (size_t i = 0; i < match->after.count; i++) {
        now += match->partner[i] == earlier ? (double)match->after.items[i].instances : 0;
    }
    return now;
}

/* The earlier shape whose instances it has, if no other lacks any. */
static int donor(const shape_matching *match, const digest_shape *shape) {
    double length = shapes_instances(match->before);
    double growth = shapes_instances(match->after) / length;
    int gone = NONE;
    int found = NONE;
    for (size_t i = 0; i < match->before.count; i++) {
        const digest_shape *other = &match->before.items[i];
        if (!match->taken[i] && (gone != NONE || is_warm_up(match->before, other))) {
            return NONE;
        }
        gone = match->taken[i] ? gone : (int)i;
        bool lacks =
            instances_paired(match, (int)i) + (double)shape->instances == (double)other->instances;
        found = growth == 1 && lacks ? (int)i : found;
    }
    int near = nearest(match, shape, false);
    if (gone != NONE) {
        const digest_shape *other = &match->before.items[gone];
        /* One kind rose, rather than that one is absent and a heavier one partly fell. */
        if (near != NONE && is_lighter(other, shape) &&
            is_lighter(shape, &match->before.items[near]) && other->instances > 1 &&
            shape->instances > 1 &&
            fmax((double)other->instances, (double)shape->instances / growth) >=
                USUAL_SHARE * length) {
            return gone;
        }
        double ratio = (double)shape->instances / ((double)other->instances * growth);
        bool as_usual =
            (double)other->instances >= USUAL_SHARE * length && ratio > 0.5 && ratio < 2;
        found = other->first == shape->first || as_usual ? gone : NONE;
    }
    /* Traffic can give those numbers by chance, so a close likeness to another counts for more. */
    enum { FAR_NEARER = 10 };
    bool variant = found != NONE && near != NONE &&
                   distance(&match->before.items[near], shape) * FAR_NEARER <
                       distance(&match->before.items[found], shape);
    return variant ? NONE : found;
}

static bool pair_as_all_lighter(shape_matching *match) {
    const metric_values *then = &match->before.items[0].counts;
    const metric_values *now = &match->after.items[0].counts;
    shape_matching tried = *match;
    bool lost = false;
    for (size_t i = 0; i < match->after.count; i++) {
        digest_shape restored = match->after.items[i];
        for (metric_id m = 0; m < METRIC_COUNT; m++) {
            double loss = metric_is_size(m) ? 0 : fmax(then->of[m] - now->of[m], 0);
            restored.counts.of[m] += loss;
            lost |= loss > 0;
        }
        int earlier = nearest(&tried, &restored, true);
        if (!lost || earlier == NONE) {
            return false;
        }
        join(&tried, i, earlier);
    }
    *match = tried;
    return true;
}

static void find_partners(shape_matching *match) {
    const digest_shape *later = match->after.items;
    size_t count = match->after.count;
    bool in_place = same_layout(match->before, match->after);
    bool all_changed = match->before.count == count;
    bool all_known = true;
    for (size_t i = 0; i < count; i++) {
        all_known &= nearest(match, &later[i], true) != NONE;
    }
    if (count > 1 && !in_place && !all_known && pair_as_all_lighter(match)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        match->partner[i] = NONE;
        join(match, i, in_place ? (int)i : nearest(match, &later[i], true));
        all_changed &= match->partner[i] == NONE || is_warm_up(match->after, &later[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (match->partner[i] == NONE) {
            join(match, i, predecessor(match, &later[i], all_changed));
        }
    }
    size_t unpaired = 0;
    for (size_t i = 0; i < count; i++) {
        unpaired += match->partner[i] == NONE;
    }
    for (size_t i = 0; i < count; i++) {
        if (match->partner[i] == NONE) {
            int earlier = unpaired == 1 ? donor(match, &later[i]) : NONE;
            join(match, i, earlier != NONE ? earlier : nearest(match, &later[i], false));
        }
    }
}

static double share_gained(const shape_matching *match, int earlier) {
    return instances_paired(match, earlier) / shapes_instances(match->after) -
           (double)match->before.items[earlier].instances / shapes_instances(match->before);
}

/* NULL when its absence is only another mix: it was rare, or the trace ends before it came. */
static const digest_shape *successor(const shape_matching *match, const digest_shape *gone) {
    const digest_shape *best = NULL;
    double share = (double)gone->instances / shapes_instances(match->before);
    bool reached = share >= USUAL_SHARE && shapes_instances(match->after) > (double)gone->first;
    for (size_t i = 0; reached && i < match->after.count; i++) {
        const digest_shape *shape = &match->after.items[i];
        if (match->partner[i] == NONE || shape->instances == 1) {
            continue;
        }
        const digest_shape *partner = &match->before.items[match->partner[i]];
        if ((gone->instances >= partner->instances || distance(partner, shape) > 0) &&
            share_gained(match, match->partner[i]) >= share / 2 &&
            (!best || distance(gone, shape) < distance(gone, best))) {
            best = shape;
        }
    }
    return is_warm_up(match->before, gone) ? NULL : best;
}

size_t shapes_pair(digest_shapes before, digest_shapes after, shape_pair pairs[MOST_SHAPES]) {
    shape_matching match = {before, after};
    find_partners(&match);
    size_t count = 0;
    for (size_t i = 0; i < before.count; i++) {
        const digest_shape *heir = match.taken[i] ? NULL : successor(&match, &before.items[i]);
        if (!match.taken[i] && !heir) {
            continue;
        }
        shape_pair *pair = &pairs[count++];
        *pair = (shape_pair){&before.items[i], heir ? heir->counts : metric_values_all(NAN)};
        for (size_t j = 0; j < after.count; j++) {
            for (metric_id m = 0; match.partner[j] == (int)i && m < METRIC_COUNT; m++) {
                pair->after.of[m] = fmax(pair->after.of[m], after.items[j].counts.of[m]);
            }
        }
    }
    return count;
}
