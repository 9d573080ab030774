#ifndef KGATE_SUITES_POS_EMBED_H
#define KGATE_SUITES_POS_EMBED_H

#include "broadcast.h"
#include "pos_embed.h"
#include "rows.h"

typedef struct {
    int64_t frames, height, width; /* in patches */
} image_size;

typedef struct {
    image_size size;
    int64_t first_row; /* in the output */
} sized_image;

/* The case owns everything here. */
typedef struct {
    int64_t grid_side, hidden, merge;
    int64_t image_count, frame_count, out_rows;
    int64_t most_patches; /* in one frame */
    image_size *images;
    const kg_tensor *host_table;
    const kg_bf16 *table;

    /* Room for one iteration's work on the host. */
    byte_span *parts; /* each image's rows, until they are joined */
    sized_image *by_size;
    void *plan; /* pinned: the fused kernel's shapes and frame rows */
} pos_embed_state;

void pos_embed_baseline(kg_case *c, void *state);
void pos_embed_optimized(kg_case *c, void *state);
void pos_embed_prepare_fused(kg_case *c, void *state);
void pos_embed_run_fused(kg_case *c, void *state);
void pos_embed_reference(kg_case *c, void *state);

/* Steps that the variants share. The scratch owns what each returns. */

/* The table lines on either side of each patch, and how far it lies toward `high`. */
typedef struct {
    operand low, high, fraction;
} axis_lines;

/* Ten launches. `y` holds columns and `x` rows, so that they broadcast over the image. */
void pos_embed_find_lines(scratch *s, const pos_embed_state *p, image_size image, axis_lines *y,
                          axis_lines *x);
/* Three launches: round the weights, gather the table's rows and scale them. [4, patches, hidden]
 */
kg_bf16 *pos_embed_weighted_corners(scratch *s, const pos_embed_state *p, operand table_rows,
                                    operand weights);
kg_grid pos_embed_row_grid(const pos_embed_state *p, int64_t rows);
tile_layout pos_embed_tiles(const pos_embed_state *p, image_size image);
/* Whether tile order differs from row-major order. */
bool pos_embed_needs_tiling(const pos_embed_state *p, image_size image);
void pos_embed_copy_to_tiles(kg_case *c, const pos_embed_state *p, image_size image, kg_bf16 *out,
                             const kg_bf16 *in, int64_t rows);

/* Returns one image's rows. The caller frees them with kg_free. */
typedef byte_span image_embedder(kg_case *c, const pos_embed_state *p, image_size image);

/* Embeds the images one at a time, joins them and gives the output. */
void pos_embed_each_image(kg_case *c, pos_embed_state *p, image_embedder *embed);
/* Gives the output and frees it. */
void pos_embed_finish(kg_case *c, const pos_embed_state *p, kg_bf16 *out);

#endif
