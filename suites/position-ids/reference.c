/* The rotation in float64, from the same tables. */
#include "position_ids_suite.h"

static double angle_value(const position_ids_state *p, int table, int64_t token, int64_t column) {
    int64_t axis = 0;
    if (column % 3 == 1 && column < 3 * p->sections[1]) {
        axis = 1;
    } else if (column % 3 == 2 && column < 3 * p->sections[2]) {
        axis = 2;
    }
    int64_t position = ((const int64_t *)p->positions->data)[axis * p->batch * p->seq + token];
    return kg_tensor_get(p->host_tables[table], position * p->half + column);
}

static void rotate(kg_case *c, const position_ids_state *p, int projection) {
    const kg_tensor *x = p->host_inputs[projection];
    double *y = kg_expected(c, x->name, x->shape);
    for (int64_t head = 0; y && head * p->head_dim < x->count; head++) {
        int64_t first = head * p->head_dim;
        int64_t token = head / p->heads[projection] % (p->batch * p->seq);
        for (int64_t j = 0; j < p->half; j++) {
            double cosine = angle_value(p, COSINE, token, j);
            double sine = angle_value(p, SINE, token, j);
            double low = kg_tensor_get(x, first + j);
            double high = kg_tensor_get(x, first + j + p->half);
            y[first + j] = low * cosine - high * sine;
            y[first + j + p->half] = high * cosine + low * sine;
        }
        for (int64_t j = 2 * p->half; j < p->head_dim; j++) {
            y[first + j] = kg_tensor_get(x, first + j);
        }
    }
}

void position_ids_reference(kg_case *c, void *state) {
    const position_ids_state *p = state;
    rotate(c, p, QUERY);
    rotate(c, p, KEY);
    double *cosines = kg_expected(c, "cos", KG_SHAPE(p->batch, p->seq, p->half));
    double *sines = kg_expected(c, "sin", KG_SHAPE(p->batch, p->seq, p->half));
    double *ids = kg_expected(c, "ids", KG_SHAPE(p->batch, p->seq));
    for (int64_t token = 0; ids && token < p->batch * p->seq; token++) {
        ids[token] = (double)token;
        for (int64_t j = 0; j < p->half; j++) {
            cosines[token * p->half + j] = angle_value(p, COSINE, token, j);
            sines[token * p->half + j] = angle_value(p, SINE, token, j);
        }
    }
}
