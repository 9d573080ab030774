/* A probe checks one thing that kgate assumes of a GPU, its driver or its libraries. Each runs in a
 * process of its own, which ends with it, and prints what it expected and what it observed. */
#ifndef KGATE_PROBES_PROBE_H
#define KGATE_PROBES_PROBE_H

#include "base/files.h"
#include "collect/spool.h"
#include "device/cuda/context.h"
#include "probes/kernels.h"
#include "result/run.h"

#define NS_PER_MS 1000000LL

typedef struct {
    const char *out_folder; /* optional: where P1 saves cuDNN's description of the GPU */
    int64_t drift_seconds;
    bool quick;   /* fewer launches and shorter spins */
    bool untimed; /* times are printed and not judged */
} probe_options;

typedef struct {
    probe_options options;
    const char *scratch; /* a private folder */
    int failures;
    bool skipped;

    backend_context *gpu;
    const collector_api *collector;
    launch_witness *witness; /* on the device, zeroed */

    event_trace trace;
    spool_summary summary;
    run_record tallied;
} probe;

/* A failure is one of the probe's own calls; a wrong observation is counted in `failures`. */
typedef status probe_function(probe *p, failure *why);

probe_function probe_load, probe_launch, probe_correlation, probe_copies, probe_clocks, probe_waits,
    probe_graph, probe_gemm, probe_conv, probe_overhead, probe_exits, probe_pytorch, probe_clash,
    probe_no_device;

/* The programs that probe_exits traces. */
status probe_work(probe *p, const char *ending, failure *why);

void probe_note(const char *format, ...) KG_PRINTF(1, 2);
void probe_skip(probe *p, const char *reason);
/* Each takes a printf format that says what is compared. NaN stands for "not measured". */
void expect_equal(probe *p, double expected, double observed, const char *format, ...)
    KG_PRINTF(4, 5);
void expect_between(probe *p, double low, double high, double observed, const char *format, ...)
    KG_PRINTF(5, 6);
void expect_time(probe *p, double low_ns, double high_ns, double observed_ns, const char *format,
                 ...) KG_PRINTF(5, 6);

/* Opens GPU 0 through the plug-in's own code. */
status probe_open(probe *p, failure *why);
/* Starts the collector as a suite's traced pass does. */
status probe_start_tracing(probe *p, failure *why);
/* Waits, ends the tracing, reads and tallies the trace, and expects nothing lost or orphaned. */
status probe_finish_tracing(probe *p, failure *why);
/* Makes the programs that this process starts record into `spool`, a new folder, as `record` does.
 */
status probe_inject(const probe *p, const char *name, file_path *spool, failure *why);
/* Replaces the trace and its tally by those of a spool folder. */
status probe_read(probe *p, const char *spool, bool same_thread, failure *why);
void probe_free(probe *p);

void probe_push(probe *p, const char *range);
void probe_pop(probe *p);
status probe_wait(probe *p, failure *why);
status probe_add_ones(probe *p, int64_t launches, failure *why);
status probe_spin_for(probe *p, int64_t duration_ns, failure *why);
status probe_read_witness(probe *p, launch_witness *witness, failure *why);
/* The runtime's handle of a kernel, for the calls that the plug-in does not make. */
status probe_kernel_handle(const kg_kernel *kernel, cudaKernel_t *handle, failure *why);

/* NaN when the range or the metric is absent. A NULL range is the whole trace. */
double probe_metric(const probe *p, const char *range, const char *metric);
void expect_metric(probe *p, const char *range, const char *metric, double expected);
void expect_no_loss(probe *p);
void expect_no_orphan(probe *p);
const char *event_name(const probe *p, const trace_event *event);
/* The last event of that kind and name, or NULL. */
const trace_event *probe_find(const probe *p, event_kind kind, const char *name);
/* The API call that a kernel, copy or memset belongs to, or NULL. */
const trace_event *probe_call_of(const probe *p, const trace_event *work);
/* Prints each kernel of a range with its count. */
void probe_note_kernels(const probe *p, const char *range);

#endif
