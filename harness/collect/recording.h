/* Runs a program under the collector, to its end or through a load, and reads its trace. */
#ifndef KGATE_COLLECT_RECORDING_H
#define KGATE_COLLECT_RECORDING_H

#include "collect/injection.h"
#include "collect/spool.h"
#include "collect/supervisor.h"
#include "result/run.h"

typedef struct {
    child_request program; /* without an environment */
    injection_depth depth;
    bool operators; /* on a GPU, the observer notes operators and source lines too */
    bool needs_gpu; /* a program that uses none has a fault */
    /* Optional: changes the injection before the program starts. */
    status (*prepare)(const void *context, injection *injected, failure *why);
    const void *context;
    /* Optional shell commands. With a load the program is a server, which is stopped afterwards. */
    const char *ready, *load;
    int64_t ready_timeout_ns;
    int64_t grace_ns; /* for workers to end after the program, and for a server to stop */
    /* 0: wait for the program whatever happens, and let it decide what a signal means. Otherwise a
     * signal or this time stops it. */
    int64_t deadline_ns;
} recording_request;

typedef struct {
    event_trace trace;
    spool_summary summary;
    int64_t from_ns, to_ns; /* what counts */
    failure fault;          /* empty unless the program, the load or the tracing failed */
    bool timed_out;
} recording;

/* A program that fails is no failure here: it gives a `fault`, which is also a loss in the trace.
 * The caller frees the trace, also after a failure. */
status recording_make(supervisor *parent, const recording_request *request, recording *made,
                      failure *why);
void recording_note_versions(const recording *made, run_record *run);
/* Warns in `run` when nothing, or no GPU work, was seen. */
void recording_explain_absences(const recording *made, run_record *run);

/* A workload's name for a command: "train" for `python3 -u src/train.py --fast`. */
void recording_default_name(const char *const *words, text *name);

#endif
