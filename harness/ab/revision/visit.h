/* Running commands on one side. During a visit, kgate's own working folder and environment are that
 * side's, so whatever it starts inherits them. Paths into the working tree lead into the checkout,
 * in variables, in the words that are passed through here and in Python's imports. */
#ifndef KGATE_AB_REVISION_VISIT_H
#define KGATE_AB_REVISION_VISIT_H

#include "ab/revision/checkout.h"

typedef struct {
    const checkout *side;
    char **home_environment;
    string_array environment;
    pool strings;
} side_visit;

/* With `watched`, the files that commands use are added to the side's footprint. A NULL `side`
 * changes nothing. The caller ends it, also after a failure. */
status visit_begin(const checkout *side, bool watched, side_visit *visit, failure *why);
/* A word or a shell command, redirected. NULL gives NULL. These two last until the visit's end, and
 * visit_check_memory() says whether they are whole. */
const char *visit_word(side_visit *visit, const char *word);
const char *const *visit_words(side_visit *visit, const char *const *words);
status visit_check_memory(const side_visit *visit, failure *why);
void visit_end(side_visit *visit);

/* The log of a side's watched visits. */
file_path visit_log(const checkout *side);

#endif
