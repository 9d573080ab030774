/* Dates as people and their tools write them. */
#ifndef KGATE_BASE_DATE_H
#define KGATE_BASE_DATE_H

#include <stdbool.h>
#include <stdint.h>

/* Reads ISO 8601 with an optional time and zone (UTC without one), the dates of `git log`, or
 * @SECONDS, as Unix milliseconds. 03/01/2026 could be either of two days, and is refused. */
bool date_read(const char *typed, int64_t *ms);

#endif
