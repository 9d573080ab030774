/* One launch for the whole list. Frames of the same height and width hold the same values, so each
 * such shape is blended once and stored to all of them. */
#include <stdlib.h>

#include "grids.h"
#include "pos_embed_suite.h"

/* Shares the cost of locating a patch among a few packs, and still fills a GPU with one image. */
enum { PACKS_PER_THREAD = 3 };

static size_t plan_bytes(int64_t shapes, int64_t frames) {
    return (size_t)shapes * sizeof(frame_shape) + (size_t)frames * sizeof(uint32_t);
}

void pos_embed_prepare_fused(kg_case *c, void *state) {
    pos_embed_state *p = state;
    p->by_size = kg_host_alloc(c, p->image_count, sizeof *p->by_size);
    p->plan = kg_pinned_alloc(c, (int64_t)plan_bytes(p->image_count, p->frame_count), 1);
}

static int compare_sizes(const void *left, const void *right) {
    image_size a = ((const sized_image *)left)->size, b = ((const sized_image *)right)->size;
    return (int)(a.height != b.height ? a.height - b.height : a.width - b.width);
}

static void sort_by_size(pos_embed_state *p) {
    int64_t row = 0;
    for (int64_t i = 0; i < p->image_count; i++) {
        image_size size = p->images[i];
        p->by_size[i] = (sized_image){size, row};
        row += size.frames * size.height * size.width;
    }
    qsort(p->by_size, (size_t)p->image_count, sizeof *p->by_size, compare_sizes);
}

static axis_scale scale_of(int64_t patches) {
    int64_t gaps = patches > 1 ? patches - 1 : 1;
    return (axis_scale){divisor_of(gaps), 1 / (float)gaps};
}

/* Writes every frame's first row and then the shapes, and counts the shapes and their patches. */
static void write_plan(pos_embed_state *p, pos_embed_fused_args *args) {
    uint32_t *frame_rows = p->plan;
    frame_shape *shapes = (frame_shape *)(frame_rows + p->frame_count);
    uint32_t frames = 0;
    sort_by_size(p);
    for (int64_t i = 0; i < p->image_count; i++) {
        const sized_image *image = &p->by_size[i];
        int64_t patches = image->size.height * image->size.width;
        if (i == 0 || compare_sizes(image - 1, image) != 0) {
            shapes[args->shape_count++] = (frame_shape){
                .first_patch = args->patches,
                .first_frame = frames,
                .tiles = pos_embed_tiles(p, image->size),
                .down = scale_of(image->size.height),
                .across = scale_of(image->size.width),
            };
            args->patches += (uint32_t)patches;
        }
        shapes[args->shape_count - 1].frames += (uint32_t)image->size.frames;
        for (int64_t frame = 0; frame < image->size.frames; frame++) {
            frame_rows[frames++] = (uint32_t)(image->first_row + frame * patches);
        }
    }
}

void pos_embed_run_fused(kg_case *c, void *state) {
    pos_embed_state *p = state;
    pos_embed_fused_args args = {
        .table = p->table, .grid_side = (uint32_t)p->grid_side, .hidden = (uint32_t)p->hidden};
    write_plan(p, &args);
    size_t bytes = plan_bytes(args.shape_count, p->frame_count);
    uint32_t *plan = kg_alloc(c, (int64_t)bytes, 1);
    args.out = kg_alloc(c, p->out_rows * p->hidden, sizeof *args.out);
    if (!kg_ok(c)) {
        return;
    }
    kg_upload(c, plan, p->plan, bytes);
    args.frame_rows = plan;
    args.shapes = (const frame_shape *)(plan + p->frame_count);
    if (p->hidden % PACK_SIZE == 0) {
        int64_t threads = divide_up(p->hidden / PACK_SIZE, PACKS_PER_THREAD);
        pos_embed_fused(c, grid_for_matrix(args.patches, threads), args);
    } else {
        int64_t threads = divide_up(p->hidden, PACKS_PER_THREAD);
        pos_embed_fused_unaligned(c, grid_for_matrix(args.patches, threads), args);
    }
    kg_free(c, plan);
    pos_embed_finish(c, p, args.out);
}
