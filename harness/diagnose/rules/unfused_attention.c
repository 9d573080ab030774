/* A batched product, a softmax and another product: the score matrix goes through memory. */
#include "diagnose/diagnosis.h"

/* Scaling, masking, casts and dropout may lie on either side of the softmax. */
enum { MOST_STEPS_BETWEEN = 8 };

typedef enum { STEP_UNKNOWN, STEP_OTHER, STEP_PRODUCT, STEP_SOFTMAX, STEP_NOT_ATTENTION } step_kind;

typedef struct {
    bool after_product, after_softmax;
    int steps_since;
    event_id softmax;
    event_id between[2 * MOST_STEPS_BETWEEN + 1];
    size_t count;
} attention_state;

static step_kind kind_of_name(const char *name) {
    static const struct {
        step_kind kind;
        const char *parts[8];
    } table[] = {
        /* A classifier's head and an expert router have a product and a softmax too. */
        {STEP_NOT_ATTENTION, {"nll_loss", "topk", "argmax", "sort", "logsoftmax", "backward"}},
        {STEP_NOT_ATTENTION, {"flash", "fmha", "log_softmax"}},
        {STEP_SOFTMAX, {"softmax"}},
        {STEP_PRODUCT,
         {"gemm", "gemv", "nvjet", "LtMatmul", "Cijk_", "aten::bmm", "aten::baddbmm"}},
    };
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        for (const char *const *part = table[row].parts; *part; part++) {
            if (strcasestr(name, *part)) {
                return table[row].kind;
            }
        }
    }
    return STEP_OTHER;
}

static step_kind kind_of(const diagnosis *d, event_id event, uint8_t *known) {
    name_id name = d->index->events[event].name;
    if (known[name] == STEP_UNKNOWN) {
        known[name] = (uint8_t)kind_of_name(index_name(d->index, event));
    }
    return known[name];
}

static step_kind kind_of_kernel(const diagnosis *d, event_id kernel, uint8_t *known) {
    if (d->index->facts[kernel].flags & FACT_IN_LIBRARY &&
        kind_of(d, kernel, known) == STEP_SOFTMAX) {
        return STEP_NOT_ATTENTION;
    }
    step_kind kind = kind_of(d, kernel, known);
    /* Where operators are known, they tell a batched product from a linear layer. */
    event_id op =
        kind == STEP_PRODUCT ? index_enclosing(d->index, kernel, EVENT_HOST_OP) : NO_EVENT;
    return op != NO_EVENT && kind_of(d, op, known) != STEP_PRODUCT ? STEP_NOT_ATTENTION : kind;
}

static void follow_step(diagnosis *d, event_id event, step_kind kind, attention_state *state) {
    if (kind == STEP_PRODUCT) {
        if (state->after_softmax) {
            double cost_ns = 0;
            for (size_t i = 0; i < state->count; i++) {
                cost_ns += claim_work(d, state->between[i], duration_ns(d, state->between[i]));
            }
            observe(d, state->softmax, cost_ns);
        }
        *state = (attention_state){.after_product = !state->after_softmax};
    } else if (kind == STEP_NOT_ATTENTION || ++state->steps_since > MOST_STEPS_BETWEEN) {
        *state = (attention_state){0};
    } else if (state->after_product) {
        state->between[state->count++] = event;
        if (kind == STEP_SOFTMAX && !state->after_softmax) {
            state->after_softmax = true;
            state->steps_since = 0;
            state->softmax = event;
        }
    }
}

static const char *look(diagnosis *d) {
    const trace_index *index = d->index;
    if (!index->has_kernels && !trace_sees(d, TRACE_SEES_HOST_OPS)) {
        return "the trace has neither kernels nor PyTorch operators";
    }
    const event_ids *events = index->has_kernels ? &d->kernels : &d->others;
    uint8_t *known = diagnosis_scratch(d, names_limit(&index->trace->names), sizeof *known);
    attention_state *states = diagnosis_scratch(d, index->trace->tracks.count, sizeof *states);
    for (size_t i = 0; known && states && i < events->count; i++) {
        event_id event = index_listed(d->index, events, i);
        step_kind kind =
            index->has_kernels ? kind_of_kernel(d, event, known) : kind_of(d, event, known);
        /* Operators nest and include views, so only the one that does the softmax is a step. */
        bool is_step = index->has_kernels || kind == STEP_PRODUCT || kind == STEP_NOT_ATTENTION ||
                       string_equal(index_name(index, event), "aten::_softmax");
        if (is_step) {
            follow_step(d, event, kind, &states[index->events[event].track]);
        }
    }
    free(known);
    free(states);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    describe_count(place, "softmax", "softmaxes", evidence);
    text_append(evidence, " between two matrix products, with the scores written out in full");
    if (strstr(names_string(&d->index->trace->names, place->op), "scaled_dot_product_attention")) {
        text_append(evidence, "; no fused kernel took this mask, dropout, dtype or head size");
    }
}

const diagnosis_rule unfused_attention_rule = {
    .id = "unfused-attention",
    .remedy = "Use a fused kernel, through scaled_dot_product_attention. Where that falls back, "
              "asking for one back end with torch.nn.attention.sdpa_kernel says why.",
    .suite = "math-attention",
    .look = look,
    .describe = describe,
};
