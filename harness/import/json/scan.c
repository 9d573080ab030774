#include "import/json/scan.h"

#include <endian.h>
#include <stdlib.h>

/* From an array's opening bracket, or the end of an item, to the next item or past the bracket. */
static member_outcome next_item(json_cursor *cursor, bool first) {
    const char *at = first ? cursor->at : json_skip_space(cursor->at);
    bool separated = first || *at == ',';
    if (separated) {
        at = json_skip_space(at + 1);
    }
    cursor->at = at + (*at == ']');
    return *at == ']' ? MEMBER_NONE : separated ? MEMBER_FOUND : MEMBER_BROKEN;
}

bool json_scan_container(json_cursor *cursor) {
    bool is_object[MOST_NESTING];
    size_t depth = 0;
    do {
        json_slice ignored;
        bool opens = *cursor->at == '{' || *cursor->at == '[';
        if (opens) {
            if (depth == MOST_NESTING) {
                cursor->too_deep = true;
                return false;
            }
            is_object[depth++] = *cursor->at == '{';
        } else if (*cursor->at != '"') {
            cursor->at = json_find_word_stop(cursor->at);
        } else if (!json_scan_string(cursor, &ignored)) {
            return false;
        }
        member_outcome next = MEMBER_NONE;
        for (bool first = opens; depth > 0 && next == MEMBER_NONE; first = false) {
            next = is_object[depth - 1] ? json_next_member(cursor, first, &ignored)
                                        : next_item(cursor, first);
            depth -= next == MEMBER_NONE;
        }
        if (next == MEMBER_BROKEN) {
            return false;
        }
    } while (depth > 0);
    return true;
}

bool json_slice_next(json_slice *rest, bool first, json_slice *key, json_slice *item) {
    if (rest->length == 0 || (first && *rest->start != (key ? '{' : '['))) {
        return false;
    }
    json_cursor cursor = {rest->start, rest->start + rest->length, false};
    member_outcome next = key ? json_next_member(&cursor, first, key) : next_item(&cursor, first);
    if (next != MEMBER_FOUND || !json_scan_value(&cursor, item) || cursor.at >= cursor.end) {
        return false;
    }
    *rest = (json_slice){cursor.at, (size_t)(cursor.end - cursor.at)};
    return true;
}

json_slice json_slice_member(json_slice object, const char *key) {
    json_slice name;
    json_slice value;
    for (bool first = true; json_slice_next(&object, first, &name, &value); first = false) {
        if (name.length == strlen(key) && memcmp(name.start, key, name.length) == 0) {
            return value;
        }
    }
    return (json_slice){0};
}

bool json_slice_contains(json_slice slice, const char *part) {
    return slice.start && memmem(slice.start, slice.length, part, strlen(part)) != NULL;
}

/* The code unit of a \uXXXX at `at`, or -1. */
static long read_code_unit(const char *at, const char *end) {
    char digits[5] = {0};
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static void append_code_point(text *to, long point) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    if (point == 0 || (point >= 0xd800 && point < 0xe000)) {
        point = 0xfffd;
    }
    int following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    char bytes[4] = {(char)(leads[following] | point >> 6 * following)};
    for (int i = 1; i <= following; i++) {
        bytes[i] = (char)(0x80 | (point >> 6 * (following - i) & 0x3f));
    }
    text_append_bytes(to, bytes, (size_t)following + 1);
}

/* Gives the bytes that the escape takes, or 0 if JSON has no such escape. */
static size_t read_escape(const char *at, const char *end, long *point) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = at + 1 < end && at[1] ? strchr(letters, at[1]) : NULL;
    if (letter) {
        *point = (unsigned char)meanings[letter - letters];
        return 2;
    }
    *point = read_code_unit(at, end);
    long low = *point >= 0xd800 && *point < 0xdc00 ? read_code_unit(at + 6, end) : -1;
    if (low >= 0xdc00 && low < 0xe000) {
        *point = 0x10000 + ((*point - 0xd800) << 10) + (low - 0xdc00);
        return 12;
    }
    return *point < 0 ? 0 : 6;
}

static bool was_escaped(const char *at, const char *end) {
    while (at < end) {
        long point;
        size_t length = *at == '\\' ? read_escape(at, end, &point) : 1;
        if (length == 0 || *at == '"') {
            return false;
        }
        at += length;
    }
    return true;
}

void json_slice_decode(json_slice string, text *decoded) {
    if (string.length == 0) {
        return;
    }
    const char *end = string.start + string.length;
    bool escaped = was_escaped(string.start, end);
    const char *plain = string.start;
    for (const char *at = plain; at < end;) {
        if (*at != '\0' && (*at != '\\' || !escaped)) {
            at++;
            continue;
        }
        text_append_bytes(decoded, plain, (size_t)(at - plain));
        long point = 0;
        at += *at == '\0' ? 1 : read_escape(at, end, &point);
        append_code_point(decoded, point);
        plain = at;
    }
    text_append_bytes(decoded, plain, (size_t)(end - plain));
}

SCAN_INLINE bool is_digit(char byte) {
    return (unsigned)(byte - '0') < 10;
}

/* One to eight digits, all at once: pairs of digits first, then pairs of those, and so on. */
SCAN_INLINE bool read_few_digits(const char *at, size_t count, uint64_t *value) {
    const uint64_t each = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = (le64toh(word) ^ each * '0') << 8 * (sizeof word - count);
    if (((word + each * 6) | word) & each * 0xf0) {
        return false;
    }
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *value = (word * 10000 + (word >> 32)) & 0xffffffff;
    return true;
}

/* The usual number, of up to 16 digits, without a loop whose length is hard to predict. */
SCAN_INLINE bool read_usual_digits(const char *at, size_t count, uint64_t *value) {
    uint64_t high;
    if (count <= 8) {
        return count > 0 && read_few_digits(at, count, value);
    }
    if (count > 16 || !read_few_digits(at, count - 8, &high) ||
        !read_few_digits(at + count - 8, 8, value)) {
        return false;
    }
    *value += high * 100000000;
    return true;
}

/* Moves past up to 19 digits, which always fit. */
SCAN_INLINE const char *read_digits(const char *at, const char *end, uint64_t *value) {
    const char *limit = end - at > 19 ? at + 19 : end;
    uint64_t number = 0;
    for (; at < limit && is_digit(*at); at++) {
        number = number * 10 + (uint64_t)(*at - '0');
    }
    *value = number;
    return at;
}

bool json_slice_real(json_slice slice, double *value) {
    char copy[64];
    if (slice.length == 0 || slice.length >= sizeof copy) {
        return false;
    }
    memcpy(copy, slice.start, slice.length);
    copy[slice.length] = '\0';
    return strspn(copy, "+-.0123456789eE") == slice.length && string_to_real(copy, value);
}

bool json_slice_integer(json_slice slice, int64_t *value) {
    if (slice.length == 0) {
        return false;
    }
    const char *digits = slice.start + (*slice.start == '-');
    const char *end = slice.start + slice.length;
    uint64_t magnitude;
    if (read_usual_digits(slice.start, slice.length, &magnitude)) {
        *value = (int64_t)magnitude;
        return true;
    }
    if (digits < end && read_digits(digits, end, &magnitude) == end) {
        if (magnitude <= INT64_MAX) {
            *value = digits == slice.start ? (int64_t)magnitude : -(int64_t)magnitude;
        }
        return magnitude <= INT64_MAX;
    }
    /* Tools that pass a trace through floating point write 7.0 or 1e6. */
    double real;
    bool whole = json_slice_real(slice, &real) && real > -0x1p53 && real < 0x1p53 &&
                 real == (double)(int64_t)real;
    if (whole) {
        *value = (int64_t)real;
    }
    return whole;
}

/* For a number with an exponent, where every digit's place must be worked out. */
static bool read_scaled(const char *at, const char *end, uint64_t *ns) {
    const char *mark = at;
    while (mark < end && *mark != 'e' && *mark != 'E') {
        mark++;
    }
    const char *point = memchr(at, '.', (size_t)(mark - at));
    int64_t exponent;
    const char *power = mark + 1 + (end - mark > 1 && mark[1] == '+');
    if (power >= end || mark - at == (point != NULL) ||
        !json_slice_integer((json_slice){power, (size_t)(end - power)}, &exponent) ||
        exponent < -400 || exponent > 400) {
        return false;
    }
    int64_t whole_digits = ((point ? point : mark) - at) + exponent + 3;
    *ns = 0;
    for (int64_t place = 0; at < mark || place < whole_digits; place++) {
        at += at == point;
        if (at < mark && !is_digit(*at)) {
            return false;
        }
        unsigned digit = at < mark ? (unsigned)(*at++ - '0') : 0;
        if (place<whole_digits && * ns> INT64_MAX / 10) {
            return false;
        }
        *ns = place < whole_digits ? *ns * 10 + digit : *ns + (place == whole_digits && digit >= 5);
    }
    return true;
}

static bool read_any_microseconds(json_slice slice, int64_t *ns) {
    const char *digits = slice.start + (*slice.start == '-');
    const char *end = slice.start + slice.length;
    uint64_t whole;
    const char *at = read_digits(digits, end, &whole);
    bool fits = at > digits && whole <= INT64_MAX / 1000;
    uint64_t magnitude = whole * 1000;
    if (at < end && *at == '.') {
        static const unsigned worth[] = {100, 10, 1};
        size_t place = 0;
        for (at++; at < end && is_digit(*at); at++, place++) {
            magnitude +=
                place < 3 ? worth[place] * (unsigned)(*at - '0') : place == 3 && *at >= '5';
        }
    }
    if (!(at == end ? fits : read_scaled(digits, end, &magnitude)) || magnitude > INT64_MAX) {
        return false;
    }
    *ns = digits == slice.start ? (int64_t)magnitude : -(int64_t)magnitude;
    return true;
}

bool json_slice_microseconds(json_slice slice, int64_t *ns) {
    bool has_decimals = slice.length > 4 && slice.start[slice.length - 4] == '.';
    uint64_t whole;
    uint64_t decimals = 0;
    if (read_usual_digits(slice.start, slice.length - (has_decimals ? 4 : 0), &whole) &&
        whole < INT64_MAX / 1000 &&
        (!has_decimals || read_few_digits(slice.start + slice.length - 3, 3, &decimals))) {
        *ns = (int64_t)(whole * 1000 + decimals);
        return true;
    }
    return slice.length > 0 && read_any_microseconds(slice, ns);
}
