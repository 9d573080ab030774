/* Reading a document's maps and values as people type them. Every failure names the line. */
#ifndef KGATE_GATE_RULES_FIELDS_H
#define KGATE_GATE_RULES_FIELDS_H

#include "gate/rules/document.h"

typedef struct {
    const char *file;
    pool *strings; /* takes the strings that are read */
    size_t spent;  /* work so far, which aliases could otherwise make endless */
    failure *why;
} field_reader;

typedef struct {
    const char *key;
    int line;
    const document_node *value;
} map_field;

typedef ARRAY(map_field) map_fields;

/* A map's own fields, then those that `<<` merges in and it does not override. A key that is given
 * twice is bad input; with `exact_keys` unset, keys that word_equal() joins count as one. `what`
 * names the map in messages. The caller frees `fields`, also after a failure. */
status fields_of_map(field_reader *reader, const map_field *map, const char *what, bool exact_keys,
                     map_fields *fields);

/* One value that is not empty. */
status field_string(field_reader *reader, const map_field *field, const char **value);
/* The index in `choices`, which ends with NULL. */
status field_choice(field_reader *reader, const map_field *field, const char *const *choices,
                    size_t *index);
status field_flag(field_reader *reader, const map_field *field, bool *value);
/* Fails, with the likely cause. `suggestion` is optional. */
status field_unknown(field_reader *reader, const map_field *field, const char *suggestion);

/* Whether `typed` is `known` apart from letter case, and spaces or hyphens for underscores. */
bool word_equal(const char *typed, const char *known);

#endif
