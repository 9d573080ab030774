/* An A/B comparison in words. */
#ifndef KGATE_AB_SUMMARY_H
#define KGATE_AB_SUMMARY_H

#include "ab/job.h"

/* Appends "B is slower than A: 1.2× as long", or the like. */
void ab_append_verdict(const pairing *pairs, text *line);
/* Appends "B/A 1.200, between 1.150 and 1.260 (8 pairs, called early)". */
void ab_append_ratio(const pairing *pairs, text *line);
/* A pull-request comment. After a failure of ab_compare(), `stop` is its message; otherwise NULL.
 */
void ab_append_markdown(const ab_request *request, const ab_outcome *outcome, const char *stop,
                        text *page);

#endif
