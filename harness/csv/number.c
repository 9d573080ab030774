#include "csv/number.h"

#include <math.h>

#include "base/text.h"

enum { LONGEST_NUMBER = 120 };

static size_t separator_bytes(const char *at, char decimal_mark) {
    static const char *const separators[] = {".",      ",",      " ",      "'",     "_",
                                             "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; *at != decimal_mark && i < COUNT_OF(separators); i++) {
        if (string_starts_with(at, separators[i])) {
            return strlen(separators[i]);
        }
    }
    return 0;
}

/* Copies the digits before the decimal mark. Groups have three digits, or two before the last
 * group as in India. NULL when they do not. */
static const char *copy_whole_part(const char *at, char decimal_mark, char **out) {
    bool leading_zero = *at == '0';
    const char *first_separator = NULL;
    for (;;) {
        size_t digits = strspn(at, "0123456789");
        *out = mempcpy(*out, at, digits);
        at += digits;
        size_t width = separator_bytes(at, decimal_mark);
        if (width == 0) {
            return !first_separator || digits == 3 ? at : NULL;
        }
        bool fits = first_separator ? digits >= 2 && strncmp(at, first_separator, width) == 0
                                    : digits >= 1 && !leading_zero;
        if (!fits || digits > 3) {
            return NULL;
        }
        first_separator = first_separator ? first_separator : at;
        at += width;
    }
}

double csv_number(csv_cell cell, char decimal_mark) {
    char typed[LONGEST_NUMBER + 1] = "";
    char plain[LONGEST_NUMBER + 1] = "";
    if (cell.length > LONGEST_NUMBER) {
        return NAN;
    }
    memcpy(typed, cell.start, cell.length);
    /* A leading apostrophe makes a spreadsheet keep a number as text. */
    const char *at = typed + (typed[0] == '\'');
    char *out = plain;
    if (string_starts_with(at, "\u2212")) {
        *out++ = '-';
        at += strlen("\u2212");
    } else if (*at == '-' || *at == '+') {
        *out++ = *at++;
    }
    at = copy_whole_part(at, decimal_mark, &out);
    if (!at) {
        return NAN;
    }
    if (*at == decimal_mark) {
        *out++ = '.';
        at++;
    }
    size_t rest = strspn(at, "0123456789eE+-");
    memcpy(out, at, rest);
    double value;
    return !at[rest] && string_to_real(plain, &value) ? value : NAN;
}
