/* The page while it is written. Its figures are put in last, once gnuplot has drawn them. */
#ifndef KGATE_REPORTS_PAGE_PAGE_H
#define KGATE_REPORTS_PAGE_PAGE_H

#include "reports/charts/charts.h"
#include "reports/model/model.h"
#include "reports/page/html.h"
#include "reports/plot/gnuplot.h"

typedef struct {
    const report_model *model;
    const char *why_no_plots; /* NULL when there are plots */
    const char *origin;
    text body; /* exhausted once anything about the page ran out of memory */
    pool strings;
    ARRAY(plot) plots;
    ARRAY(size_t) plot_offsets; /* where in the body each goes */
} report_page;

void page_free(report_page *page);

typedef struct {
    const char *kind, *tag, *meaning;
} device_note;

/* What a reader must know of a run that no GPU made. NULL for any other, and for NULL. */
const device_note *device_note_of(const run_record *run);

/* A string that lives as long as the page. Never NULL. */
const char *page_format(report_page *page, const char *format, ...) KG_PRINTF(2, 3);
chart_caption page_caption(report_page *page, const char *subject, const char *topic);
/* Takes the canvas over, and shows it here unless it is empty. */
void page_add_plot(report_page *page, const chart_caption *caption, canvas *marks);

#endif
