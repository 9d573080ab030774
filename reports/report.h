/* Writes the report of one run: a page, and the PNG plots that it shows. */
#ifndef KGATE_REPORTS_REPORT_H
#define KGATE_REPORTS_REPORT_H

#include "reports/model/model.h"

typedef struct {
    report_input input;
    const char *page_path;
    bool single_file; /* the plots go inside the page */
    bool no_plots;
} report_request;

/* A zeroed one is empty. It owns its strings. */
typedef struct {
    pool strings;
    string_array pictures; /* names of the files beside the page */
    size_t plot_count;
    const char *warning; /* optional */
} report_written;

/* After a failure the previous report is as it was. The caller frees `written` either way. */
status report_write(const report_request *request, report_written *written, failure *why);
void report_written_free(report_written *written);

#endif
