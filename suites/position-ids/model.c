/* The rotary part of the model, as its builder writes it. Every rotation call asks for all the
 * nodes that it needs, and their names decide how many survive. */
#include <stdio.h>

#include "position_ids_suite.h"

typedef struct {
    kg_case *c;
    const position_ids_state *p;
    rope_model *model;
    graph_value *tables[TABLES], *masks[AXES];
} builder;

static graph_value *add(const builder *b, const char *scope, const char *name, graph_op op,
                        kg_dtype dtype, graph_value *const inputs[MOST_INPUTS]) {
    return graph_add(b->c, &b->model->nodes, scope, name, op, dtype, inputs);
}

static graph_value *axis_positions(const builder *b, int axis) {
    static const char *const scopes[] = {"time", "height", "width"};
    graph_value *slice = add(b, scopes[axis], "Gather", OP_GATHER, KG_I64,
                             INPUTS(b->model->positions, graph_vector(b->c, KG_SHAPE(axis))));
    return add(b, scopes[axis], "Squeeze", OP_SQUEEZE, KG_I64, INPUTS(slice));
}

/* One table's value for each token and column, as [batch * seq, half]. */
static graph_value *angles(const builder *b, int table) {
    static const char *const gathers[] = {"Gather_time", "Gather_height", "Gather_width"};
    const char *scope = table == COSINE ? "cos" : "sin";
    graph_value *rows[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        rows[axis] = add(b, scope, gathers[axis], OP_GATHER, KG_F32,
                         INPUTS(b->tables[table], axis_positions(b, axis)));
    }
    graph_value *mixed =
        add(b, scope, "Where_width", OP_WHERE, KG_F32, INPUTS(b->masks[2], rows[2], rows[0]));
    mixed = add(b, scope, "Where_height", OP_WHERE, KG_F32, INPUTS(b->masks[1], rows[1], mixed));
    return add(b, scope, "Reshape", OP_RESHAPE, KG_F32,
               INPUTS(mixed, graph_vector(b->c, KG_SHAPE(-1, b->p->half))));
}

static graph_value *rotate(const builder *b, const char *call, graph_value *x,
                           row_numbering *number_rows) {
    rope_model *model = b->model;
    kg_dtype dtype = b->p->dtype;
    model->angles[COSINE] = angles(b, COSINE);
    model->angles[SINE] = angles(b, SINE);
    model->ids = number_rows(b->c, model, call, x);
    x = add(b, call, "Reshape_in", OP_RESHAPE, dtype,
            INPUTS(x, graph_vector(b->c, KG_SHAPE(0, 0, -1, b->p->head_dim))));
    x = add(b, call, "Transpose_in", OP_TRANSPOSE, dtype, INPUTS(x));
    if (dtype != KG_F32) {
        x = add(b, call, "Cast_in", OP_CAST, KG_F32, INPUTS(x));
    }
    x = add(b, call, "Rotary", OP_ROTARY, KG_F32,
            INPUTS(x, model->ids, model->angles[COSINE], model->angles[SINE]));
    if (dtype != KG_F32) {
        x = add(b, call, "Cast_out", OP_CAST, dtype, INPUTS(x));
    }
    x = add(b, call, "Transpose_out", OP_TRANSPOSE, dtype, INPUTS(x));
    return add(b, call, "Reshape_out", OP_RESHAPE, dtype,
               INPUTS(x, graph_vector(b->c, KG_SHAPE(0, 0, -1))));
}

void rope_model_build(kg_case *c, const position_ids_state *p, row_numbering *number_rows,
                      rope_model *model) {
    builder b = {c, p, model};
    model->positions = graph_given(c, KG_I64, p->positions->shape, p->positions->data, NULL);
    for (int table = 0; table < TABLES; table++) {
        b.tables[table] =
            graph_given(c, KG_F32, KG_SHAPE(p->max_pos, p->half), NULL, p->tables[table]);
    }
    for (int axis = 1; axis < AXES; axis++) {
        b.masks[axis] = graph_given(c, KG_U8, KG_SHAPE(p->half), NULL, p->axis_masks[axis]);
    }
    for (int layer = 0; layer < p->layers; layer++) {
        for (int projection = 0; projection < PROJECTIONS; projection++) {
            char call[NAME_BYTES / 2];
            snprintf(call, sizeof call, "layer%d/%c", layer, projection == QUERY ? 'q' : 'k');
            kg_shape shape = KG_SHAPE(p->batch, p->seq, p->heads[projection] * p->head_dim);
            graph_value *x = graph_given(c, p->dtype, shape, NULL, p->inputs[projection][layer]);
            model->rotated[projection][layer] = rotate(&b, call, x, number_rows);
            graph_mark_output(model->rotated[projection][layer]);
        }
    }
    graph_mark_output(model->angles[COSINE]);
    graph_mark_output(model->angles[SINE]);
    graph_mark_output(model->ids);
}

static void give_outputs(kg_case *c, const position_ids_state *p, const rope_model *model) {
    for (int projection = 0; projection < PROJECTIONS; projection++) {
        void *layers[MOST_LAYERS] = {0};
        for (int layer = 0; layer < p->layers; layer++) {
            layers[layer] = model->rotated[projection][layer]->device;
        }
        position_ids_output(c, p, projection, layers);
    }
    kg_shape shape = KG_SHAPE(p->batch, p->seq, p->half);
    kg_output(c, "cos", (kg_view){model->angles[COSINE]->device, KG_F32, shape});
    kg_output(c, "sin", (kg_view){model->angles[SINE]->device, KG_F32, shape});
    kg_output(c, "ids", (kg_view){model->ids->device, KG_I64, model->ids->shape});
}

void rope_model_run(kg_case *c, const position_ids_state *p, rope_model *model) {
    graph_run(c, &model->nodes);
    if (kg_checking(c) && kg_ok(c)) {
        give_outputs(c, p, model);
    }
    graph_release(c, &model->nodes);
}
