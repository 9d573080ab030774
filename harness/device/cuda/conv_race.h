/* Times a plan's engine against the next few that cuDNN proposes.
 *
 * Times are noisy, and counts are gated exactly. So only an engine that would leave every count as
 * it is may compete: whichever wins, on whichever host, a run's counts are the same. */
#ifndef KGATE_DEVICE_CUDA_CONV_RACE_H
#define KGATE_DEVICE_CUDA_CONV_RACE_H

#include "device/cuda/conv_plan.h"

typedef struct {
    const cudnn_calls *calls;
    cudnnHandle_t handle;
    cudaStream_t stream;
    cudnnBackendDescriptor_t pack; /* the operands and the plan's workspace */
} conv_track;

/* It overwrites the output, and waits. Gives the winner's facts, without its `execution`. If the
 * timing fails, that is the plan's own engine, whose next run will say what is wrong. */
conv_engine conv_race(const conv_track *track, const conv_plan *plan);

#endif
