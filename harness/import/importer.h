/* An importer is one file that defines one of these, and one row in import.c. */
#ifndef KGATE_IMPORT_IMPORTER_H
#define KGATE_IMPORT_IMPORTER_H

#include "import/import.h"
#include "import/input.h"
#include "import/json/scan.h"

/* One file on its way in. */
typedef struct {
    const import_request *request;
    run_record *run;
    const char *workload;
    const char *title; /* the file's name in a warning */
    import_input *input;
    bool foreign;         /* an importer sets this as it refuses a sound file of some other kind */
    int64_t world_size;   /* and this, when the trace says how many ranks its job has */
    bool ranks_by_device; /* and this, when the trace may hold a process for each GPU */
    struct import_progress *progress;
} import_job;

typedef struct {
    /* `head` is the start of the content: all of it, or 256 KiB. */
    bool (*recognises)(json_slice head);
    /* Messages leave the file's name to the caller. */
    status (*read)(import_job *job, failure *why);
} importer;

extern const importer chrome_importer, nsight_importer, vllm_importer, bencher_importer;

/* Hands over a trace, with `part` if the file describes it. The caller still frees the trace. */
status import_deliver(import_job *job, const trace_part *part, event_trace *trace, failure *why);
/* Reads the rest of the input into the window. */
status import_read_all(import_job *job, failure *why);

#endif
