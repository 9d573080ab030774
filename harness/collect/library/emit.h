/* What the Python observer calls, in the library that $NVTX_INJECTION64_PATH names. Each event is
 * put on the calling thread, and strings are copied at once. */
#ifndef KGATE_COLLECT_LIBRARY_EMIT_H
#define KGATE_COLLECT_LIBRARY_EMIT_H

#include <stddef.h>
#include <stdint.h>

#include "collect/library/attachment.h"

EXPORTED int64_t kgate_now(void);
/* `kind` is an event_kind of the host. `detail` is optional. */
EXPORTED void kgate_emit(int kind, uint32_t flags, const char *name, const char *detail,
                         int64_t start_ns, int64_t end_ns);
EXPORTED void kgate_range_push(const char *name);
EXPORTED void kgate_range_pop(void);
/* Adds TRACE_SEES_* bits to the trace. */
EXPORTED void kgate_sees(uint32_t bits);
EXPORTED void kgate_warn(const char *message);
/* Makes the run incomplete. */
EXPORTED void kgate_lose(const char *message);
/* Flushes the device work that has ended, and then does as spool_mark(). */
EXPORTED int64_t kgate_mark(char *path, size_t capacity);

/* The collector and the stand-in each define this. */
void flush_device_records(void);

#endif
