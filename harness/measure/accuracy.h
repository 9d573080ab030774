/* How far an output is from what was expected. Any NaN makes the figures NaN. */
#ifndef KGATE_MEASURE_ACCURACY_H
#define KGATE_MEASURE_ACCURACY_H

#include "measure/tensor.h"

typedef struct {
    double rel_l2;      /* |actual - expected| / |expected| */
    double worst_error; /* of one element, over the larger of its own size and the RMS */
    int64_t worst_index;
    double mean_square_error;
} tensor_distance;

/* The tensors have one shape, in these two. */
tensor_distance accuracy_distance(const kg_tensor *actual, const kg_tensor *expected);
/* Mean SSIM of images [N,C,H,W] with values in +-range/2, over every 11x11 Gaussian window that
 * fits (Wang et al., 2004). `fits` is false when none does. */
status accuracy_ssim(const kg_tensor *actual, const kg_tensor *expected, double range, bool *fits,
                     double *ssim, failure *why);
/* Identical images give 200 dB, not infinity, so that the figure can be stored and compared. */
double accuracy_psnr_db(double mean_square_error, double range);

#endif
