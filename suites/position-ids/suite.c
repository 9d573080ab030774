#include <math.h>

#include "../common/checks.h"
#include "position_ids_suite.h"
#include "rotary.h"

static const kg_param params[] = {
    {"seq", KG_PARAM_INTEGER, "8", "1024,1", 1, 1 << 20, "tokens: many to prefill, 1 to decode"},
    {"batch", KG_PARAM_INTEGER, "2", "1", 1, 1 << 16, "sequences"},
    {"layers", KG_PARAM_INTEGER, "6", "6", 1, MOST_LAYERS, "full-attention layers"},
    {"q_heads", KG_PARAM_INTEGER, "4", "8", 1, 1024, "query heads"},
    {"kv_heads", KG_PARAM_INTEGER, "2", "2", 1, 1024, "key heads"},
    {"head_dim", KG_PARAM_INTEGER, "32", "256", 2, 4096, "values in a head"},
    {"rotary_dim", KG_PARAM_INTEGER, "16", "64", 2, 4096, "those that rotate; even"},
    {"sections", KG_PARAM_LIST, "3,3,2", "11,11,10", 0, 4096, "angles for time, height and width"},
    {"theta", KG_PARAM_REAL, "1e4", "1e7", 1, 1e15, "the base of the frequencies"},
    {"max_pos", KG_PARAM_INTEGER, "128", "4096", 1, 1 << 19, "rows of the tables"},
    {"dtype", KG_PARAM_CHOICE, "fp16", "fp16", 0, 0, "the activations' type", "fp16|fp32"},
    {0},
};

static const char *const projection_names[] = {"q", "k"};

kg_shape position_ids_layers_shape(const position_ids_state *p, int projection) {
    return KG_SHAPE(p->layers, p->batch, p->seq, p->heads[projection] * p->head_dim);
}

static size_t layer_bytes(const position_ids_state *p, int projection) {
    int64_t count = p->batch * p->seq * p->heads[projection] * p->head_dim;
    return (size_t)count * kg_dtype_bytes(p->dtype);
}

void position_ids_output(kg_case *c, const position_ids_state *p, int projection,
                         void *const *layers) {
    size_t bytes = layer_bytes(p, projection);
    char *stacked = kg_checking(c) ? kg_alloc(c, p->layers, bytes) : NULL;
    if (!stacked) {
        return;
    }
    for (int layer = 0; layer < p->layers; layer++) {
        kg_copy(c, stacked + (size_t)layer * bytes, layers[layer], bytes);
    }
    kg_output(c, projection_names[projection],
              (kg_view){stacked, p->dtype, position_ids_layers_shape(p, projection)});
    kg_free(c, stacked);
}

void position_ids_build_tables(double theta, kg_tensor *cosines, kg_tensor *sines) {
    int64_t half = cosines->shape.dims[1];
    for (int64_t j = 0; j < half; j++) {
        float frequency = (float)pow(theta, -(double)j / (double)half);
        for (int64_t position = 0; position < cosines->shape.dims[0]; position++) {
            double angle = (float)position * frequency;
            kg_tensor_set(cosines, position * half + j, cos(angle));
            kg_tensor_set(sines, position * half + j, sin(angle));
        }
    }
}

static void read_params(kg_case *c, position_ids_state *p) {
    int64_t rotary_dim = kg_param_integer(c, "rotary_dim");
    p->dtype = kg_param_is(c, "dtype", "fp32") ? KG_F32 : KG_F16;
    p->layers = kg_param_integer(c, "layers");
    p->batch = kg_param_integer(c, "batch");
    p->seq = kg_param_integer(c, "seq");
    p->heads[QUERY] = kg_param_integer(c, "q_heads");
    p->heads[KEY] = kg_param_integer(c, "kv_heads");
    p->head_dim = kg_param_integer(c, "head_dim");
    p->half = rotary_dim / 2;
    p->max_pos = kg_param_integer(c, "max_pos");
    if (kg_param_list(c, "sections", p->sections, AXES) != AXES) {
        kg_reject(c, "sections takes three numbers, such as 11,11,10");
    }
    if (rotary_dim % 2 != 0 || rotary_dim > p->head_dim) {
        kg_reject(c, "rotary_dim must be even, and at most head_dim");
    }
    int64_t layer_values = p->batch * p->seq * (p->heads[QUERY] + p->heads[KEY]) * p->head_dim;
    if (layer_values > MOST_VALUES) {
        kg_reject(c, "a layer would have more than 2^31 values; lower seq or batch");
    }
    /* The checker's copies are on the host, whose memory is also the CPU device's. */
    skip_unless_memory(c,
                       (double)(layer_values * (32 * p->layers + 12) + 16 * p->max_pos * p->half),
                       "a smaller --set seq");
}

static void load_positions(kg_case *c, position_ids_state *p) {
    p->positions = kg_input(c, "position_ids", KG_I64, KG_SHAPE(AXES, p->batch, p->seq),
                            KG_UNIFORM(0, (double)p->max_pos, KG_I64));
    for (int64_t i = 0; kg_ok(c) && i < p->positions->count; i++) {
        given_integer(c, p->positions, i, 0, p->max_pos - 1);
    }
}

static void load_tables(kg_case *c, position_ids_state *p) {
    kg_shape shape = KG_SHAPE(p->max_pos, p->half);
    p->host_tables[COSINE] = kg_input(c, "cos_table", KG_F32, shape, KG_ZEROS);
    p->host_tables[SINE] = kg_input(c, "sin_table", KG_F32, shape, KG_ZEROS);
    uint8_t *mask = kg_host_alloc(c, p->half, 1);
    if (!mask) {
        return;
    }
    if (!kg_given_input(c, "cos_table")) {
        position_ids_build_tables(kg_param_real(c, "theta"), p->host_tables[COSINE],
                                  p->host_tables[SINE]);
    }
    for (int table = 0; table < TABLES; table++) {
        p->tables[table] = kg_to_device(c, p->host_tables[table]);
    }
    for (uint32_t axis = 1; axis < AXES; axis++) {
        for (uint32_t j = 0; j < p->half; j++) {
            mask[j] = axis_of_column(j, (uint32_t)p->sections[1], (uint32_t)p->sections[2]) == axis;
        }
        p->axis_masks[axis] = kg_to_device(c, &(kg_tensor){.dtype = KG_U8, .count = p->half, mask});
    }
}

static void load_projection(kg_case *c, position_ids_state *p, int projection) {
    kg_tensor *x = kg_input(c, projection_names[projection], p->dtype,
                            position_ids_layers_shape(p, projection), KG_NORMAL(0, 1, KG_F16));
    size_t bytes = layer_bytes(p, projection);
    for (int layer = 0; x && layer < p->layers; layer++) {
        p->inputs[projection][layer] = kg_alloc(c, 1, bytes);
        kg_upload(c, p->inputs[projection][layer], (char *)x->data + (size_t)layer * bytes, bytes);
    }
    p->host_inputs[projection] = x;
}

static void *setup(kg_case *c) {
    position_ids_state *p = kg_host_alloc(c, 1, sizeof *p);
    if (!p) {
        return NULL;
    }
    read_params(c, p);
    if (!kg_ok(c)) {
        return NULL;
    }
    load_positions(c, p);
    load_tables(c, p);
    load_projection(c, p, QUERY);
    load_projection(c, p, KEY);
    double tokens = (double)(p->batch * p->seq);
    double activations = (double)p->layers * (double)(layer_bytes(p, QUERY) + layer_bytes(p, KEY));
    double head_count = (double)(p->layers * (p->heads[QUERY] + p->heads[KEY])) * tokens;
    kg_declare_work(c, 2 * activations + tokens * (24 + 8 * (double)p->half),
                    6 * (double)p->half * head_count);
    return p;
}

static kg_tolerance tolerance(const void *state, const char *variant, const char *output) {
    const position_ids_state *p = state;
    kg_tolerance allowed = {0};
    if (strcmp(output, "q") == 0 || strcmp(output, "k") == 0) {
        allowed.rel_l2 = p->dtype == KG_F32 ? 1e-6 : 5e-4;
    }
    /* Every variant rounds alike, so all must be identical to the bit. */
    allowed.peer = strcmp(variant, "baseline") == 0 ? NULL : "baseline";
    return allowed;
}

static const kg_variant variants[] = {
    {"baseline", "every rotation numbers its rows on the host and uploads them",
     position_ids_baseline, position_ids_prepare_baseline},
    {"optimized", "one shared chain of nodes, uploaded once", position_ids_optimized,
     position_ids_prepare_optimized},
    {"fused", "one upload, and one kernel a layer", position_ids_run_fused},
    {0},
};

const kg_suite position_ids_suite = {
    .interface_version = KG_INTERFACE_VERSION,
    .name = "position-ids",
    .summary = "sharing one row-index subgraph among Qwen3.5's rotations",
    .params = params,
    .variants = variants,
    .setup = setup,
    .reference = position_ids_reference,
    .tolerance = tolerance,
    .verify_also = "dtype=fp32",
    .published =
        {
            .source = "https://github.com/microsoft/onnxruntime-genai/pull/2102",
            .hardware = "WebGPU, on a GPU that is not named",
            .result = "whole model: 16 to 5 uploads, prefill 2415.4 to 2452.8 tokens/s, decode "
                      "56.5 to 58.4 tokens/s",
        },
};
