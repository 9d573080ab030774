/* A window that slides over a file or a pipe, gzipped or not. */
#ifndef KGATE_IMPORT_INPUT_H
#define KGATE_IMPORT_INPUT_H

#include "base/status.h"

/* This many zero bytes follow the window, so a scanner may read a little past its end. */
enum { INPUT_PADDING = 32 };

typedef struct {
    const char *at, *end; /* the unread bytes; a reader moves `at` */
    bool ended;           /* nothing follows `end` */
    const char *damage;   /* optional: why the gzip stream stopped before its end */
    const char *path;     /* set when the bytes are those of a regular file, as they lie there */

    int file;
    char *buffer;
    size_t capacity;
    struct input_gzip *gzip;
} import_input;

/* "-" is standard input. Fills the window. `path` must outlive `input`, which the caller closes,
 * also after a failure. */
status input_open(const char *path, import_input *input, failure *why);
/* Reads on, keeping the unread bytes, which move. Pointers into the window become invalid. */
status input_extend(import_input *input, failure *why);
void input_close(import_input *input);

static inline size_t input_unread(const import_input *input) {
    return (size_t)(input->end - input->at);
}

#endif
