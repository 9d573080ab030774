/* The operators on INT64, which run on the host. */
#include <stdlib.h>

#include "graph.h"

static kg_shape result_shape(const graph_value *node) {
    graph_value *const *in = node->inputs;
    kg_shape shape = in[0]->shape;
    switch (node->op) {
    case OP_SHAPE:
        return KG_SHAPE(shape.rank);
    case OP_GATHER:
        return gathered(shape, in[1]->shape);
    case OP_SLICE:
        return KG_SHAPE(*in[2]->host - *in[1]->host);
    case OP_SQUEEZE:
        return gathered(shape, (kg_shape){0});
    case OP_RESHAPE:
        return reshaped(shape, in[1]);
    case OP_RANGE:
        return KG_SHAPE((*in[1]->host - *in[0]->host + *in[2]->host - 1) / *in[2]->host);
    case OP_CONCAT:
        return KG_SHAPE(element_count(shape) + element_count(in[1]->shape));
    default:
        return shape;
    }
}

static void copy_values(int64_t *to, const int64_t *from, int64_t count) {
    memcpy(to, from, (size_t)count * sizeof *to);
}

static void compute(graph_value *node, int64_t count) {
    graph_value *const *in = node->inputs;
    int64_t *out = node->host;
    switch (node->op) {
    case OP_SHAPE:
        copy_values(out, in[0]->shape.dims, count);
        break;
    case OP_GATHER: {
        int64_t row = element_count(in[0]->shape) / in[0]->shape.dims[0];
        for (int64_t i = 0; i * row < count; i++) {
            copy_values(out + i * row, in[0]->host + in[1]->host[i] * row, row);
        }
        break;
    }
    case OP_SLICE:
        copy_values(out, in[0]->host + *in[1]->host, count);
        break;
    case OP_MUL:
        for (int64_t i = 0; i < count; i++) {
            out[i] = in[0]->host[i] * in[1]->host[i];
        }
        break;
    case OP_RANGE:
        for (int64_t i = 0; i < count; i++) {
            out[i] = *in[0]->host + i * *in[2]->host;
        }
        break;
    case OP_CONCAT: {
        int64_t head = element_count(in[0]->shape);
        copy_values(out, in[0]->host, head);
        copy_values(out + head, in[1]->host, count - head);
        break;
    }
    default:
        copy_values(out, in[0]->host, count);
    }
}

void run_host_op(kg_case *c, graph_value *node) {
    node->shape = result_shape(node);
    int64_t count = element_count(node->shape);
    node->host = malloc((size_t)count * sizeof *node->host);
    if (!node->host) {
        kg_skip(c, "the host is out of memory; try a smaller --set seq");
        return;
    }
    compute(node, count);
}
