/* Calendar time, in Unix milliseconds. */
#ifndef KGATE_BASE_TIMESTAMP_H
#define KGATE_BASE_TIMESTAMP_H

#include <stdint.h>

#include "base/units.h"

int64_t timestamp_now_ms(void);
short_text timestamp_iso(int64_t ms);   /* 2026-03-01T02:30:00Z */
short_text timestamp_brief(int64_t ms); /* 2026-03-01 02:30, in UTC */

#endif
