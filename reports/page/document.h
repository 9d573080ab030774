/* Puts the sections together as one HTML document. */
#ifndef KGATE_REPORTS_PAGE_DOCUMENT_H
#define KGATE_REPORTS_PAGE_DOCUMENT_H

#include "reports/page/page.h"

/* Writes the body and lays out the plots. The caller frees `page`, also after a failure. */
status page_write(const report_model *model, const char *why_no_plots, report_page *page,
                  failure *why);
/* Appends the whole document, after the plots were drawn. */
status page_finish(const report_page *page, bool embed_pictures, text *document, failure *why);

#endif
