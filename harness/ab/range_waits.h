/* A range's time on the host is the time of its GPU work only if that work begins and ends in it.
 */
#ifndef KGATE_AB_RANGE_WAITS_H
#define KGATE_AB_RANGE_WAITS_H

#include "trace/tally.h"

/* STATUS_UNAVAILABLE when the trace shows that it does not. */
status range_check_waits(event_trace *trace, const tally_options *counting, const char *range,
                         failure *why);

#endif
