#ifndef KGATE_IMPORT_REQUEST_H
#define KGATE_IMPORT_REQUEST_H

#include "trace/part.h"

typedef struct {
    const string_array *paths; /* files, folders, or "-" */
    const char *name;          /* optional: the workload's; else it comes from the files */
    const tally_options *options;
    bool options_given; /* else a trace that kgate wrote is counted as it was then */
    const string_array *higher_is_better; /* optional: measures whose names do not tell */
    /* Gets each trace, which is freed afterwards. */
    status (*take)(void *context, const trace_part *part, event_trace *trace, failure *why);
    void *context;
} import_request;

#endif
