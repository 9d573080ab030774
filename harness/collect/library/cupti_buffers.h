/* Lends buffers to CUPTI, decodes them when they come back, and keeps the spool's header told of
 * how far its records are whole. No lock is held during a call to CUPTI, which could deadlock. */
#ifndef KGATE_COLLECT_LIBRARY_CUPTI_BUFFERS_H
#define KGATE_COLLECT_LIBRARY_CUPTI_BUFFERS_H

#include "collect/library/cupti_functions.h"

/* `functions` must last for ever. */
CUptiResult cupti_buffers_register(const cupti_functions *functions);
/* A call is being made, whose record may go into a buffer that was lent while nothing was due. */
void cupti_buffers_note_call(void);
/* A launch with this correlation id has returned, so its record must come. It does not if another
 * profiler has put its own buffer callbacks in place of ours, which CUPTI allows in silence. */
void cupti_buffers_expect(uint32_t correlation);
/* Collects finished records. Only one thread at a time calls these two. */
void cupti_buffers_flush(void);
/* Collects all records, finished or not, and notes what is missing. */
void cupti_buffers_drain(void);
/* Notes that what is not in by now will never come. */
void cupti_buffers_give_up(const char *cause);
/* In a forked child, whose buffers hold the parent's records: discards them from now on. */
void cupti_buffers_disown(void);

#endif
