/* Changes to an environment. It needs only libc and base's pools, so an injected library can use
 * it. A zeroed list is empty. Check `strings.exhausted` once, after the last change. */
#ifndef KGATE_COLLECT_VARIABLES_H
#define KGATE_COLLECT_VARIABLES_H

#include "base/array.h"
#include "base/pool.h"

typedef struct {
    string_array assignments; /* NAME=VALUE, each name once */
    pool strings;
} variable_list;

void variables_set(variable_list *list, const char *name, const char *value);
/* Only if this process's environment lacks it. */
void variables_default(variable_list *list, const char *name, const char *value);
/* Puts `entry` before those that the variable has, with a colon. */
void variables_prepend(variable_list *list, const char *name, const char *entry);
/* From the list, or else from this process's environment. NULL when neither has it. */
const char *variables_get(const variable_list *list, const char *name);
/* Adds the rest of this process's environment, and a NULL, for a child. */
void variables_inherit(variable_list *list);
void variables_free(variable_list *list);

#endif
