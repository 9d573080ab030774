#include "scale.cu"

KG_DECLARE_KERNEL(scale, scale_args);

typedef struct {
    kg_tensor *x;
    float *pinned;
} upload_state;

static void *setup(kg_case *c) {
    int64_t count = kg_param_integer(c, "count");
    upload_state *s = kg_host_alloc(c, 1, sizeof *s);
    kg_tensor *x = kg_input(c, "x", KG_F32, KG_SHAPE(count), KG_UNIFORM(-1, 1, KG_F32));
    float *pinned = kg_pinned_alloc(c, count, sizeof(float));
    if (kg_ok(c)) {
        *s = (upload_state){x, memcpy(pinned, x->data, (size_t)count * sizeof(float))};
    }
    return s;
}

static void upload_and_scale(kg_case *c, const float *host, int64_t count) {
    float *data = kg_alloc(c, count, sizeof(float));
    kg_upload(c, data, host, (size_t)count * sizeof(float));
    scale(c, kg_grid_for(count), (scale_args){data, count});
    kg_output(c, "y", (kg_view){.data = data, .dtype = KG_F32, .shape = KG_SHAPE(count)});
    kg_free(c, data);
}

static void from_pageable(kg_case *c, void *state) {
    const upload_state *s = state;
    upload_and_scale(c, s->x->data, s->x->count);
}

static void from_pinned(kg_case *c, void *state) {
    const upload_state *s = state;
    upload_and_scale(c, s->pinned, s->x->count);
}

static void reference(kg_case *c, void *state) {
    const upload_state *s = state;
    double *y = kg_expected(c, "y", s->x->shape);
    for (int64_t i = 0; y && i < s->x->count; i++) {
        y[i] = 2 * kg_tensor_get(s->x, i);
    }
}

const kg_suite kgate_suite = {
    .interface_version = KG_INTERFACE_VERSION,
    .name = "pinned-upload",
    .summary = "uploading from page-locked memory",
    .params = (const kg_param[]){{"count", KG_PARAM_INTEGER, "65536", "16777216", 1, 1e9}, {0}},
    .variants = (const kg_variant[]){{"baseline", "from pageable memory", from_pageable},
                                     {"optimized", "from pinned memory", from_pinned},
                                     {0}},
    .setup = setup,
    .reference = reference,
};
