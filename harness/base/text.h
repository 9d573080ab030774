/* Building, parsing and matching strings. */
#ifndef KGATE_BASE_TEXT_H
#define KGATE_BASE_TEXT_H

#include "kgate_types.h"

/* A growing string. A zeroed one is empty. Check `exhausted` once, after the last append. */
typedef struct {
    char *bytes;
    size_t length, capacity;
    bool exhausted;
} text;

void text_append(text *to, const char *string);
void text_append_bytes(text *to, const char *bytes, size_t length);
void text_format(text *to, const char *format, ...) KG_PRINTF(2, 3);
/* Appends valid UTF-8: each stray byte becomes U+FFFD. */
void text_append_utf8(text *to, const char *string);
/* The same, and control characters become spaces: safe on a terminal and within one line. */
void text_append_printable(text *to, const char *string);
/* Appends one shell word, quoted if it has to be. */
void text_append_shell_word(text *to, const char *word);
/* Never NULL. Valid until the next append. */
const char *text_string(const text *from);
void text_clear(text *buffer);
void text_free(text *buffer);

/* Length of the valid UTF-8 sequence at `string`, or 0. */
size_t utf8_sequence_bytes(const char *string);

/* NULL equals only NULL. */
bool string_equal(const char *a, const char *b);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
/* The whole string must be one decimal integer, or one finite number. */
bool string_to_integer(const char *string, int64_t *value);
bool string_to_real(const char *string, double *value);
/* Whether `typed` is close enough to `known` to suggest it. */
bool string_resembles(const char *typed, const char *known);

/* In a result's name, `*` stays within one level and `**` crosses levels. All else is literal. */
bool glob_match_levels(const char *pattern, const char *name);
/* `*` matches anything, as kernel and range names need. All else is literal. */
bool glob_match(const char *pattern, const char *name);

#endif
