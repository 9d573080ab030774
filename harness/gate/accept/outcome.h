/* What `accept` is asked to do, and what it did. */
#ifndef KGATE_GATE_ACCEPT_OUTCOME_H
#define KGATE_GATE_ACCEPT_OUTCOME_H

#include "result/run.h"

typedef struct {
    const run_record *run;
    const char *out;       /* optional: one file for all, in place of those under baselines/ */
    const char *reason;    /* allows loosening, and is kept with the loosened rules; optional */
    const char *steps;     /* optional: the range that a trace holds any number of */
    string_array metrics;  /* none: every count that the metric table says to accept */
    string_array harmless; /* guesses, as "model.py:88" */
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

/* A place where a dry run read values that it never computed. */
typedef struct {
    const char *place; /* "aten::item at model.py:88" */
    double reads;
    bool guess;    /* the program went on from the value */
    bool harmless; /* and that is accepted */
} accept_read;

/* A zeroed outcome is empty. It owns its strings. */
typedef struct {
    pool strings;
    ARRAY(accept_file) files;
    ARRAY(accept_change) changes;
    ARRAY(accept_read) reads;
} accept_outcome;

#endif
