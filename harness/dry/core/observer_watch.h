/* Tells the Python observer which work belongs to which operator. No lock may be held. */
#ifndef KGATE_DRY_CORE_OBSERVER_WATCH_H
#define KGATE_DRY_CORE_OBSERVER_WATCH_H

#include <stdbool.h>
#include <stddef.h>

/* Before each call that launches, copies or sets memory, or has that captured. Where no operator is
 * around the call, it gives the name of a frame to put there; else NULL. */
const char *watch_work(void);
/* After each download. It may replace what arrived. */
void watch_download(void *host, size_t bytes);
/* Whether the observer is around this thread's call. It then replays a graph's copies itself, in
 * order with the kernels that it computes. */
bool watch_is_observed(void);

#endif
