#include "compare/growth.h"

#include <math.h>

/* Two rises in a row make a growth. */
enum { FEWEST_LEVELS = 3 };
/* For the rounding in a growth that is carried on. */
#define CARRIED_SLACK 1e-9

/* Instances in a row of one size. A merged shape has that size only at its end. */
typedef struct {
    double value, first, last;
    bool merged;
} size_level;

typedef struct {
    size_level levels[MOST_SHAPES];
    size_t count;
    const digest_shape *calls; /* one of its shapes */
} size_curve;

static bool same_calls(const digest_shape *a, const digest_shape *b) {
    bool same = true;
    for (metric_id m = 0; same && m < METRIC_COUNT; m++) {
        same = metric_is_size(m) || !islessgreater(a->counts.of[m], b->counts.of[m]);
    }
    return same;
}

/* Where the next shape with the same calls begins, this one has ended. */
static size_level level_of(digest_shapes all, size_t index, metric_id metric) {
    const digest_shape *shape = &all.items[index];
    size_t next = index + 1;
    while (next < all.count && !same_calls(shape, &all.items[next])) {
        next++;
    }
    double end = next < all.count ? (double)all.items[next].first : shapes_instances(all);
    return (size_level){shape->counts.of[metric], (double)shape->first, end - 1, shape->merged};
}

static const digest_shape *usual_calls(digest_shapes all) {
    const digest_shape *usual = all.items;
    int64_t most = 0;
    for (size_t i = 0; i < all.count; i++) {
        int64_t instances = 0;
        for (size_t j = 0; j < all.count; j++) {
            instances += same_calls(&all.items[i], &all.items[j]) ? all.items[j].instances : 0;
        }
        usual = instances > most ? &all.items[i] : usual;
        most = instances > most ? instances : most;
    }
    return usual;
}

/* Whether the instances with the usual calls only grow. The first may be a prefill. */
static bool find_curve(digest_shapes all, metric_id metric, size_curve *curve) {
    curve->calls = usual_calls(all);
    curve->count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (!same_calls(&all.items[i], curve->calls)) {
            continue;
        }
        size_level level = level_of(all, i, metric);
        if (curve->count == 1 && curve->levels[0].first == 0 &&
            level.value < curve->levels[0].value) {
            curve->count = 0;
        }
        size_level *previous = curve->count > 0 ? &curve->levels[curve->count - 1] : NULL;
        if (!previous || level.value > previous->value) {
            curve->levels[curve->count++] = level;
        } else if (level.value == previous->value) {
            previous->last = level.last;
        } else {
            return false;
        }
    }
    return curve->count >= FEWEST_LEVELS;
}

static double width(const size_level *level) {
    return level->last - level->first + 1;
}

static double slope(const size_level *from, const size_level *to) {
    return (to->value - from->value) / (to->last - from->last);
}

/* Along the last levels: a line, or a parabola where they bend upwards, in stairs as wide as they
 * are. A last level that is wider than the one before it has stopped growing. */
static double carry_on(const size_curve *curve, double place) {
    const size_level *last = &curve->levels[curve->count - 1];
    double highest = last->value;
    if (!last->merged && width(last) > width(last - 1)) {
        return highest;
    }
    last -= !last->merged && !last[-1].merged && width(last) < width(last - 1);
    double stair = last->merged ? 1 : width(last);
    double beyond = ceil((place - last->last) / stair) * stair;
    double rate = slope(last - 1, last);
    double bend = last - curve->levels < 2
                      ? 0
                      : (rate - slope(last - 2, last - 1)) / (last->last - last[-2].last);
    rate += fmax(bend, 0) * (beyond + last->last - last[-1].last);
    return fmax(highest, floor((last->value + rate * beyond) * (1 + CARRIED_SLACK)));
}

/* The earlier size at a place, from the shapes with the calls of `like`, or else from any. */
static size_level level_at(digest_shapes all, const digest_shape *like, metric_id metric,
                           double place) {
    size_level found[2] = {{NAN}, {NAN}};
    for (size_t i = 0; i < all.count && (double)all.items[i].first <= place; i++) {
        size_level level = level_of(all, i, metric);
        if (level.last >= place) {
            found[same_calls(&all.items[i], like)] = level;
        }
    }
    return found[!isnan(found[1].value)];
}

static bool any_size_grows(digest_shapes all) {
    size_curve curve;
    bool grows = false;
    for (metric_id m = 0; !grows && m < METRIC_COUNT; m++) {
        grows = metric_is_size(m) && find_curve(all, m, &curve);
    }
    return grows;
}

bool growth_compare(digest_shapes before, digest_shapes after, metric_id metric, double *from,
                    double *to) {
    double length = shapes_instances(before);
    if (!metric_is_size(metric) || before.count < FEWEST_LEVELS ||
        length == shapes_instances(after) ||
        isunordered(before.items[0].counts.of[metric], after.items[0].counts.of[metric])) {
        return false;
    }
    size_curve curve;
    bool peak = metric_table[metric].combining == COMBINE_MOST;
    bool grows = find_curve(before, metric, &curve);
    if (peak ? length > shapes_instances(after) || !any_size_grows(before)
             : !grows || !find_curve(after, metric, &(size_curve){0})) {
        return false;
    }
    double highest = 0;
    for (size_t i = 0; i < before.count; i++) {
        highest = fmax(highest, before.items[i].counts.of[metric]);
    }
    *from = *to = highest;
    size_t shared = 0;
    for (size_t i = 0; i < after.count; i++) {
        size_level now = level_of(after, i, metric);
        double place = now.merged ? now.last : now.first;
        size_level then = {NAN, .merged = true};
        if (place < length) {
            then = level_at(before, &after.items[i], metric, place);
            shared++;
        } else if (!peak || shared < 2) {
            /* An allocator takes memory in leaps, so a peak is let go once it was seen to agree. */
            bool on_curve = !peak && same_calls(&after.items[i], curve.calls);
            then.value = fmax(on_curve ? 0 : highest, grows ? carry_on(&curve, place) : 0);
        }
        double rise = now.value - then.value;
        bool fell = rise < 0 && !then.merged && !now.merged;
        if (rise > 0 ? rise > *to - *from : fell && *to <= *from && rise < *to - *from) {
            *from = then.value;
            *to = now.value;
        }
    }
    return true;
}
