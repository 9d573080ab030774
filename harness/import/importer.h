/* An importer is one file that defines one of these, and one row in formats.c. */
#ifndef KGATE_IMPORT_IMPORTER_H
#define KGATE_IMPORT_IMPORTER_H

#include "import/input.h"
#include "import/json/scan.h"
#include "import/request.h"

typedef struct {
    size_t result; /* in the run */
    key_values settings;
    bool overfull;
} benchmark_entry;

typedef ARRAY(benchmark_entry) benchmark_list;

/* One file on its way in. */
typedef struct {
    const import_request *request;
    run_record *run;
    const char *workload;
    const char *title; /* the file's name in a warning */
    import_input *input;
    const struct importer *format;
    bool foreign;         /* an importer sets this as it refuses a sound file of some other kind */
    int64_t world_size;   /* and this, when the trace says how many ranks its job has */
    bool ranks_by_device; /* and this, when the trace may hold a process for each GPU */
    benchmark_list *benchmarks; /* of all files */
    struct import_progress *progress;
} import_job;

typedef struct importer {
    const char *name;
    /* Messages leave the file's name to the caller. */
    status (*read)(import_job *job, failure *why);
    /* `head` is the start of the content: all of it, or at least 256 KiB. */
    bool (*recognises)(json_slice head);
    /* In place of `recognises`: strings that all occur in the head. */
    const char *marks[3];
} importer;

extern const importer chrome_importer, nsight_importer, rocprof_importer, serving_importer,
    printed_importer, llama_bench_importer, nvbench_importer, google_benchmark_importer,
    pytest_benchmark_importer, hyperfine_importer, proton_importer, bencher_importer;

/* Says that the file is of no known kind, and lists those. `what` starts the message. */
status import_refuse_unknown(const char *what, failure *why);

/* Hands over a trace, with `part` if the file describes it. The caller still frees the trace. */
status import_deliver(import_job *job, const trace_part *part, event_trace *trace, failure *why);
/* Reads the rest of the input into the window. */
status import_read_all(import_job *job, failure *why);

#endif
