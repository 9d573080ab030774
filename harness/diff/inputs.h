/* What a run of a commit depended on, besides that commit. */
#ifndef KGATE_DIFF_INPUTS_H
#define KGATE_DIFF_INPUTS_H

#include <sys/stat.h>

#include "ab/revision/checkout.h"
#include "ab/revision/footprint.h"

/* Adds what the checkout's commands `used`, under paths that outlive the checkout. */
status inputs_collect(const checkout *base, const footprint *used, footprint *inputs, failure *why);
/* A hash that changes when any of them does. False when a file has changed since then, so that its
 * present state may not be the one that was read. */
bool inputs_state(const work_tree *tree, const footprint *inputs, int64_t since_ns,
                  uint64_t *state);
uint64_t inputs_file_state(const struct stat *facts);

#endif
