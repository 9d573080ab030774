/* The way from traces to a run: tally, diagnose, and note the device and the options.
 *
 *     trace_counter counter = {0};       then fill `options`, and perhaps `writer`
 *     count_workload() or count_add()    for each trace
 *     count_finish()                     before the run is stored
 *     count_free()                       always
 */
#ifndef KGATE_COUNT_COUNT_H
#define KGATE_COUNT_COUNT_H

#include "trace/tally.h"
#include "trace/writer.h"

typedef struct {
    /* For count_workload(), which ignores its subject. The counter owns its arrays, but not their
     * strings. A block of a live program sets `windowed`, `from_ns`, `to_ns` and `block`. */
    tally_options options;
    bool options_given;   /* whether the user chose threads, skips, folds or ignores */
    trace_writer *writer; /* optional, and owned: it gets every trace */

    /* The rest is private: the workload that traces are being added to. */
    tally_sheet *sheet;
    tally_options sheet_options;
    run_record *sheet_run;
    pool copies;
} trace_counter;

/* Adds a workload's trace to `run`, with the subject, the device, the settings and the findings. A
 * trace that is `ranked` also gets results of its own. The results are complete when this returns.
 * The trace is sorted and may gain names; it can take more events and be counted again. */
status count_workload(trace_counter *counter, const char *workload, event_trace *trace,
                      run_record *run, failure *why);
/* The same for one of several traces, or a suite's. Parts of one workload that follow each other
 * are totalled; the total is complete after count_finish(). */
status count_add(trace_counter *counter, const trace_part *part, event_trace *trace,
                 run_record *run, failure *why);
/* Completes the last total, and puts the writer's file in place. */
status count_finish(trace_counter *counter, failure *why);
/* Safe on a zeroed one. */
void count_free(trace_counter *counter);

/* tally_trace() with findings, for a caller that describes the run itself. */
status count_trace(event_trace *trace, const tally_options *options, run_record *run, failure *why);
/* Notes the options in the run's settings, as count_add() does. */
void count_note_settings(const tally_options *options, run_record *run);
/* Refuses a --name that could not be told from a variant or a range, or matched by a rule. */
status count_check_name(const char *name, failure *why);

#endif
