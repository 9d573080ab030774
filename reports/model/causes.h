/* Why a check did not pass, as far as the stored runs can tell. */
#ifndef KGATE_REPORTS_MODEL_CAUSES_H
#define KGATE_REPORTS_MODEL_CAUSES_H

#include "reports/model/model.h"

/* Fills the problem's causes. `since` is optional: the changes from a run before it began. */
void problem_add_causes(report_model *model, report_problem *problem, const run_changes *since);

#endif
