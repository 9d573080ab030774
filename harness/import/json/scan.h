/* Scans JSON where it lies, and forgives what costs no guess: any bytes in a string, unknown
 * escapes, bare words such as N/A, missing values and trailing commas.
 *
 * The text must be followed by INPUT_PADDING zero bytes. Nothing here allocates. */
#ifndef KGATE_IMPORT_JSON_SCAN_H
#define KGATE_IMPORT_JSON_SCAN_H

#include <endian.h>
#include <string.h>

#include "base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { MOST_NESTING = 200 };

/* Inlined for certain, which keeps a cursor in registers. */
#define SCAN_INLINE static inline __attribute__((always_inline))

/* A string's bytes without its quotes, still escaped; or the text of any other value. */
typedef struct {
    const char *start; /* NULL when absent */
    size_t length;
} json_slice;

/* After a failure `at` is where the scan stopped: at `end` if more text might help. */
typedef struct {
    const char *at, *end;
    bool too_deep;
} json_cursor;

#define SLICE_IS(slice, literal)                                                                   \
    ((slice).length == sizeof(literal) - 1 &&                                                      \
     memcmp((slice).start, literal, sizeof(literal) - 1) == 0)

/* The first eight bytes of a slice, with zeros for those that it lacks. */
SCAN_INLINE uint64_t json_slice_word(json_slice slice) {
    uint64_t word = 0;
    if (slice.length > 0) {
        memcpy(&word, slice.start, sizeof word);
    }
    return slice.length >= sizeof word ? word
                                       : le64toh(word) & ((UINT64_C(1) << 8 * slice.length) - 1);
}

SCAN_INLINE bool json_is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

SCAN_INLINE const char *json_skip_space(const char *at) {
    if ((unsigned char)at[0] > ' ') {
        return at;
    }
    if (at[0] == ' ' && (unsigned char)at[1] > ' ') {
        return at + 1;
    }
#ifdef __SSE2__
    for (;;) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i blanks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(' ')),
                                      _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
        at += __builtin_ctz(~(unsigned)_mm_movemask_epi8(blanks));
        if (!json_is_space(*at)) {
            return at;
        }
        at++;
    }
#else
    return at + strspn(at, " \n\t\r");
#endif
}

/* The next quote, backslash or zero byte. */
SCAN_INLINE const char *json_find_string_stop(const char *at) {
#ifdef __SSE2__
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i stops = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                     _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        int found =
            _mm_movemask_epi8(_mm_or_si128(stops, _mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
        if (found != 0) {
            return at + __builtin_ctz((unsigned)found);
        }
    }
#else
    return at + strcspn(at, "\"\\");
#endif
}

/* The next byte that cannot be part of a number or a bare word. */
SCAN_INLINE const char *json_find_word_stop(const char *at) {
#ifdef __SSE2__
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(0x20)); /* brackets become braces */
        __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8('"')), bytes);
        __m128i stops = _mm_or_si128(_mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(','))),
                                     _mm_or_si128(_mm_cmpeq_epi8(folded, _mm_set1_epi8('}')),
                                                  _mm_cmpeq_epi8(folded, _mm_set1_epi8('{'))));
        int found = _mm_movemask_epi8(stops);
        if (found != 0) {
            return at + __builtin_ctz((unsigned)found);
        }
    }
#else
    while ((unsigned char)*at > '"' && !strchr(",[]{}", *at)) {
        at++;
    }
    return at;
#endif
}

/* So many zero bytes in a row are no string's: a crash left part of the file unwritten. */
static const char json_hole[16];

/* From an opening quote to just past the closing one. */
SCAN_INLINE bool json_scan_string(json_cursor *cursor, json_slice *string) {
    const char *start = cursor->at + 1;
    const char *at = json_find_string_stop(start);
    while (*at != '"') {
        if (cursor->end - at > (ptrdiff_t)sizeof json_hole &&
            memcmp(at, json_hole, sizeof json_hole) == 0) {
            cursor->at = at;
            return false;
        }
        at += *at == '\\' ? 2 : 1;
        if (at >= cursor->end) {
            cursor->at = cursor->end;
            return false;
        }
        at = json_find_string_stop(at);
    }
    *string = (json_slice){start, (size_t)(at - start)};
    cursor->at = at + 1;
    return true;
}

/* From an opening bracket or brace to just past its partner. */
bool json_scan_container(json_cursor *cursor);

SCAN_INLINE bool json_scan_value(json_cursor *cursor, json_slice *value) {
    const char *start = cursor->at;
    if (*start == '"') {
        return json_scan_string(cursor, value);
    }
    if (*start != '{' && *start != '[') {
        cursor->at = json_find_word_stop(start);
    } else {
        json_cursor inner = *cursor;
        bool closed = json_scan_container(&inner);
        *cursor = inner;
        if (!closed) {
            return false;
        }
    }
    *value = (json_slice){start, (size_t)(cursor->at - start)};
    return true;
}

typedef enum { MEMBER_FOUND, MEMBER_NONE, MEMBER_BROKEN } member_outcome;

/* From an object's opening brace, or from the end of a member's value, to the start of the next
 * value; or to just past the closing brace. */
SCAN_INLINE member_outcome json_next_member(json_cursor *cursor, bool first, json_slice *key) {
    const char *at = cursor->at;
    if (!first) {
        at = json_skip_space(at);
    }
    if (first || *at == ',') {
        at = json_skip_space(at + 1);
        /* Optional members that were left out leave their commas behind. */
        while (*at == ',') {
            at = json_skip_space(at + 1);
        }
        cursor->at = at;
        if (*at == '"') {
            if (!json_scan_string(cursor, key)) {
                return MEMBER_BROKEN;
            }
            cursor->at = json_skip_space(cursor->at);
            if (*cursor->at != ':') {
                return MEMBER_BROKEN;
            }
            cursor->at = json_skip_space(cursor->at + 1);
            return MEMBER_FOUND;
        }
    }
    cursor->at = at + (*at == '}');
    return *at == '}' ? MEMBER_NONE : MEMBER_BROKEN;
}

/* These take a slice that was scanned already. */

/* A member of an object; absent if there is none, or if `object` is something else. */
json_slice json_slice_member(json_slice object, const char *key);
/* Moves `rest`, which starts as an array or an object, past its next item. `key` is for objects. */
bool json_slice_next(json_slice *rest, bool first, json_slice *key, json_slice *item);
bool json_slice_contains(json_slice slice, const char *part);
/* Appends a string's meaning. One with an escape that JSON lacks was never escaped, as in a Windows
 * path, and is appended as it stands. Zero bytes become U+FFFD. */
void json_slice_decode(json_slice string, text *decoded);
bool json_slice_integer(json_slice slice, int64_t *value);
bool json_slice_real(json_slice slice, double *value);
/* Microseconds as nanoseconds, exactly to the third decimal and rounded beyond it. */
bool json_slice_microseconds(json_slice slice, int64_t *ns);

#endif
