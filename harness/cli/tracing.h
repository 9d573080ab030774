/* What every command that counts a trace shares: its options, and the way from traces to results.
 *
 *     cli_tracing_begin()                       before any work
 *     cli_tracing_count() or cli_tracing_add()  for each trace
 *     cli_tracing_finish()                      before the run is stored
 *     cli_tracing_free()                        always
 *
 * A caller that runs tally_trace() itself copies `options`, and gives each trace to `writer`. */
#ifndef KGATE_CLI_TRACING_H
#define KGATE_CLI_TRACING_H

#include "cli/command.h"
#include "trace/writer.h"

/* --threads, --skip, --fold, --ignore and --trace-out. */
extern const cli_option cli_tracing_options[];

typedef struct {
    /* As given. `record` sets the window and `ranks_by_device` here. */
    tally_options options;
    bool options_given;   /* any of the first four */
    trace_writer *writer; /* NULL without --trace-out */

    /* The rest is private: the workload that traces are being added to. */
    tally_sheet *sheet;
    tally_options sheet_options;
    run_record *sheet_run;
    pool copies;
} cli_tracing;

/* Validates the options, and that --trace-out can be written. The caller frees `tracing`, also
 * after a failure. */
status cli_tracing_begin(const cli_args *args, cli_tracing *tracing, failure *why);
/* Adds a workload's trace to `run`, with the subject, the device and the settings. A trace that is
 * `ranked` also gets results of its own. The results are complete when this returns. */
status cli_tracing_count(cli_tracing *tracing, const char *workload, event_trace *trace,
                         run_record *run, failure *why);
/* The same for one of several traces, or a suite's. Parts of one workload that follow each other
 * are totalled; the total is complete after cli_tracing_finish(). */
status cli_tracing_add(cli_tracing *tracing, const trace_part *part, event_trace *trace,
                       run_record *run, failure *why);
/* Completes the last total, and puts --trace-out in place. */
status cli_tracing_finish(cli_tracing *tracing, failure *why);
/* Safe on a zeroed one. */
void cli_tracing_free(cli_tracing *tracing);

/* Notes the options in the run's settings. Counting a trace does this too. */
void cli_tracing_note_settings(const tally_options *options, run_record *run);
/* Refuses a --name that could not be told from a variant or a range, or matched by a rule. */
status cli_check_workload_name(const char *name, failure *why);

#endif
