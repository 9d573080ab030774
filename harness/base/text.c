#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/array.h"

void text_append_bytes(text *to, const char *bytes, size_t length) {
    size_t wanted = to->length + length + 1;
    if (wanted > to->capacity && !array_grow(&to->bytes, &to->capacity, wanted, 1)) {
        to->exhausted = true;
        return;
    }
    if (length > 0) {
        memcpy(to->bytes + to->length, bytes, length);
    }
    to->length += length;
    to->bytes[to->length] = '\0';
}

void text_append(text *to, const char *string) {
    text_append_bytes(to, string, strlen(string));
}

void text_format(text *to, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, values);
    va_end(values);
    if (length < 0) {
        to->exhausted = true;
        return;
    }
    text_append_bytes(to, formatted, (size_t)length);
    free(formatted);
}

size_t utf8_sequence_bytes(const char *string) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)string;
    if (at[0] < 0x80) {
        return 1;
    }
    if (at[0] < 0xc0 || at[0] > 0xf4) {
        return 0;
    }
    size_t length = 2 + (size_t)(at[0] >= 0xe0) + (size_t)(at[0] >= 0xf0);
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static void append_cleaned(text *to, const char *string, bool keep_controls) {
    while (*string) {
        const unsigned char *at = (const unsigned char *)string;
        size_t length = utf8_sequence_bytes(string);
        bool control = at[0] < ' ' || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
        if (length == 0) {
            text_append(to, "\xef\xbf\xbd");
            length = 1;
        } else if (control && !keep_controls) {
            text_append(to, " ");
        } else {
            text_append_bytes(to, string, length);
        }
        string += length;
    }
}

void text_append_utf8(text *to, const char *string) {
    append_cleaned(to, string, true);
}

void text_append_printable(text *to, const char *string) {
    append_cleaned(to, string, false);
}

void text_append_shell_word(text *to, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++) {
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=./:,@%", *at));
    }
    if (plain) {
        text_append(to, word);
        return;
    }
    text_append(to, "'");
    for (const char *at = word; *at; at++) {
        if (*at == '\'') {
            text_append(to, "'\\''");
        } else {
            text_append_bytes(to, at, 1);
        }
    }
    text_append(to, "'");
}

const char *text_string(const text *from) {
    return from->bytes ? from->bytes : "";
}

void text_clear(text *buffer) {
    buffer->length = 0;
    if (buffer->bytes) {
        buffer->bytes[0] = '\0';
    }
}

void text_free(text *buffer) {
    free(buffer->bytes);
    *buffer = (text){0};
}

bool string_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool string_to_integer(const char *string, int64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(string, &end, 10);
    return end != string && *end == '\0' && errno == 0 && !isspace((unsigned char)*string);
}

bool string_to_real(const char *string, double *value) {
    char *end = NULL;
    *value = strtod(string, &end);
    return end != string && *end == '\0' && isfinite(*value) && !strpbrk(string, " \t\r\nxX");
}

bool string_resembles(const char *typed, const char *known) {
    enum { LONGEST = 63 };
    size_t known_length = strlen(known);
    if (known_length > LONGEST || strlen(typed) > LONGEST) {
        return false;
    }
    /* Edit distance, one row at a time. */
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= known_length; j++) {
        row[j] = j;
    }
    for (const char *at = typed; *at; at++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= known_length; j++) {
            bool differs = tolower((unsigned char)*at) != tolower((unsigned char)known[j - 1]);
            size_t replaced = diagonal + differs;
            size_t shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[known_length] <= (known_length > 4 ? 2U : 1U);
}

/* Keeps the set of name positions that the pattern so far can reach, so no pattern backtracks. */
static bool match(const char *pattern, const char *name, bool levels) {
    size_t literal = strcspn(pattern, "*");
    if (strncmp(pattern, name, literal) != 0) {
        return false;
    }
    pattern += literal;
    name += literal;
    size_t length = strlen(name);
    if (*pattern == '\0') {
        return length == 0;
    }
    bool *reached = calloc(length + 1, sizeof *reached);
    if (!reached) {
        return false;
    }
    reached[0] = true;
    for (; *pattern; pattern++) {
        if (*pattern == '*') {
            bool crosses = !levels || pattern[1] == '*';
            for (size_t i = 0; i < length; i++) {
                reached[i + 1] |= reached[i] && (crosses || name[i] != '/');
            }
            continue;
        }
        for (size_t i = length; i > 0; i--) {
            reached[i] = reached[i - 1] && name[i - 1] == *pattern;
        }
        reached[0] = false;
    }
    bool matched = reached[length];
    free(reached);
    return matched;
}

bool glob_match_levels(const char *pattern, const char *name) {
    return match(pattern, name, true);
}

bool glob_match(const char *pattern, const char *name) {
    return match(pattern, name, false);
}
