#include "collect/variables.h"

#include <unistd.h>

/* `name` may be an assignment. */
static const char **find(const variable_list *list, const char *name) {
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < list->assignments.count; i++) {
        const char *assignment = list->assignments.items[i];
        if (assignment && strncmp(assignment, name, length) == 0 && assignment[length] == '=') {
            return &list->assignments.items[i];
        }
    }
    return NULL;
}

static void append(variable_list *list, const char *assignment) {
    list->strings.exhausted |= !ARRAY_APPEND(&list->assignments, assignment);
}

void variables_set(variable_list *list, const char *name, const char *value) {
    const char *assignment = value ? pool_format(&list->strings, "%s=%s", name, value) : NULL;
    const char **earlier = find(list, name);
    if (assignment && earlier) {
        *earlier = assignment;
    } else if (assignment) {
        append(list, assignment);
    }
}

void variables_default(variable_list *list, const char *name, const char *value) {
    if (!variables_get(list, name)) {
        variables_set(list, name, value);
    }
}

void variables_prepend(variable_list *list, const char *name, const char *entry) {
    const char *rest = variables_get(list, name);
    bool both = entry && rest && *rest;
    variables_set(list, name, both ? pool_format(&list->strings, "%s:%s", entry, rest) : entry);
}

const char *variables_get(const variable_list *list, const char *name) {
    const char **assignment = find(list, name);
    return assignment ? strchr(*assignment, '=') + 1 : getenv(name);
}

void variables_inherit(variable_list *list) {
    for (char **entry = environ; entry && *entry; entry++) {
        if (!find(list, *entry)) {
            append(list, *entry);
        }
    }
    append(list, NULL);
}

void variables_free(variable_list *list) {
    ARRAY_FREE(&list->assignments);
    pool_free(&list->strings);
}
