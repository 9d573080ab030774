/* Whether the two sides of an A/B comparison gave the same answer. */
#ifndef KGATE_AB_OUTPUTS_H
#define KGATE_AB_OUTPUTS_H

#include "ab/bench.h"
#include "ab/pairing.h"

/* STATUS_FAILED when the files differ or, if there is a `judge`, when that shell command fails on
 * them. Two empty files show nothing, so without a judge they are STATUS_UNAVAILABLE. */
status outputs_check(ab_bench *bench, const char *judge, const file_path outputs[SIDE_COUNT],
                     failure *why);

#endif
