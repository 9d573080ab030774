/* One night against the earlier ones. stats/nightly.h has the method. */
#ifndef KGATE_HISTORY_NIGHT_H
#define KGATE_HISTORY_NIGHT_H

#include "history/absent.h"
#include "stats/nightly.h"

/* From least to most alarming. */
typedef enum {
    NIGHT_TOO_YOUNG, /* it has too few earlier nights */
    NIGHT_USUAL,
    NIGHT_OTHER_MIX, /* beyond the threshold only because its kinds of instance differ in number */
    NIGHT_CREEPING,  /* usual for tonight, but it has slowly grown worse */
    NIGHT_NOT_CONFIRMED, /* beyond the threshold, but the second run or the pairs disagree */
    NIGHT_SUSPECT,       /* beyond the threshold, with no other evidence yet */
    NIGHT_UNCONFIRMABLE, /* beyond the threshold, and the second run lacks the figure */
    NIGHT_WORSE,
} night_state;

typedef struct {
    night_state state;
    const run_result *result;
    const char *metric;
    bool exact;
    figure_basis basis;
    double value;
    nightly_limit limit; /* when too young, only `nights` is known */
    const run_record
        *last_good; /* optional: the newest clean commit that was no worse than usual */

    /* The evidence. */
    int64_t second_run;      /* 0, or the run that gave `second_value` or `pairs` */
    double second_value;     /* NaN for none */
    paired_comparison pairs; /* may be empty */
    nightly_streak streak;   /* may be empty */
    nightly_creep creep;
} night_finding;

typedef struct {
    const run_record *run;
    const char *branch; /* optional: only its nights */
    /* Optional: a second run of the night, or side B of an `ab` against the last good commit. That
     * stands for every `ab` of its group. */
    const run_record *confirm;
} night_request;

/* A zeroed verdict is empty. It points into the request's run. */
typedef struct {
    series_set past;
    ARRAY(night_finding) findings;
    absence_array absences;
} night_verdict;

/* The caller frees `verdict`, also after a failure. */
status night_judge(run_store *store, const night_request *request, night_verdict *verdict,
                   failure *why);
void night_verdict_free(night_verdict *verdict);

/* The threshold, or for a figure that was found worse short of it, the bound that it did pass. */
double night_bound(const night_finding *finding);
/* Whether it is a time that pairs of runs should settle. */
bool night_wants_pairs(const night_finding *finding);
/* The oldest of those findings' last good nights, so that one build serves them all; or NULL. */
const run_record *night_last_good(const night_verdict *verdict);
/* One line on any finding but NIGHT_TOO_YOUNG. */
void night_append_finding(const night_finding *finding, text *line);

#endif
