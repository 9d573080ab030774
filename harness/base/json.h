/* Jansson values from kgate's own, which may hold stray bytes and non-finite numbers. */
#ifndef KGATE_BASE_JSON_H
#define KGATE_BASE_JSON_H

#include <jansson.h>

#include "base/array.h"

/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
json_t *json_from_string(const char *string);
json_t *json_from_strings(const string_array *strings);
/* A whole number gives an integer, and NaN or infinity gives null. */
json_t *json_from_number(double value);
/* json_object_set_new for a key that may not be UTF-8. */
void json_put(json_t *object, const char *key, json_t *value);

#endif
