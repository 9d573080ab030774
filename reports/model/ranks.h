/* Which ranks a page shows, so that it stays readable for a job of any size. */
#ifndef KGATE_REPORTS_MODEL_RANKS_H
#define KGATE_REPORTS_MODEL_RANKS_H

#include "gate/gate.h"

enum { MOST_SHOWN_RANKS = 8 };

typedef struct {
    int ranks[MOST_SHOWN_RANKS];
    size_t count;
    bool partial; /* the run has others too */
} shown_ranks;

/* Those with a check that did not pass, then the one that the others wait for, then the first. */
shown_ranks ranks_choose(const run_record *run, const gate_outcome *gate);
/* True for a result without a rank, and for NULL. */
bool ranks_show(const shown_ranks *shown, const run_result *result);

#endif
