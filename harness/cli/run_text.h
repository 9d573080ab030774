/* A run as tables on standard output. */
#ifndef KGATE_CLI_RUN_TEXT_H
#define KGATE_CLI_RUN_TEXT_H

#include "cli/result_table.h"

typedef struct {
    bool everything;   /* every range, rank and metric, and the environment */
    const char *match; /* optional: only these results, as for glob_match_levels() */
} run_text_view;

status cli_print_run_text(const run_record *run, run_text_view view, failure *why);

/* One line: "run 7 · nightly · cuda NVIDIA H100 · full · main 3f2a9c1e · 2026-03-01 02:30 UTC". */
void cli_print_run_heading(const char *prefix, const run_record *run);
/* A full hash is cut to ten digits. NULL gives "". */
short_text cli_short_commit(const char *commit);

#endif
