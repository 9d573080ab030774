/* What differs between two runs, for people and for scripts. */
#ifndef KGATE_CLI_CHANGES_H
#define KGATE_CLI_CHANGES_H

#include "base/json.h"
#include "compare/changes.h"

typedef struct {
    bool counts_only; /* leave out times, for a caller that has better evidence about them */
    bool everything;  /* no limit on rows, and small moves of times too */
} changes_view;

/* Prints tables of the changed metrics and kernels, or a line that says that none changed. They go
 * to `page` as Markdown if that is given. The warnings are the caller's to print. */
status cli_write_changes(const run_changes *changes, changes_view view, text *page, failure *why);
/* An array with an object for each changed result. The caller owns it; NULL when out of memory. */
json_t *cli_changes_json(const run_changes *changes, changes_view view);

#endif
