/* Puts a report in its folder, in place of the previous one.
 *
 * A picture's file name ends in a hash of its content, so new pictures never overwrite those that
 * the old page shows, and one rename of the page switches from the old report to the new. The old
 * page is also the list of what to remove afterwards: the pictures that it shows, and only while
 * their content still fits their names. */
#ifndef KGATE_REPORTS_PAGE_OUTPUT_H
#define KGATE_REPORTS_PAGE_OUTPUT_H

#include "base/files.h"
#include "reports/plot/gnuplot.h"

/* What the head of every page holds, by which a later report knows that it may replace it. */
#define OUTPUT_SIGNATURE "<meta name=\"generator\" content=\"kgate"
/* What precedes the file name of each picture in a page. */
#define OUTPUT_PICTURE_PREFIX "<img src=\""

typedef struct {
    char string[96];
} picture_name;

/* Only ASCII letters, digits and dashes, whatever the title holds. */
picture_name output_picture_name(const plot *picture);
/* Bad input if `page_path` holds something other than a report. */
status output_may_replace(const char *page_path, failure *why);
/* The pictures go beside the page. After a failure the folder holds what it held before. */
status output_write(const char *page_path, const text *page, const plot *pictures, size_t count,
                    failure *why);

#endif
