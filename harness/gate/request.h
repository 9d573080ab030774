/* What the gate is asked to judge. */
#ifndef KGATE_GATE_REQUEST_H
#define KGATE_GATE_REQUEST_H

#include "store/store.h"

/* Everything but `run` is optional. */
typedef struct {
    const run_record *run;
    const char *reference;   /* how the user named it; "latest" must be of the current commit */
    string_array rule_files; /* none: the built-in claims and the accepted files in baselines/ */
    const run_record *against;
    bool against_only;     /* judge every count against that run, and by no rule */
    const char *steps;     /* for that: the range that repeats, if not the one that the run marks */
    string_array harmless; /* for that too: either run's guesses, as "model.py:88" */
    run_store *store;      /* the run's: rules may name any metric that it holds */
    bool history;          /* judge the run against that store's earlier nights too */
    const char *branch;    /* the branch of those nights */
    const run_record *confirm; /* a second, separate run of the same night */
    const char *store_path;    /* for the commands in messages; NULL when it is the default */
} gate_request;

#endif
