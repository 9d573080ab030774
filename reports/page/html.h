/* Writing HTML in which users' text can only be text. */
#ifndef KGATE_REPORTS_PAGE_HTML_H
#define KGATE_REPORTS_PAGE_HTML_H

#include "base/text.h"

/* Appends `markup`, which must be a literal. Each %s is escaped, for text or for an attribute in
 * double quotes, and NULL gives nothing. The other conversions are %d, %zu, %%, and %f or %g with a
 * precision. */
void html(text *to, const char *markup, ...) KG_PRINTF(2, 3);

/* A long name is shortened, and opens to the whole. */
void html_name(text *to, const char *name);
/* The same for a kernel's name, which is demangled. */
void html_kernel(text *to, const char *name);

/* A table that the page's script can sort and filter. Headings are separated by "|", and one that
 * starts with ">" is over numbers. More may follow through html_heading(), until html_rows(). */
void html_table(text *to, const char *classes, const char *headings);
void html_heading(text *to, const char *heading, bool over_numbers);
void html_rows(text *to);
void html_table_end(text *to);
/* A cell that sorts by `value`. NaN gives a dash that says "not measured". */
void html_number(text *to, double value, const char *shown);
void html_metric(text *to, const char *metric, double value);

#endif
