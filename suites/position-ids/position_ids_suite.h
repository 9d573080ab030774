#ifndef KGATE_SUITES_POSITION_IDS_SUITE_H
#define KGATE_SUITES_POSITION_IDS_SUITE_H

#include "graph.h"

enum { MOST_LAYERS = 64, AXES = 3 };
enum { QUERY, KEY, PROJECTIONS };
enum { COSINE, SINE, TABLES };

typedef struct {
    graph nodes;
    graph_value *positions;
    graph_value *rotated[PROJECTIONS][MOST_LAYERS];
    graph_value *angles[TABLES];
    graph_value *ids; /* the last that was asked for */
} rope_model;

typedef struct {
    kg_dtype dtype;
    int64_t layers, batch, seq, head_dim, half, max_pos;
    int64_t heads[PROJECTIONS];
    int64_t sections[AXES];
    kg_tensor *positions;
    kg_tensor *host_inputs[PROJECTIONS], *host_tables[TABLES];
    void *inputs[PROJECTIONS][MOST_LAYERS];
    void *tables[TABLES];
    void *axis_masks[AXES]; /* for height and width: which columns follow that axis */
    rope_model baseline, optimized;
} position_ids_state;

/* Adds the nodes that number the rows of one rotation call, and returns [batch, seq] row numbers.
 */
typedef graph_value *row_numbering(kg_case *c, rope_model *model, const char *call, graph_value *x);

void rope_model_build(kg_case *c, const position_ids_state *p, row_numbering *number_rows,
                      rope_model *model);
void rope_model_run(kg_case *c, const position_ids_state *p, rope_model *model);

kg_shape position_ids_layers_shape(const position_ids_state *p, int projection);
/* Gives every layer's q or k as one output. */
void position_ids_output(kg_case *c, const position_ids_state *p, int projection,
                         void *const *layers);
/* Fills [max_pos, half] cosines and sines. */
void position_ids_build_tables(double theta, kg_tensor *cosines, kg_tensor *sines);

void position_ids_prepare_baseline(kg_case *c, void *state);
void position_ids_baseline(kg_case *c, void *state);
void position_ids_prepare_optimized(kg_case *c, void *state);
void position_ids_optimized(kg_case *c, void *state);
void position_ids_run_fused(kg_case *c, void *state);
void position_ids_reference(kg_case *c, void *state);

#endif
