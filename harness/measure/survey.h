/* Choosing a device, and measuring what it can do at best. */
#ifndef KGATE_MEASURE_SURVEY_H
#define KGATE_MEASURE_SURVEY_H

#include "measure/pass.h"

typedef struct {
    device_choice choice;
    char name[256];
    failure no_gpu; /* why "auto" took the CPU; otherwise empty */
} surveyed_device;

typedef struct {
    double copy_bytes_per_s; /* read plus written */
    double gemm_flops;       /* BF16 */
    double launch_ns;        /* an empty kernel, in a long queue */
} device_ceilings;

/* `typed` is auto, cpu, cuda or cuda:N. */
status survey_device(const char *typed, bool strict, const worker_watch *watch,
                     surveyed_device *device, failure *why);
status survey_ceilings(device_choice choice, const worker_watch *watch, device_ceilings *ceilings,
                       failure *why);
/* The least time in which the device could move and compute that much. */
double roofline_ns(const device_ceilings *ceilings, double bytes, double flops);

#endif
