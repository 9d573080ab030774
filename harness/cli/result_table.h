/* The variants of one suite, or the ranges of one workload, side by side. */
#ifndef KGATE_CLI_RESULT_TABLE_H
#define KGATE_CLI_RESULT_TABLE_H

#include "cli/terminal.h"
#include "result/outline.h"

/* Columns that hold only zeros are left out, unless `every_metric`. Those that do not fit the
 * window go on in a second table. */
status cli_print_result_table(const run_record *run, const run_outline *outline, bool every_metric,
                              failure *why);
text_tone cli_verdict_tone(paired_verdict verdict);

#endif
