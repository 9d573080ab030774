/* The variants of one suite, or the ranges of one workload, side by side. */
#ifndef KGATE_CLI_RESULT_TABLE_H
#define KGATE_CLI_RESULT_TABLE_H

#include "result/run.h"

typedef ARRAY(const run_result *) result_rows;

/* Columns that hold only zeros are left out, unless `every_metric`. Those that do not fit the
 * window go on in a second table. */
status cli_print_result_table(const run_record *run, const result_rows *rows, bool every_metric,
                              failure *why);

#endif
