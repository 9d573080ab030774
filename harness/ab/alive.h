/* The two sides of an A/B comparison, when both programs stay alive and take steps in turn. */
#ifndef KGATE_AB_ALIVE_H
#define KGATE_AB_ALIVE_H

#include "ab/programs.h"

/* Set `programs`, and zero the rest. */
typedef struct {
    const ab_programs *programs;
    step_channel channels[SIDE_COUNT];
    file_path errors[SIDE_COUNT];
} ab_alive;

/* Starts one and then the other, and waits until each is ready. */
status alive_start(ab_alive *alive, failure *why);
/* A rounds_plan's `measure`, for an ab_alive. */
status alive_measure(void *alive, ab_side side, double *time_ns, failure *why);
/* Lets both end, and fails if one then fails. */
status alive_stop(ab_alive *alive, failure *why);
void alive_free(ab_alive *alive);

#endif
