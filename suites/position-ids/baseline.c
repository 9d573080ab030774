/* Each rotation call works out the row numbers from its own input's shape, under its own names. So
 * no two chains merge, and every one ends in an upload of the same numbers. */
#include "position_ids_suite.h"

static graph_value *number_rows(kg_case *c, rope_model *model, const char *call, graph_value *x) {
    graph *g = &model->nodes;
    graph_value *shape = graph_add(c, g, call, "Shape", OP_SHAPE, KG_I64, INPUTS(x));
    graph_value *batch = graph_add(c, g, call, "Gather_batch", OP_GATHER, KG_I64,
                                   INPUTS(shape, graph_vector(c, KG_SHAPE(0))));
    graph_value *seq = graph_add(c, g, call, "Gather_seq", OP_GATHER, KG_I64,
                                 INPUTS(shape, graph_vector(c, KG_SHAPE(1))));
    graph_value *total = graph_add(c, g, call, "Mul", OP_MUL, KG_I64, INPUTS(batch, seq));
    graph_value *numbers = graph_add(c, g, call, "Range", OP_RANGE, KG_I64,
                                     INPUTS(graph_scalar(c, 0), total, graph_scalar(c, 1)));
    graph_value *extents = graph_add(c, g, call, "Concat", OP_CONCAT, KG_I64, INPUTS(batch, seq));
    return graph_add(c, g, call, "Reshape_ids", OP_RESHAPE, KG_I64, INPUTS(numbers, extents));
}

void position_ids_prepare_baseline(kg_case *c, void *state) {
    position_ids_state *p = state;
    rope_model_build(c, p, number_rows, &p->baseline);
}

void position_ids_baseline(kg_case *c, void *state) {
    position_ids_state *p = state;
    rope_model_run(c, p, &p->baseline);
}
