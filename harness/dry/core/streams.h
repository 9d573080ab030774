/* Streams, and the capture of their work into graphs. */
#ifndef KGATE_DRY_CORE_STREAMS_H
#define KGATE_DRY_CORE_STREAMS_H

#include "base/array.h"
#include "dry/core/work.h"

/* A cudaGraph_t or a cudaGraphExec_t: work in the order of its capture. Its names last for ever. */
typedef ARRAY(work_item) work_graph;

/* Runs the work as `call`, or adds it to the graph that the stream is capturing. */
cuda_error stream_submit(const char *call, void *stream, const work_item *items, size_t count);

/* The capture that a stream is part of, or 0. Ids are never used again. */
uint64_t stream_capture(void *stream);
/* Makes a stream part of a capture, if that is still open. */
void stream_join(void *stream, uint64_t capture);
/* Spoils a capture, as a wait for its work does. False when it is not open. */
bool capture_spoil(uint64_t capture);
/* Fails, and spoils the capture, if this thread has begun one that forbids blocking calls. */
cuda_error capture_check_blocking(void);

/* For the Python observer: whether a capture is open. */
DRY_EXPORT int kgate_dry_capturing(void);

#endif
