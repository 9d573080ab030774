/* Where an A/B comparison runs its programs: one at a time, with no input, and with their output in
 * a temporary folder. */
#ifndef KGATE_AB_BENCH_H
#define KGATE_AB_BENCH_H

#include "base/files.h"
#include "collect/supervisor.h"

/* Shows one line about what is being done. */
typedef void (*progress_printer)(const char *format, ...) KG_PRINTF(1, 2);

typedef struct {
    supervisor parent;
    size_t strangers_at_start;
    file_path folder, errors;
    int64_t deadline_ns; /* a program that runs beyond it is stopped */
    bool timed_out;
} ab_bench;

/* The caller closes it, also after a failure. */
status bench_open(ab_bench *bench, failure *why);
/* Stops whatever still runs and removes the folder. A signal that came then takes effect. */
void bench_close(ab_bench *bench);

/* A request for `words`, with its output in the file `output`, or nowhere for NULL. */
child_request bench_request(const ab_bench *bench, const char *const *words, const char *output);
/* Runs one to its end, and fails unless it exits with 0. `what` names it in the message. */
status bench_run(ab_bench *bench, const child_request *request, const char *what, failure *why);
status bench_run_shell(ab_bench *bench, const char *command, const char *output, const char *what,
                       failure *why);
/* After a signal, or at the deadline: stops all that runs, and fails with the reason. */
status bench_give_up(ab_bench *bench, const char *what, failure *why);
/* Of the last program; -1 if a signal ended it. */
int bench_exit_code(const ab_bench *bench);
/* What runs now, such as a server that --setup started, is no worker of the next program. */
status bench_set_aside(ab_bench *bench, failure *why);

/* Appends to the message the last line of a program's standard error, if there is one. */
void quote_last_line(const char *errors, failure *why);

#endif
