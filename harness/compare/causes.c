#include "compare/causes.h"

#include <math.h>

#include "result/order.h"

/* Aligning a file's calls takes the product of their numbers. Past this, lines pair as they are. */
enum { MOST_ALIGNED_CELLS = 1 << 20 };

static int largest_rise_first(const void *left, const void *right) {
    const kernel_change *a = left;
    const kernel_change *b = right;
    int order = number_order(b->to - b->from, a->to - a->from);
    return order ? order : strcmp(a->name, b->name);
}

/* Work outside the steps is done once, once for each step, or once for each gap. */
static bool only_longer(const result_digest *before, const result_digest *after, double from,
                        double to) {
    double then = (double)before->steps;
    double now = (double)after->steps;
    return before->step && after->step && then != now &&
           (from * now == to * then || (from > 0 && from * (now - 1) == to * (then - 1)));
}

static bool knows_means(const result_digest *before, const result_digest *after) {
    return before->instances > 0 && after->instances > 0;
}

bool kernels_compare(const result_digest *before, const result_digest *after, bool counts_moved,
                     kernel_changes *changes) {
    static const digest_kernel absent = {0};
    bool listed = before->lists_kernels && after->lists_kernels && !before->step == !after->step;
    bool by_mean = knows_means(before, after);
    for (size_t i = 0, j = 0; listed && (i < before->kernel_count || j < after->kernel_count);) {
        int order = i == before->kernel_count ? 1
                    : j == after->kernel_count
                        ? -1
                        : strcmp(before->kernels[i].name, after->kernels[j].name);
        const digest_kernel *a = order <= 0 ? &before->kernels[i++] : &absent;
        const digest_kernel *b = order >= 0 ? &after->kernels[j++] : &absent;
        kernel_change change = {order < 0 ? a->name : b->name, by_mean ? a->mean : a->most,
                                by_mean ? b->mean : b->most, a->time_ns, b->time_ns};
        if (change.from != change.to && (counts_moved || a->most != b->most) &&
            !only_longer(before, after, change.from, change.to) && !ARRAY_APPEND(changes, change)) {
            return false;
        }
    }
    ARRAY_SORT(changes, largest_rise_first);
    return true;
}

size_t source_split(const char *source, int *line) {
    const char *colon = source ? strrchr(source, ':') : NULL;
    int64_t number = 0;
    bool numbered =
        colon && string_to_integer(colon + 1, &number) && number > 0 && number < INT32_MAX;
    *line = numbered ? (int)number : 0;
    return numbered ? (size_t)(colon - source) : source ? strlen(source) : 0;
}

void origin_append_name(const char *op, const char *source, text *name) {
    text_format(name, "%s%s%s", op ? op : "", op && source ? " at " : "", source ? source : "");
}

typedef struct {
    const work_origin *origin; /* NULL once it is paired */
    const char *file;
    size_t file_length;
    int line;
} placed_call;

typedef ARRAY(placed_call) placed_calls;

static int file_order(const placed_call *a, const placed_call *b) {
    int order = number_order((double)a->file_length, (double)b->file_length);
    return order ? order : memcmp(a->file, b->file, a->file_length);
}

static int source_order(const void *left, const void *right) {
    const placed_call *a = left;
    const placed_call *b = right;
    int order = file_order(a, b);
    order = order ? order : number_order(a->line, b->line);
    return order ? order : name_order(a->origin->op, b->origin->op);
}

static bool list_calls(const result_digest *digest, placed_calls *calls) {
    for (size_t i = 0; i < digest->origin_count; i++) {
        const work_origin *origin = &digest->origins[i];
        placed_call call = {origin, origin->source ? origin->source : ""};
        call.file_length = source_split(origin->source, &call.line);
        if ((origin->op || origin->source) && !ARRAY_APPEND(calls, call)) {
            return false;
        }
    }
    ARRAY_SORT(calls, source_order);
    return true;
}

/* The earlier side may hold fewer metrics, so only its own are asked of the later one. */
static bool same_work(const work_origin *before, const work_origin *after) {
    for (size_t i = 0; i < before->most.count; i++) {
        if (work_counts_get(&after->most, before->most.items[i].metric) !=
            before->most.items[i].value) {
            return false;
        }
    }
    return true;
}

/* Above 0 for the same operator; more for the same work, and a little more the less it moved. */
static float likeness(const placed_call *a, const placed_call *b) {
    return !string_equal(a->origin->op, b->origin->op)
               ? 0
               : 1.0F + (float)same_work(a->origin, b->origin) +
                     0.1F / (float)(1 + abs(a->line - b->line));
}

static bool pair_calls(origin_pairing *pairing, placed_call *a, placed_call *b) {
    origin_pair pair = {a ? a->origin : NULL, b ? b->origin : NULL};
    if (a) {
        a->origin = NULL;
    }
    if (b) {
        b->origin = NULL;
    }
    return ARRAY_APPEND(&pairing->pairs, pair);
}

/* An edit moves lines but keeps their order, so this finds the likeliest common subsequence. */
static bool align_file(origin_pairing *pairing, placed_call *a, size_t rows, placed_call *b,
                       size_t columns) {
    size_t width = columns + 1;
    float *best = calloc((rows + 1) * width, sizeof *best);
    bool done = best != NULL;
    for (size_t i = rows; done && i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            float *cell = &best[i * width + j];
            *cell = fmaxf(cell[width + 1] + likeness(&a[i], &b[j]), fmaxf(cell[1], cell[width]));
        }
    }
    for (size_t i = 0, j = 0; done && i < rows && j < columns;) {
        const float *cell = &best[i * width + j];
        if (*cell == cell[width]) {
            i++;
        } else if (*cell == cell[1]) {
            j++;
        } else {
            done = pair_calls(pairing, &a[i++], &b[j++]);
        }
    }
    free(best);
    return done;
}

static size_t calls_in_file(const placed_calls *calls, size_t first, const placed_call *like) {
    size_t count = 0;
    while (first + count < calls->count && file_order(&calls->items[first + count], like) == 0) {
        count++;
    }
    return count;
}

static bool align_files(origin_pairing *pairing, placed_calls *a, placed_calls *b) {
    bool done = true;
    for (size_t i = 0, j = 0; done && i < a->count && j < b->count;) {
        int order = source_order(&a->items[i], &b->items[j]);
        size_t rows = file_order(&a->items[i], &b->items[j]) == 0 && a->items[i].line > 0
                          ? calls_in_file(a, i, &a->items[i])
                          : 0;
        size_t columns = rows > 0 ? calls_in_file(b, j, &a->items[i]) : 0;
        if (rows > 0 && rows * columns <= MOST_ALIGNED_CELLS) {
            done = align_file(pairing, &a->items[i], rows, &b->items[j], columns);
            i += rows;
            j += columns;
        } else {
            done = order != 0 || pair_calls(pairing, &a->items[i], &b->items[j]);
            i += order <= 0;
            j += order >= 0;
        }
    }
    return done;
}

/* What is left on both sides with the same work has moved within its file, or to another. */
static bool pair_leftovers(origin_pairing *pairing, placed_calls *a, placed_calls *b) {
    bool done = true;
    size_t tried = 0;
    for (placed_call *from = a->items; done && from < a->items + a->count; from++) {
        placed_call *to = NULL;
        for (size_t j = 0; from->origin && !to && j < b->count && tried++ < MOST_ALIGNED_CELLS;
             j++) {
            to = b->items[j].origin && likeness(from, &b->items[j]) >= 2 ? &b->items[j] : NULL;
        }
        done = !from->origin || pair_calls(pairing, from, to);
    }
    for (size_t j = 0; done && j < b->count; j++) {
        done = !b->items[j].origin || pair_calls(pairing, NULL, &b->items[j]);
    }
    return done;
}

bool origins_pair(const result_digest *before, const result_digest *after,
                  origin_pairing *pairing) {
    *pairing = (origin_pairing){before, after};
    if (!before->lists_origins || !after->lists_origins || !before->step != !after->step) {
        return true;
    }
    placed_calls a = {0};
    placed_calls b = {0};
    bool done = list_calls(before, &a) && list_calls(after, &b) && align_files(pairing, &a, &b) &&
                pair_leftovers(pairing, &a, &b);
    ARRAY_FREE(&a);
    ARRAY_FREE(&b);
    return done;
}

static int largest_move_first(const void *left, const void *right) {
    const origin_change *a = left;
    const origin_change *b = right;
    int order = number_order(fabs(b->to - b->from), fabs(a->to - a->from));
    order = order ? order : number_order(b->to - b->from, a->to - a->from);
    order = order ? order : name_order(a->source, b->source);
    return order ? order : name_order(a->op, b->op);
}

static double share_of(const result_digest *digest, const work_origin *origin, metric_id metric,
                       bool by_mean) {
    return !origin   ? 0
           : by_mean ? work_counts_get(&origin->total, metric) / (double)digest->instances
                     : work_counts_get(&origin->most, metric);
}

static bool add_moves(const origin_pairing *pairing, metric_id metric, bool by_mean,
                      origin_changes *changes) {
    for (size_t i = 0; i < pairing->pairs.count; i++) {
        origin_pair pair = pairing->pairs.items[i];
        const work_origin *named = pair.after ? pair.after : pair.before;
        origin_change change = {named->op, named->source,
                                share_of(pairing->before, pair.before, metric, by_mean),
                                share_of(pairing->after, pair.after, metric, by_mean)};
        if (change.from != change.to &&
            !only_longer(pairing->before, pairing->after, change.from, change.to) &&
            !ARRAY_APPEND(changes, change)) {
            return false;
        }
    }
    return true;
}

bool origins_compare(const origin_pairing *pairing, metric_id metric, origin_changes *changes) {
    /* The highest instance does not depend on the mix, but a heavy one can hide the others. */
    bool done = add_moves(pairing, metric, false, changes) &&
                (changes->count > 0 || !knows_means(pairing->before, pairing->after) ||
                 add_moves(pairing, metric, true, changes));
    ARRAY_SORT(changes, largest_move_first);
    return done;
}
