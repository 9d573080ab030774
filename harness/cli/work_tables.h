/* Where a result's work and time went, as tables on standard output. */
#ifndef KGATE_CLI_WORK_TABLES_H
#define KGATE_CLI_WORK_TABLES_H

#include "result/lookup.h"
#include "result/rows.h"

/* The first `most` rows of one result. */
status cli_print_rows(const run_record *run, const run_result *result, work_grouping by,
                      size_t most, bool whole_names, failure *why);
/* Its top kernels by time, and by count. */
status cli_print_top_kernels(const run_record *run, const run_result *result, size_t most,
                             bool whole_names, failure *why);
/* The account of a total's GPUs, or of its ranks: all of them, or else the first and the awaited.
 */
status cli_print_account(const run_lookup *lookup, const run_result *total, bool every_rank,
                         failure *why);
/* Its shapes, if it has several, in the counts that tell them apart. */
status cli_print_shapes(const run_record *run, const run_result *result, failure *why);

#endif
