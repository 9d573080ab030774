#include "gate/stages.h"

#include <math.h>

#include "result/order.h"

/* What lies within a result. */
typedef struct {
    size_t depth;     /* of the deepest breach below it */
    size_t innermost; /* that breach's result */
    bool climbed;
    double excess[CHECK_STATES]; /* its worst check's */
} result_nest;

typedef struct {
    const gate_check *check;
    double excess; /* of its result's worst check of that state */
} ordered_check;

static bool is_breach(const gate_check *check) {
    return check->result != NO_RESULT && (check->state == CHECK_FAIL || check->state == CHECK_WARN);
}

/* What is around the steps is judged without them, so a breach in a step stays there. */
static void climb(const gate_judgement *judge, size_t from, result_nest *nests) {
    reference_kind reference = judge->contexts[from].accepted ? REFERENCE_ACCEPTED : REFERENCE_RUN;
    const char *step = judge_step(judge, from, reference);
    size_t depth = 0;
    for (size_t at = from; !step || !string_equal(judge->run->results.items[at].range, step);) {
        at = judge->contexts[at].parent;
        if (at == NO_RESULT || nests[at].depth >= ++depth) {
            return;
        }
        nests[at].depth = depth;
        nests[at].innermost = from;
    }
}

static void find_innermost(gate_judgement *judge, result_nest *nests) {
    gate_outcome *outcome = judge->outcome;
    for (size_t i = 0; i < outcome->checks.count; i++) {
        const gate_check *check = &outcome->checks.items[i];
        if (is_breach(check) && !check->ambiguous && !nests[check->result].climbed) {
            nests[check->result].climbed = true;
            climb(judge, check->result, nests);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < outcome->checks.count; i++) {
        gate_check check = outcome->checks.items[i];
        result_nest *nest = check.result == NO_RESULT ? NULL : &nests[check.result];
        if (nest && is_breach(&check) && nest->depth > 0) {
            check.enclosed = nest->depth;
            check.innermost = judge->contexts[nest->innermost].title;
        }
        if (check.kind != CHECK_KERNELS || !check.innermost) {
            outcome->checks.items[kept++] = check;
        }
        if (nest) {
            nest->excess[check.state] = fmax(nest->excess[check.state], check.excess);
        }
    }
    outcome->checks.count = kept;
}

/* Of what one regression breaches, a download says more than its bytes or its launch. */
static int telling_order(const gate_check *a, const gate_check *b) {
    const metric_info *first = a->metric ? metric_find(a->metric) : NULL;
    const metric_info *second = b->metric ? metric_find(b->metric) : NULL;
    int order = (first && first->unit == UNIT_BYTES) - (second && second->unit == UNIT_BYTES);
    return order ? order : number_order(b->excess, a->excess);
}

/* The checks lie in one array, so ties keep their order. */
static int worst_first(const void *first, const void *second) {
    const ordered_check *x = first;
    const ordered_check *y = second;
    const gate_check *a = x->check;
    const gate_check *b = y->check;
    int order = number_order(a->state, b->state);
    order = order ? order : number_order((double)a->enclosed, (double)b->enclosed);
    order = order ? order : number_order(y->excess, x->excess);
    order = order ? order : number_order((double)(a->result + 1), (double)(b->result + 1));
    order = order || a->state == CHECK_PASS ? order : telling_order(a, b);
    return order ? order : (a > b) - (a < b);
}

static bool sort_checks(gate_outcome *outcome, const result_nest *nests) {
    size_t count = outcome->checks.count;
    ordered_check *order = calloc(count + 1, sizeof *order);
    gate_check *sorted = order ? calloc(count + 1, sizeof *sorted) : NULL;
    for (size_t i = 0; sorted && i < count; i++) {
        const gate_check *check = &outcome->checks.items[i];
        order[i] = (ordered_check){check, check->result == NO_RESULT
                                              ? check->excess
                                              : nests[check->result].excess[check->state]};
        outcome->counts[check->state]++;
    }
    if (sorted) {
        qsort(order, count, sizeof *order, worst_first);
        for (size_t i = 0; i < count; i++) {
            sorted[i] = *order[i].check;
        }
        free(outcome->checks.items);
        outcome->checks.items = sorted;
        outcome->checks.capacity = count + 1;
    }
    free(order);
    return sorted != NULL;
}

static void mark_repeats(gate_judgement *judge) {
    gate_outcome *outcome = judge->outcome;
    size_t count = outcome->checks.count - outcome->counts[CHECK_PASS];
    gate_check **firsts = pool_alloc(&judge->view.memory, count + 1, sizeof *firsts);
    name_table findings = {0};
    text key = {0};
    for (size_t i = 0; firsts && i < count; i++) {
        gate_check *check = &outcome->checks.items[i];
        if (check->result == NO_RESULT ||
            judge->run->results.items[check->result].rank == NO_RANK) {
            continue;
        }
        text_clear(&key);
        text_format(&key, "%d %s\n%s", check->state, check->name, check->message);
        name_id id = names_intern(&findings, text_string(&key), key.length);
        check->repeats = id != NO_NAME && firsts[id];
        firsts[id] = check->repeats ? firsts[id] : check;
        firsts[id]->more_ranks += check->repeats;
    }
    names_free(&findings);
    text_free(&key);
}

status judge_conclude(gate_judgement *judge) {
    gate_outcome *outcome = judge->outcome;
    result_nest *nests =
        pool_alloc(&judge->view.memory, judge->run->results.count + 1, sizeof *nests);
    if (!nests || outcome->strings.exhausted) {
        return FAIL_MEMORY(judge->why);
    }
    find_innermost(judge, nests);
    if (!sort_checks(outcome, nests)) {
        return FAIL_MEMORY(judge->why);
    }
    mark_repeats(judge);
    outcome->verdict = outcome->counts[CHECK_FAIL] > 0      ? GATE_FAIL
                       : outcome->counts[CHECK_UNKNOWN] > 0 ? GATE_UNKNOWN
                                                            : GATE_PASS;
    return STATUS_OK;
}
