/* Turns a result's sums into its metrics, their spread over instances, and its shapes. */
#ifndef KGATE_TRACE_SUMMARY_H
#define KGATE_TRACE_SUMMARY_H

#include "trace/sums.h"

/* May be repeated after more was added. `whole` is that of the same rank. A whole is one instance,
 * however many traces went into it. */
status summary_write(const result_sums *sums, const result_sums *whole, const sums_book *book,
                     failure *why);

#endif
