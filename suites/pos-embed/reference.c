/* Bilinear samples of the table in float64, with the corners of the two grids aligned. */
#include <math.h>

#include "pos_embed_suite.h"

typedef struct {
    int64_t lines[2];
    double weights[2];
} neighbours;

static neighbours neighbours_of(int64_t index, int64_t patches, int64_t grid_side) {
    double at = patches > 1 ? (double)(index * (grid_side - 1)) / (double)(patches - 1) : 0;
    int64_t low = (int64_t)at;
    double fraction = at - floor(at);
    return (neighbours){{low, low + 1 < grid_side ? low + 1 : low}, {1 - fraction, fraction}};
}

static void sample(const pos_embed_state *p, neighbours y, neighbours x, double *out) {
    for (int corner = 0; corner < CORNERS; corner++) {
        int64_t row = y.lines[corner / 2] * p->grid_side + x.lines[corner % 2];
        double weight = y.weights[corner / 2] * x.weights[corner % 2];
        const kg_bf16 *values = (const kg_bf16 *)p->host_table->data + row * p->hidden;
        for (int64_t d = 0; d < p->hidden; d++) {
            out[d] += weight * kg_bf16_to_float(values[d]);
        }
    }
}

static void sample_frame(const pos_embed_state *p, image_size image, double *out) {
    int64_t m = p->merge;
    for (int64_t i = 0; i < image.height; i++) {
        for (int64_t j = 0; j < image.width; j++) {
            int64_t row = (i / m * (image.width / m) + j / m) * m * m + i % m * m + j % m;
            sample(p, neighbours_of(i, image.height, p->grid_side),
                   neighbours_of(j, image.width, p->grid_side), out + row * p->hidden);
        }
    }
}

void pos_embed_reference(kg_case *c, void *state) {
    const pos_embed_state *p = state;
    double *out = kg_expected(c, "embed", KG_SHAPE(p->out_rows, p->hidden));
    for (int64_t i = 0; out && i < p->image_count; i++) {
        image_size image = p->images[i];
        for (int64_t frame = 0; frame < image.frames; frame++) {
            sample_frame(p, image, out);
            out += image.height * image.width * p->hidden;
        }
    }
}
