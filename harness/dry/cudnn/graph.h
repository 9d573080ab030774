/* A descriptor of cuDNN's graph interface. It keeps no other descriptor, only what it needs of
 * each, so they can be destroyed in any order. */
#ifndef KGATE_DRY_CUDNN_GRAPH_H
#define KGATE_DRY_CUDNN_GRAPH_H

#include "dry/cudnn/dnn.h"

enum { MOST_OPERANDS = 3 };

typedef struct {
    dnn_tensor shape;
    bool is_virtual; /* it passes between two operations, and is never stored */
} graph_tensor;

typedef struct {
    int type;
    graph_tensor operands[MOST_OPERANDS]; /* of an operation; a tensor keeps itself as the first */
    dnn_work work; /* passed on from operations to their graph, its engine, and so to the plan */
} graph_descriptor;

/* Keeps `given` if `attribute` names an operand that decides an operation's work. */
void graph_note_operand(graph_descriptor *operation, int attribute, const graph_descriptor *given);
/* Sets an operation's work, and leaves any other descriptor as it is. Gives a status. */
int graph_weigh(graph_descriptor *operation);

#endif
