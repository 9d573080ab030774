/* Writes a run's exact counts as rules. Only rules marked `accepted` are ever changed; the rest of
 * a file stays as it was typed. */
#ifndef KGATE_GATE_ACCEPT_ACCEPT_H
#define KGATE_GATE_ACCEPT_ACCEPT_H

#include "result/run.h"

typedef struct {
    const run_record *run;
    const char *out;      /* optional: one file for all, in place of those under baselines/ */
    const char *reason;   /* allows loosening, and is kept with the loosened rules; optional */
    const char *steps;    /* optional: the range that a trace holds any number of */
    string_array metrics; /* none: every exact count */
} accept_request;

/* A limit that moved or went away, or with no metric a whole rule that did. */
typedef struct {
    const char *title;
    const char *metric; /* optional */
    double from, to;    /* `to` is NaN for what is no longer measured */
    bool loosens;
    const char *cause; /* with no metric, what happened to the rule; else optional detail */
} accept_change;

typedef struct {
    const char *path;
    size_t added, updated, removed, unchanged; /* rules for this run */
    bool written;
} accept_file;

/* A zeroed outcome is empty. It owns its strings. */
typedef struct {
    pool strings;
    ARRAY(accept_file) files;
    ARRAY(accept_change) changes;
} accept_outcome;

/* Writes nothing unless all is well. STATUS_FAILED: an output is wrong, or a limit would loosen
 * without a reason, and `changes` says which. STATUS_UNAVAILABLE: the run is incomplete or has no
 * counts. The caller frees `outcome`, also after a failure. */
status accept_run(const accept_request *request, accept_outcome *outcome, failure *why);
void accept_outcome_free(accept_outcome *outcome);

#endif
