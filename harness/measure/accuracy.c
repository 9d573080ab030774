#include "measure/accuracy.h"

#include <math.h>

enum { CHUNK = 1024, WINDOW = 11 };
#define WINDOW_SIGMA 1.5
#define HIGHEST_PSNR_DB 200.0

static int64_t read_chunk(const kg_tensor *tensor, int64_t first, double values[CHUNK]) {
    int64_t count = tensor->count - first < CHUNK ? tensor->count - first : CHUNK;
    tensor_read(tensor, first, count, values);
    return count;
}

static double sum_of_squares(const kg_tensor *tensor) {
    double values[CHUNK];
    double sum = 0;
    for (int64_t first = 0; first < tensor->count; first += CHUNK) {
        int64_t count = read_chunk(tensor, first, values);
        for (int64_t i = 0; i < count; i++) {
            sum += isinf(values[i]) ? 0 : values[i] * values[i];
        }
    }
    return sum;
}

tensor_distance accuracy_distance(const kg_tensor *actual, const kg_tensor *expected) {
    tensor_distance distance = {0};
    if (expected->count == 0) {
        return distance;
    }
    double energy = sum_of_squares(expected);
    double rms = sqrt(energy / (double)expected->count);
    double error_energy = 0;
    double got[CHUNK];
    double wanted[CHUNK];
    for (int64_t first = 0; first < expected->count; first += CHUNK) {
        int64_t count = read_chunk(actual, first, got);
        tensor_read(expected, first, count, wanted);
        for (int64_t i = 0; i < count; i++) {
            if (got[i] == wanted[i]) {
                continue;
            }
            double error = fabs(got[i] - wanted[i]);
            double scale = fabs(wanted[i]) > rms ? fabs(wanted[i]) : rms;
            error_energy += error * error;
            if (isnan(error) || isinf(scale)) {
                return (tensor_distance){NAN, NAN, first + i, NAN};
            }
            if (!(error <= distance.worst_error * scale)) {
                distance.worst_error = error / scale;
                distance.worst_index = first + i;
            }
        }
    }
    distance.rel_l2 = error_energy == 0 ? 0 : sqrt(error_energy / energy);
    distance.mean_square_error = error_energy / (double)expected->count;
    return distance;
}

double accuracy_psnr_db(double mean_square_error, double range) {
    double psnr_db = 10 * log10(range * range / mean_square_error);
    return psnr_db > HIGHEST_PSNR_DB ? HIGHEST_PSNR_DB : psnr_db;
}

/* Weighted means of x, y, x², y² and xy. */
typedef struct {
    double x, y, xx, yy, xy;
} moments;

typedef struct {
    const kg_tensor *actual, *expected;
    double range;
    int64_t height, width;
    double weights[WINDOW];
    double *x, *y; /* one row of each image */
    moments *rows; /* the last WINDOW rows, already filtered across */
} ssim_work;

static void filter_row(const ssim_work *work, int64_t first, moments *filtered) {
    tensor_read(work->actual, first, work->width, work->x);
    tensor_read(work->expected, first, work->width, work->y);
    for (int64_t column = 0; column + WINDOW <= work->width; column++) {
        moments sum = {0};
        for (int tap = 0; tap < WINDOW; tap++) {
            double x = work->x[column + tap] / work->range + 0.5;
            double y = work->y[column + tap] / work->range + 0.5;
            double w = work->weights[tap];
            sum = (moments){sum.x + w * x, sum.y + w * y, sum.xx + w * x * x, sum.yy + w * y * y,
                            sum.xy + w * x * y};
        }
        filtered[column] = sum;
    }
}

static double window_ssim(const ssim_work *work, int64_t top, int64_t column) {
    const double c1 = 1e-4;
    const double c2 = 9e-4;
    moments m = {0};
    for (int tap = 0; tap < WINDOW; tap++) {
        const moments *row = &work->rows[(top + tap) % WINDOW * work->width + column];
        double w = work->weights[tap];
        m = (moments){m.x + w * row->x, m.y + w * row->y, m.xx + w * row->xx, m.yy + w * row->yy,
                      m.xy + w * row->xy};
    }
    double variances = m.xx - m.x * m.x + m.yy - m.y * m.y;
    double covariance = m.xy - m.x * m.y;
    return (2 * m.x * m.y + c1) * (2 * covariance + c2) /
           ((m.x * m.x + m.y * m.y + c1) * (variances + c2));
}

static double mean_ssim(ssim_work *work) {
    double total = 0;
    for (int tap = 0; tap < WINDOW; tap++) {
        double offset = tap - (WINDOW - 1) / 2.0;
        work->weights[tap] = exp(-offset * offset / (2 * WINDOW_SIGMA * WINDOW_SIGMA));
        total += work->weights[tap];
    }
    for (int tap = 0; tap < WINDOW; tap++) {
        work->weights[tap] /= total;
    }
    double sum = 0;
    double windows = 0;
    for (int64_t line = 0; line < work->actual->count / work->width; line++) {
        int64_t row = line % work->height;
        filter_row(work, line * work->width, &work->rows[row % WINDOW * work->width]);
        for (int64_t column = 0; row + 1 >= WINDOW && column + WINDOW <= work->width; column++) {
            sum += window_ssim(work, row + 1 - WINDOW, column);
            windows++;
        }
    }
    return sum / windows;
}

status accuracy_ssim(const kg_tensor *actual, const kg_tensor *expected, double range, bool *fits,
                     double *ssim, failure *why) {
    kg_shape shape = expected->shape;
    *fits = shape.rank >= 2 && expected->count > 0 && shape.dims[shape.rank - 1] >= WINDOW &&
            shape.dims[shape.rank - 2] >= WINDOW;
    if (!*fits) {
        return STATUS_OK;
    }
    ssim_work work = {actual, expected, range, shape.dims[shape.rank - 2],
                      shape.dims[shape.rank - 1]};
    work.x = calloc((size_t)work.width, sizeof *work.x);
    work.y = calloc((size_t)work.width, sizeof *work.y);
    work.rows = calloc((size_t)work.width * WINDOW, sizeof *work.rows);
    bool ready = work.x && work.y && work.rows;
    if (ready) {
        *ssim = mean_ssim(&work);
    }
    free(work.x);
    free(work.y);
    free(work.rows);
    return ready ? STATUS_OK : FAIL_MEMORY(why);
}
