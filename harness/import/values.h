/* The JSON values in a file of results, as tools write them and as people save and paste them. */
#ifndef KGATE_IMPORT_VALUES_H
#define KGATE_IMPORT_VALUES_H

#include <jansson.h>

#include "import/importer.h"

/* The whole input as UTF-8 with LF line ends, followed by the scanner's padding. */
status values_read_text(import_job *job, text *content, failure *why);

typedef status value_reader(import_job *job, json_t *value, failure *why);

/* Gives `read` each object or array that starts a line or follows another, and passes over the text
 * around them. Every number is a real, NaN is null and Infinity is "inf". `flags` are Jansson's. */
status values_read(import_job *job, size_t flags, value_reader *read, failure *why);

/* NaN unless it is a number, or a string that is one. */
double value_number(const json_t *object, const char *key);
/* "" unless it is a string. */
const char *value_string(const json_t *object, const char *key);

#endif
