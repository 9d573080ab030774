/* The run against its earlier nights. */
#ifndef KGATE_GATE_HISTORY_H
#define KGATE_GATE_HISTORY_H

#include "gate/judge.h"

status judge_history(gate_judgement *judge);

#endif
