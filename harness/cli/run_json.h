/* A run and its parts as JSON. The caller owns each value; NULL means out of memory. */
#ifndef KGATE_CLI_RUN_JSON_H
#define KGATE_CLI_RUN_JSON_H

#include "base/json.h"
#include "result/rows.h"

typedef struct {
    bool samples, kernels;
    const char *match; /* optional: only these results, as for glob_match_levels() */
} run_json_view;

status cli_print_run_json(const run_record *run, run_json_view view, failure *why);
/* The keys of a run that need none of its rows: its id, commit, device and so on. */
json_t *cli_run_heading_json(const run_record *run);
json_t *cli_device_json(const char *kind, const char *name);
/* Numbers become numbers. */
json_t *cli_params_json(const key_values *params);
json_t *cli_rank_json(int rank);
json_t *cli_comparison_json(const paired_comparison *comparison);
/* An object with a kernel's `name`, demangled, and its `short_name`. */
json_t *cli_kernel_json(const char *name);
json_t *cli_row_json(const work_row *row, work_grouping by);

#endif
