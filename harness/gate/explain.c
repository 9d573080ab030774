#include "gate/explain.h"

#include <math.h>

#include "compare/causes.h"
#include "gate/figure.h"
#include "result/order.h"

enum { MOST_CHANGES = 20, MOST_BLAMED = 2 };

typedef struct {
    gate_change change;
    size_t depth; /* of two ranges that changed alike, the inner comes first */
} ranked_change;

typedef struct {
    gate_judgement *judge;
    reference_kind reference;
    gate_check *check;
    const metric_info *metric; /* optional */
    result_digest before, after;
    ARRAY(ranked_change) found;
} explanation;

static double rise_of(const gate_change *change) {
    return change->after - (isnan(change->before) ? 0 : change->before);
}

static int largest_first(const void *first, const void *second) {
    const ranked_change *a = first;
    const ranked_change *b = second;
    int order = !!isnan(a->change.before) - !!isnan(b->change.before);
    order = order ? order : number_order(fabs(rise_of(&b->change)), fabs(rise_of(&a->change)));
    order = order ? order : number_order((double)b->depth, (double)a->depth);
    order = order ? order : number_order(rise_of(&b->change), rise_of(&a->change));
    return order ? order : name_order(a->change.name, b->change.name);
}

static void note(explanation *about, gate_change change, size_t depth) {
    if (fabs(rise_of(&change)) > 0 &&
        !ARRAY_APPEND(&about->found, ((ranked_change){change, depth}))) {
        about->judge->outcome->strings.exhausted = true;
    }
}

/* Moves the largest of what was noted into the outcome. */
static gate_changes keep_largest(explanation *about) {
    pool *strings = &about->judge->outcome->strings;
    ARRAY_SORT(&about->found, largest_first);
    size_t count = about->found.count < MOST_CHANGES ? about->found.count : MOST_CHANGES;
    gate_change *kept = count > 0 ? pool_alloc(strings, count, sizeof *kept) : NULL;
    for (size_t i = 0; kept && i < count; i++) {
        kept[i] = about->found.items[i].change;
        kept[i].name = judge_format(about->judge, "%s", kept[i].name);
        kept[i].file = pool_copy(strings, kept[i].file);
    }
    about->found.count = 0;
    return (gate_changes){kept, kept ? count : 0};
}

/* The digest of a whole with steps holds only what is around them. */
static bool is_around_steps(const explanation *about) {
    return about->check->basis == BASIS_OUTSIDE_STEPS || about->check->basis == BASIS_BETWEEN_STEPS;
}

static void find_kernels(explanation *about) {
    const char *pattern = about->check->kernel;
    bool compared = about->before.lists_kernels && !about->before.step == !about->after.step;
    kernel_changes changes = {0};
    about->judge->outcome->strings.exhausted |=
        !kernels_compare(&about->before, &about->after, true, &changes);
    /* The digest has only short names, so a pattern for another spelling leaves none. */
    for (size_t i = 0; i < changes.count; i++) {
        const kernel_change *kernel = &changes.items[i];
        if (kernel_matches(pattern, kernel->name)) {
            note(about, (gate_change){kernel->name, kernel->from, kernel->to}, 0);
        }
    }
    ARRAY_FREE(&changes);
    metric_id metric = about->metric ? metric_id_of(about->metric) : METRIC_COUNT;
    bool counts_kernels = metric == METRIC_KERNELS || metric == METRIC_LAUNCH_CALLS ||
                          metric == METRIC_DEVICE_OPS || metric == METRIC_KERNEL_TIME;
    bool whole_list = !about->after.step || is_around_steps(about);
    for (size_t i = 0; !compared && counts_kernels && whole_list && i < about->after.kernel_count;
         i++) {
        const digest_kernel *kernel = &about->after.kernels[i];
        if (kernel_matches(pattern, kernel->name)) {
            note(about, (gate_change){kernel->name, NAN, kernel->most}, 0);
        }
    }
}

static void note_origin(explanation *about, origin_change origin, pool *memory) {
    text name = {0};
    origin_append_name(origin.op, origin.source, &name);
    gate_change change = {pool_copy(memory, text_string(&name)), origin.from, origin.to};
    size_t length = source_split(origin.source, &change.line);
    change.file = change.line > 0 ? pool_copy_bytes(memory, origin.source, length) : NULL;
    if (change.name && *change.name) {
        note(about, change, 0);
    }
    text_free(&name);
}

static void find_origins(explanation *about, pool *memory) {
    metric_id metric = metric_id_of(about->metric);
    origin_pairing pairing;
    origin_changes changes = {0};
    memory->exhausted |= !origins_pair(&about->before, &about->after, &pairing) ||
                         !origins_compare(&pairing, metric, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        note_origin(about, changes.items[i], memory);
    }
    /* Where nothing says what each gave before, all that gives any is listed. */
    const run_result *result = &about->judge->run->results.items[about->check->result];
    bool in_total = !is_around_steps(about) && (!result->range || !about->metric->exact);
    const work_origin *origins = in_total ? result->origins.items : about->after.origins;
    size_t count = in_total ? result->origins.count : about->after.origin_count;
    for (size_t i = 0; changes.count == 0 && i < count; i++) {
        double share = work_counts_get(in_total ? &origins[i].total : &origins[i].most, metric);
        double before = about->check->bound == 0 && !about->check->floor ? 0 : NAN;
        note_origin(about, (origin_change){origins[i].op, origins[i].source, before, share},
                    memory);
    }
    ARRAY_FREE(&changes);
    ARRAY_FREE(&pairing.pairs);
}

/* A range that the other run lacks held nothing there. */
static const count_changes *changes_of(gate_judgement *judge, size_t result,
                                       reference_kind reference) {
    const count_changes **kept = &judge->contexts[result].changes[reference];
    count_changes *changes = *kept ? NULL : pool_alloc(&judge->view.memory, 1, sizeof *changes);
    if (changes) {
        pool memory = {0};
        result_digest before;
        result_digest after;
        bool paired = judge_digests(judge, result, reference, &memory, &before, &after);
        digests_compare(&before, &after, changes);
        for (metric_id m = 0; !paired && m < METRIC_COUNT; m++) {
            changes->of[m] =
                (count_change){reference == REFERENCE_ACCEPTED ? NAN : 0, after.highest.of[m]};
        }
        pool_free(&memory);
        *kept = changes;
    }
    return *kept;
}

static void find_ranges(explanation *about) {
    gate_judgement *judge = about->judge;
    const result_context *tree = judge->contexts;
    size_t top = about->check->result;
    size_t depth = 0;
    for (size_t at = tree[top].first_child; at != NO_RESULT;) {
        const char *range = judge->run->results.items[at].range;
        bool wanted = !is_around_steps(about) || !string_equal(range, about->after.step);
        const count_changes *changes = wanted ? changes_of(judge, at, about->reference) : NULL;
        if (changes) {
            count_change change = changes->of[metric_id_of(about->metric)];
            note(about, (gate_change){range, change.from, change.to}, depth);
        }
        if (wanted && tree[at].first_child != NO_RESULT) {
            at = tree[at].first_child;
            depth++;
            continue;
        }
        for (; at != top && tree[at].next_sibling == NO_RESULT; depth--) {
            at = tree[at].parent;
        }
        at = at == top ? NO_RESULT : tree[at].next_sibling;
    }
}

void judge_explain_by(gate_judgement *judge, reference_kind reference, gate_check *check) {
    explanation about = {judge, reference, check,
                         check->metric ? metric_find(check->metric) : NULL};
    pool memory = {0};
    judge_digests(judge, check->result, reference, &memory, &about.before, &about.after);
    find_kernels(&about);
    check->kernels = keep_largest(&about);
    if (about.metric && !check->kernel) {
        find_origins(&about, &memory);
        check->origins = keep_largest(&about);
    }
    if (about.metric && about.metric->exact && !check->kernel) {
        find_ranges(&about);
        check->ranges = keep_largest(&about);
    }
    for (size_t i = 0; !check->floor && !check->source_file && i < check->origins.count; i++) {
        const gate_change *origin = &check->origins.items[i];
        check->source_file = rise_of(origin) > 0 ? origin->file : NULL;
        check->source_line = check->source_file ? origin->line : 0;
    }
    judge->outcome->strings.exhausted |= memory.exhausted;
    ARRAY_FREE(&about.found);
    pool_free(&memory);
}

void judge_explain(gate_judgement *judge, gate_check *check) {
    judge_explain_by(judge,
                     check->kind == CHECK_RATIO               ? REFERENCE_BASELINE
                     : judge->contexts[check->result].against ? REFERENCE_RUN
                                                              : REFERENCE_ACCEPTED,
                     check);
}

const char *judge_blame(gate_judgement *judge, gate_check *check) {
    text names = {0};
    size_t count = 0;
    /* Of several that may always have been there, none is to blame, unless none was allowed. */
    for (size_t i = 0; !check->floor && i < check->origins.count; i++) {
        const gate_change *origin = &check->origins.items[i];
        bool known = !isnan(origin->before) || check->bound == 0 || check->origins.count == 1;
        if (known && rise_of(origin) > 0 && ++count <= MOST_BLAMED) {
            text_format(&names, "%s%s", count == 1 ? ", from " : " and ", origin->name);
        }
    }
    text_append(&names, count > MOST_BLAMED ? ", among others" : "");
    return check->blame = judge_take_text(judge, &names);
}
