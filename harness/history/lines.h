/* A line is the nights of one subject under one identity. */
#ifndef KGATE_HISTORY_LINES_H
#define KGATE_HISTORY_LINES_H

#include "base/names.h"
#include "store/listing.h"

typedef struct {
    run_identity identity;           /* as its newest run has it */
    bool traced;                     /* that run */
    size_t nights[2], last_night[2]; /* of untraced and of traced runs */
    size_t next_namesake;            /* from 1; 0 for none */
} subject_line;

/* A zeroed set is empty, and takes in every line. It borrows from the runs that it is shown. */
typedef struct {
    size_t last; /* nights of each line; 0 for all */
    bool closed; /* to further lines */
    bool exhausted;
    name_table names;
    ARRAY(size_t) first_namesakes; /* by id in `names`, less 1; from 1 */
    ARRAY(subject_line) lines;
} line_set;

/* Keeps to the lines of this run's subjects, which get their indices. */
void lines_start_like(line_set *set, const run_list *list, const run_record *like);
/* The line that takes this subject of the run, or NULL. Show it the runs from the newest. The line
 * moves when another is added. */
const subject_line *lines_take(line_set *set, const run_record *run, const char *subject);
void lines_free(line_set *set);

#endif
