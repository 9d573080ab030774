/* A result's exact counts against those that were accepted, or against another run's. */
#ifndef KGATE_GATE_COUNTS_H
#define KGATE_GATE_COUNTS_H

#include "gate/judge.h"

/* Judges every limit of an accepted rule. */
status judge_accepted(gate_judgement *judge, const gate_rule *rule, size_t result);
/* Judges the subjects that no rule compares with anything by the --against run's counts. */
void judge_by_reference_run(gate_judgement *judge);

#endif
