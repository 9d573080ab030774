/* What the stand-ins for cuBLAS, cuDNN and NCCL need from the rest. All is thread-safe.
 *
 * The stand-in is one preloaded library that defines the functions it models. NVIDIA's own
 * libraries still load, so that every symbol resolves, but their other functions are fenced off
 * (see fence.c): a call to one is noted by dry_unmodelled() and returns "not supported". Only those
 * that give a version, a property or an error's text pass through. No NVIDIA header is needed. */
#ifndef KGATE_DRY_CORE_LIBRARY_H
#define KGATE_DRY_CORE_LIBRARY_H

#include <stdbool.h>

#include "dry/gpus.h"
#include "trace/event.h"

/* Put before the definition of one of NVIDIA's functions. It needs no prototype. */
#define DRY_EXPORT __attribute__((visibility("default")))

/* Exports a function under another name too. The driver's and the runtime's often differ in
 * nothing else. */
#define DRY_ALSO(function, name)                                                                   \
    DRY_EXPORT extern __typeof__(function)(name) __attribute__((alias(#function)))

/* Notes one launch of one kernel on `stream`, a cudaStream_t, or adds it to the graph that the
 * stream is capturing. `flags` and `amount` are an event's `flags` and `bytes`. Copies `name`. */
void dry_library_call(void *stream, const char *name, uint32_t flags, int64_t amount);
/* Makes the run incomplete. `what` is a function's name, perhaps with the case that is missing. */
void dry_unmodelled(const char *what);

const dry_gpu *dry_current_gpu(void);
/* This thread's device, as cudaGetDevice gives it. */
int dry_current_device(void);
/* Of the runtime that the program loaded, as 12080. */
int dry_runtime_version(void);
bool dry_is_capturing(void *stream);
/* Moves bytes as a copy would, within the limit that --values sets, and notes no event. */
void dry_move(void *to, const void *from, size_t bytes);

#endif
