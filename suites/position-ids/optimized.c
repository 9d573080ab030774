/* onnxruntime-genai pull request 2102. The row numbers come from the positions' shape, under one
 * fixed name, so every call after the first finds the chain already there. */
#include "position_ids_suite.h"

static graph_value *number_rows(kg_case *c, rope_model *model, const char *call, graph_value *x) {
    (void)call, (void)x;
    const char *scope = "shared_ids";
    graph *g = &model->nodes;
    graph_value *shape =
        graph_add(c, g, scope, "Shape", OP_SHAPE, KG_I64, INPUTS(model->positions));
    graph_value *extents = graph_add(c, g, scope, "Slice", OP_SLICE, KG_I64,
                                     INPUTS(shape, graph_scalar(c, 1), graph_scalar(c, 3)));
    graph_value *flat = graph_add(c, g, scope, "Reshape_flat", OP_RESHAPE, KG_I64,
                                  INPUTS(model->positions, graph_vector(c, KG_SHAPE(AXES, -1))));
    graph_value *flat_shape = graph_add(c, g, scope, "Shape_flat", OP_SHAPE, KG_I64, INPUTS(flat));
    graph_value *total =
        graph_add(c, g, scope, "Gather", OP_GATHER, KG_I64, INPUTS(flat_shape, graph_scalar(c, 1)));
    graph_value *numbers = graph_add(c, g, scope, "Range", OP_RANGE, KG_I64,
                                     INPUTS(graph_scalar(c, 0), total, graph_scalar(c, 1)));
    return graph_add(c, g, scope, "Reshape_ids", OP_RESHAPE, KG_I64, INPUTS(numbers, extents));
}

void position_ids_prepare_optimized(kg_case *c, void *state) {
    position_ids_state *p = state;
    rope_model_build(c, p, number_rows, &p->optimized);
}

void position_ids_optimized(kg_case *c, void *state) {
    position_ids_state *p = state;
    rope_model_run(c, p, &p->optimized);
}
