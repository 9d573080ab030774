/* Running a helper program, such as git or gnuplot, to its end. No shell is involved. */
#ifndef KGATE_BASE_PROCESS_H
#define KGATE_BASE_PROCESS_H

#include "base/status.h"
#include "base/text.h"

typedef struct {
    const char *const *words; /* NULL-terminated; the first is looked up on PATH */
    const char *folder;       /* optional working folder */
    bool with_errors;         /* collect standard error too; otherwise it is dropped */
} process_request;

/* Appends the program's output. STATUS_UNAVAILABLE: it could not start. STATUS_FAILED: it did not
 * exit with 0. */
status process_capture(const process_request *request, text *output, failure *why);
/* Appends "exited with status 2" or "was killed by signal 11 (Segmentation fault)". */
void process_describe_end(int wait_status, text *description);

#endif
