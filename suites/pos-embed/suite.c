#include <inttypes.h>

#include "../common/checks.h"
#include "pos_embed_suite.h"

enum {
    LONGEST_AXIS = 32768,
    MOST_IMAGES = 65536,
    MOST_SHAPES = 256,
    MOST_ROWS = 1 << 26,
};

static const kg_param params[] = {
    {"images", KG_PARAM_INTEGER, "3", "5", 1, MOST_IMAGES, "images in the request"},
    {"shapes", KG_PARAM_LIST, "1,8,6,1,8,6,2,4,10", "1,64,48", 1, LONGEST_AXIS,
     "frames, height and width in patches, for one or more shapes that the images take in turn"},
    {"grid_side", KG_PARAM_INTEGER, "8", "48", 1, 1024, "points along each side of the table"},
    {"hidden", KG_PARAM_INTEGER, "32", "1152", 1, 65536, "values at each point"},
    {"merge", KG_PARAM_INTEGER, "2", "2", 1, LONGEST_AXIS, "side of the tiles that order patches"},
    {0},
};

static void read_given_images(kg_case *c, pos_embed_state *p, const kg_tensor *given) {
    p->image_count = given->count / 3;
    if (given->shape.rank != 2 || given->shape.dims[1] != 3 || p->image_count < 1 ||
        p->image_count > MOST_IMAGES) {
        kg_reject(c, "grid_thw must have the shape [images, 3], with 1 to %d images", MOST_IMAGES);
        return;
    }
    p->images = kg_host_alloc(c, p->image_count, sizeof *p->images);
    for (int64_t i = 0; i < p->image_count && kg_ok(c); i++) {
        p->images[i].frames = given_integer(c, given, 3 * i, 1, LONGEST_AXIS);
        p->images[i].height = given_integer(c, given, 3 * i + 1, 1, LONGEST_AXIS);
        p->images[i].width = given_integer(c, given, 3 * i + 2, 1, LONGEST_AXIS);
    }
}

static void read_image_params(kg_case *c, pos_embed_state *p) {
    int64_t sizes[3 * MOST_SHAPES];
    int count = kg_param_list(c, "shapes", sizes, 3 * MOST_SHAPES);
    if (count == 0 || count % 3 != 0) {
        kg_reject(c, "shapes takes frames, height and width for each shape, such as 1,64,48");
        return;
    }
    p->image_count = kg_param_integer(c, "images");
    p->images = kg_host_alloc(c, p->image_count, sizeof *p->images);
    for (int64_t i = 0; i < p->image_count && kg_ok(c); i++) {
        const int64_t *size = &sizes[3 * i % count];
        p->images[i] = (image_size){size[0], size[1], size[2]};
    }
}

static void check_sizes(kg_case *c, pos_embed_state *p) {
    for (int64_t i = 0; i < p->image_count; i++) {
        image_size image = p->images[i];
        if (image.height % p->merge != 0 || image.width % p->merge != 0) {
            kg_reject(c,
                      "an image of %" PRId64 " by %" PRId64 " patches does not divide into tiles "
                      "of merge=%" PRId64,
                      image.height, image.width, p->merge);
            return;
        }
        int64_t patches = image.height * image.width;
        p->most_patches = patches > p->most_patches ? patches : p->most_patches;
        p->frame_count += image.frames;
        p->out_rows += image.frames * patches;
    }
    int64_t table_values = p->grid_side * p->grid_side * p->hidden;
    if (table_values > MOST_VALUES) {
        kg_reject(c, "a table of %" PRId64 " values is too large; lower grid_side or hidden",
                  table_values);
    } else if (p->out_rows > MOST_ROWS || p->out_rows * p->hidden > MOST_VALUES) {
        kg_reject(c,
                  "%" PRId64 " patches of %" PRId64 " values are too many; use fewer images or "
                  "smaller shapes",
                  p->out_rows, p->hidden);
    } else {
        /* The checker's copies are on the host, whose memory is also the CPU device's. */
        int64_t bytes = 4 * table_values + (20 * p->out_rows + 20 * p->most_patches) * p->hidden +
                        200 * p->most_patches;
        skip_unless_memory(c, (double)bytes, "--set images=1 or smaller shapes");
    }
}

/* Marks the table lines that carry weight for an axis of this many patches. */
static void mark_lines(bool *used, int64_t patches, int64_t grid_side) {
    memset(used, 0, (size_t)grid_side * sizeof *used);
    used[0] = true;
    for (int64_t i = 1; i < patches; i++) {
        int64_t scaled = i * (grid_side - 1), gaps = patches - 1;
        used[scaled / gaps] = used[(scaled + gaps - 1) / gaps] = true;
    }
}

static int64_t count_table_rows_read(kg_case *c, const pos_embed_state *p) {
    int64_t side = p->grid_side, count = 0;
    bool *down = kg_host_alloc(c, side, sizeof *down);
    bool *across = kg_host_alloc(c, side, sizeof *across);
    bool *read = kg_host_alloc(c, side * side, sizeof *read);
    for (int64_t i = 0; i < p->image_count && count < side * side && kg_ok(c); i++) {
        mark_lines(down, p->images[i].height, side);
        mark_lines(across, p->images[i].width, side);
        for (int64_t y = 0; y < side; y++) {
            for (int64_t x = 0; down[y] && x < side; x++) {
                count += across[x] && !read[y * side + x];
                read[y * side + x] |= across[x];
            }
        }
    }
    return count;
}

static void *setup(kg_case *c) {
    pos_embed_state *p = kg_host_alloc(c, 1, sizeof *p);
    if (!p) {
        return NULL;
    }
    p->grid_side = kg_param_integer(c, "grid_side");
    p->hidden = kg_param_integer(c, "hidden");
    p->merge = kg_param_integer(c, "merge");
    const kg_tensor *given = kg_given_input(c, "grid_thw");
    if (given) {
        read_given_images(c, p, given);
    } else {
        read_image_params(c, p);
    }
    if (kg_ok(c)) {
        check_sizes(c, p);
    }
    if (!kg_ok(c)) {
        return NULL;
    }
    p->host_table = kg_input(c, "table", KG_BF16, KG_SHAPE(p->grid_side * p->grid_side, p->hidden),
                             KG_NORMAL(0, 1, KG_BF16));
    p->table = kg_to_device(c, p->host_table);
    p->parts = kg_host_alloc(c, p->image_count, sizeof *p->parts);
    double values = (double)((count_table_rows_read(c, p) + p->out_rows) * p->hidden);
    kg_declare_work(c, values * sizeof(kg_bf16), 0);
    return p;
}

static kg_tolerance tolerance(const void *state, const char *variant, const char *output) {
    (void)output;
    const pos_embed_state *p = state;
    /* Frames repeat their values, and repeats average nothing out. */
    int64_t distinct = p->most_patches * p->hidden;
    bool rounds_once = strcmp(variant, "fused") == 0;
    return (kg_tolerance){.rel_l2 = rounds_once ? bf16_gate(2.5e-3, 1, distinct)
                                                : bf16_gate(5e-3, 3, distinct)};
}

static const kg_variant variants[] = {
    {"baseline", "31 small launches an image", pos_embed_baseline},
    {"optimized", "the four corners share their launches: 25 an image", pos_embed_optimized},
    {"fused", "one launch for all images, each shape blended once", pos_embed_run_fused,
     pos_embed_prepare_fused},
    {0},
};

const kg_suite pos_embed_suite = {
    .interface_version = KG_INTERFACE_VERSION,
    .name = "pos-embed",
    .summary = "resampling Qwen3-VL's position table with fewer kernels",
    .params = params,
    .variants = variants,
    .setup = setup,
    .reference = pos_embed_reference,
    .tolerance = tolerance,
    .published =
        {
            .source = "https://github.com/vllm-project/vllm/pull/26647",
            .hardware = "NVIDIA H100",
            .result = "1.33 ms to 1.13 ms for five 64x48 images, Python dispatch included",
            .speedup = 1.33 / 1.13,
        },
};
