/* Building a graph, and running it: placement, inserted copies and lifetimes. */
#include "graph.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const op_names[] = {
    [OP_SHAPE] = "Shape",     [OP_GATHER] = "Gather",   [OP_SLICE] = "Slice",
    [OP_SQUEEZE] = "Squeeze", [OP_RESHAPE] = "Reshape", [OP_MUL] = "Mul",
    [OP_RANGE] = "Range",     [OP_CONCAT] = "Concat",   [OP_WHERE] = "Where",
    [OP_CAST] = "Cast",       [OP_ROTARY] = "Rotary",   [OP_TRANSPOSE] = "Transpose",
};

int64_t element_count(kg_shape shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        count *= shape.dims[axis];
    }
    return count;
}

kg_shape reshaped(kg_shape from, const graph_value *wanted) {
    kg_shape shape = {(int)element_count(wanted->shape), {0}};
    int open_axis = -1;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t extent = wanted->host[axis];
        open_axis = extent < 0 ? axis : open_axis;
        shape.dims[axis] = extent == 0 ? from.dims[axis] : llabs(extent);
    }
    if (open_axis >= 0) {
        shape.dims[open_axis] = element_count(from) / element_count(shape);
    }
    return shape;
}

kg_shape gathered(kg_shape data, kg_shape indices) {
    for (int axis = 1; axis < data.rank; axis++) {
        indices.dims[indices.rank++] = data.dims[axis];
    }
    return indices;
}

graph_value *graph_given(kg_case *c, kg_dtype dtype, kg_shape shape, int64_t *host, void *device) {
    graph_value *value = kg_host_alloc(c, 1, sizeof *value);
    if (value) {
        *value = (graph_value){.dtype = dtype, .shape = shape, .host = host, .device = device};
    }
    return value;
}

static graph_value *constant(kg_case *c, kg_shape shape, const int64_t *values) {
    int64_t *copy = kg_host_alloc(c, element_count(shape), sizeof *copy);
    if (copy) {
        memcpy(copy, values, (size_t)element_count(shape) * sizeof *copy);
    }
    return graph_given(c, KG_I64, shape, copy, NULL);
}

graph_value *graph_vector(kg_case *c, kg_shape values) {
    return constant(c, KG_SHAPE(values.rank), values.dims);
}

graph_value *graph_scalar(kg_case *c, int64_t value) {
    return constant(c, (kg_shape){0}, &value);
}

graph_value *graph_add(kg_case *c, graph *g, const char *scope, const char *name, graph_op op,
                       kg_dtype dtype, graph_value *const inputs[MOST_INPUTS]) {
    char whole_name[NAME_BYTES];
    snprintf(whole_name, sizeof whole_name, "%s/%s", scope, name);
    for (graph_value *known = g->first; known; known = known->next) {
        if (strcmp(known->name, whole_name) == 0) {
            return known;
        }
    }
    graph_value *node = kg_host_alloc(c, 1, sizeof *node);
    if (!node) {
        return NULL;
    }
    memcpy(node->name, whole_name, sizeof whole_name);
    node->op = op;
    node->dtype = dtype;
    for (int i = 0; i < MOST_INPUTS && inputs[i]; i++) {
        node->inputs[i] = inputs[i];
        inputs[i]->readers++;
    }
    *(g->last ? &g->last->next : &g->first) = node;
    g->last = node;
    return node;
}

void graph_mark_output(graph_value *value) {
    if (value) {
        value->readers++;
    }
}

static void let_go(kg_case *c, graph_value *value) {
    while (value && value->op != OP_GIVEN && --value->holders == 0) {
        if (!value->viewed) {
            kg_free(c, value->device);
        }
        free(value->host);
        value->host = NULL;
        value->device = NULL;
        value = value->viewed;
    }
}

/* A Reshape reads its target shape on the host, wherever it runs. */
static void upload_operands(kg_case *c, const graph_value *node) {
    int operands = node->op == OP_RESHAPE ? 1 : MOST_INPUTS;
    for (int i = 0; i < operands && node->inputs[i]; i++) {
        graph_value *input = node->inputs[i];
        if (!input->device) {
            int64_t count = element_count(input->shape);
            input->device = kg_alloc(c, count, sizeof *input->host);
            kg_upload(c, input->device, input->host, (size_t)count * sizeof *input->host);
        }
    }
}

void graph_run(kg_case *c, graph *g) {
    for (graph_value *node = g->first; node && kg_ok(c); node = node->next) {
        bool on_host = node->dtype == KG_I64;
        node->holders = node->readers;
        if (!on_host) {
            upload_operands(c, node);
        }
        kg_node_begin(c, op_names[node->op], on_host);
        (on_host ? run_host_op : run_device_op)(c, node);
        kg_node_end(c);
        for (int i = 0; i < MOST_INPUTS; i++) {
            let_go(c, node->inputs[i]);
        }
    }
}

void graph_release(kg_case *c, graph *g) {
    for (graph_value *node = g->first; node; node = node->next) {
        if (node->holders > 0) {
            node->holders = 1;
            let_go(c, node);
        }
    }
}
