#include "base/status.h"

#include <stdio.h>

void failure_set_list(failure *why, const char *format, va_list values) {
    /* The arguments may point into the old message. */
    failure fresh = {{0}};
    vsnprintf(fresh.message, sizeof fresh.message, format, values);
    for (char *at = fresh.message; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f) {
            *at = ' ';
        }
    }
    *why = fresh;
}

void failure_set(failure *why, const char *format, ...) {
    va_list values;
    va_start(values, format);
    failure_set_list(why, format, values);
    va_end(values);
}

void failure_prefix(failure *why, const char *format, ...) {
    failure context;
    va_list values;
    va_start(values, format);
    failure_set_list(&context, format, values);
    va_end(values);
    failure_set(why, "%s: %s", context.message, why->message);
}

status status_worse(status a, status b) {
    static const int rank[] = {
        [STATUS_OK] = 0, [STATUS_UNAVAILABLE] = 1, [STATUS_FAILED] = 2, [STATUS_BAD_INPUT] = 3};
    return rank[a] >= rank[b] ? a : b;
}
