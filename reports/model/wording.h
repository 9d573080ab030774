/* Short phrases that pages and plots share. Each function returns its text by value. */
#ifndef KGATE_REPORTS_MODEL_WORDING_H
#define KGATE_REPORTS_MODEL_WORDING_H

#include "base/units.h"
#include "stats/steps.h"
#include "store/listing.h"

/* What people call a metric. */
const char *metric_label(const char *metric);
short_text count_phrase(const char *metric, double count); /* 1 download, 384 downloads */
short_text plural(size_t count, const char *noun);         /* 1 night, 1,000 nights */
short_text date_of(int64_t unix_ms);                       /* 2026-03-14, in UTC */
/* Seven digits of a hash; anything else is only kept within bounds. */
short_text commit_short(const char *commit);
/* The commit, or else the label, or else "run 7". */
short_text night_name(const run_record *night);
/* "+20.0%", "35.2×" or "÷35.2" from threefold on, and "+3" for a count or a move from zero. */
short_text change_phrase(const char *metric, double before, double after);

#endif
