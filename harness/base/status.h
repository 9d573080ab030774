/* How library code fails: a status, which is also the exit status, and a one-line message. */
#ifndef KGATE_BASE_STATUS_H
#define KGATE_BASE_STATUS_H

#include <stdarg.h>

#include "kgate_types.h"

typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,      /* a gate or an output check failed */
    STATUS_BAD_INPUT = 2,   /* bad usage or input */
    STATUS_UNAVAILABLE = 3, /* could not measure or could not judge */
} status;

typedef struct {
    char message[1024];
} failure;

/* Control characters become spaces, so the message stays one line whatever text it quotes. */
void failure_set(failure *why, const char *format, ...) KG_PRINTF(2, 3);
void failure_set_list(failure *why, const char *format, va_list values) KG_PRINTF(2, 0);
/* Puts "CONTEXT: " before the message. */
void failure_prefix(failure *why, const char *format, ...) KG_PRINTF(2, 3);

/* Sets the message and yields `code`. A macro, so that the static analyser sees the value. */
#define FAIL(why, code, ...) (failure_set(why, __VA_ARGS__), (status)(code))
#define FAIL_MEMORY(why) FAIL(why, STATUS_UNAVAILABLE, "out of memory")

/* Returns from the calling function unless `call` gives STATUS_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        status tried_ = (call);                                                                    \
        if (tried_ != STATUS_OK) {                                                                 \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* Bad input outranks a breach, and a breach outranks "could not judge". */
status status_worse(status a, status b);

#endif
