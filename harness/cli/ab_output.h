/* What `kgate ab` prints. */
#ifndef KGATE_CLI_AB_OUTPUT_H
#define KGATE_CLI_AB_OUTPUT_H

#include "ab/job.h"

/* Once the runs are stored. */
status cli_print_ab(const ab_request *request, const ab_outcome *outcome, bool json, failure *why);
/* What a script gets when nothing was timed because the outputs differ. */
status cli_print_ab_rejection(failure *why);

#endif
