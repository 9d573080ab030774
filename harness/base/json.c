#include "base/json.h"

#include <math.h>

#include "base/text.h"

json_t *json_from_string(const char *string) {
    if (!string) {
        return json_null();
    }
    text clean = {0};
    text_append_utf8(&clean, string);
    json_t *value = json_string(text_string(&clean));
    text_free(&clean);
    return value;
}

json_t *json_from_strings(const string_array *strings) {
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++) {
        json_array_append_new(array, json_from_string(strings->items[i]));
    }
    return array;
}

json_t *json_from_number(double value) {
    if (!isfinite(value)) {
        return json_null();
    }
    bool whole = value == floor(value) && fabs(value) < 0x1p63;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

void json_put(json_t *object, const char *key, json_t *value) {
    text clean = {0};
    text_append_utf8(&clean, key);
    json_object_set_new(object, text_string(&clean), value);
    text_free(&clean);
}
