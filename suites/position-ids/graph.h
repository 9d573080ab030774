/* A small dataflow graph, built and run the way ONNX Runtime does it.
 *
 * Adding a node under a name that exists yields the existing node, whatever the op and inputs. A
 * node whose output is INT64 runs on the host, and any other on the device. A host value that
 * device nodes read is uploaded once a run. Shapes are worked out as the graph runs. */
#ifndef KGATE_SUITES_POSITION_IDS_GRAPH_H
#define KGATE_SUITES_POSITION_IDS_GRAPH_H

#include "kgate.h"

typedef enum {
    OP_GIVEN, /* an input, a weight or a constant: not a node */
    OP_SHAPE,
    OP_GATHER, /* data, indices; along axis 0 */
    OP_SLICE,  /* vector, start, end */
    OP_SQUEEZE,
    OP_RESHAPE, /* data, shape; 0 keeps an extent and -1 takes the rest */
    OP_MUL,
    OP_RANGE, /* start, limit, step */
    OP_CONCAT,
    OP_WHERE,     /* mask over the last axis, chosen, other */
    OP_TRANSPOSE, /* swaps the middle two of four axes */
    OP_CAST,
    OP_ROTARY, /* x, ids, cosines, sines */
} graph_op;

enum { MOST_INPUTS = 4, NAME_BYTES = 48 };

typedef struct graph_value graph_value;

/* A node and its one output. */
struct graph_value {
    char name[NAME_BYTES];
    graph_op op;
    kg_dtype dtype;
    graph_value *inputs[MOST_INPUTS];
    int readers; /* nodes that read it, plus one if it is an output of the graph */
    graph_value *next;

    /* While the graph runs */
    kg_shape shape;
    int64_t *host;
    void *device;
    graph_value *viewed; /* for a view: the value whose device memory it shares */
    int holders;         /* readers still to come, and live views of it */
};

/* The case owns its values. A zeroed graph is empty. */
typedef struct {
    graph_value *first, *last;
} graph;

/* These give NULL once the case has failed, and accept NULL for any value. */

graph_value *graph_given(kg_case *c, kg_dtype dtype, kg_shape shape, int64_t *host, void *device);
/* An INT64 vector with these extents as its values. */
graph_value *graph_vector(kg_case *c, kg_shape values);
graph_value *graph_scalar(kg_case *c, int64_t value);
/* The node's name is SCOPE/NAME. */
graph_value *graph_add(kg_case *c, graph *g, const char *scope, const char *name, graph_op op,
                       kg_dtype dtype, graph_value *const inputs[MOST_INPUTS]);
#define INPUTS(...) ((graph_value *const[MOST_INPUTS]){__VA_ARGS__})
/* Keeps a value after the run, until graph_release(). */
void graph_mark_output(graph_value *value);

void graph_run(kg_case *c, graph *g);
void graph_release(kg_case *c, graph *g);

/* For the executor: each works out the node's shape, then allocates and fills its output. */
void run_host_op(kg_case *c, graph_value *node);
void run_device_op(kg_case *c, graph_value *node);
kg_shape reshaped(kg_shape from, const graph_value *wanted);
kg_shape gathered(kg_shape data, kg_shape indices);
int64_t element_count(kg_shape shape);

#endif
