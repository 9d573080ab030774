#include "base/encoding.h"

#include <string.h>

static void append_code(text *to, uint32_t code) {
    static const uint32_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1 + (size_t)(code >= 0x80) + (size_t)(code >= 0x800) + (size_t)(code > 0xffff);
    char bytes[4];
    for (size_t i = length - 1; i > 0; i--, code >>= 6) {
        bytes[i] = (char)(0x80 | (code & 0x3f));
    }
    bytes[0] = (char)(leads[length] | code);
    text_append_bytes(to, bytes, length);
}

static status from_utf16(const unsigned char *bytes, size_t length, size_t high_byte, text *to,
                         failure *why) {
    uint32_t pending = 0;
    bool valid = length % 2 == 0;
    for (size_t at = 0; valid && at < length; at += 2) {
        uint32_t unit = (uint32_t)bytes[at + high_byte] << 8 | bytes[at + 1 - high_byte];
        valid = (unit >> 10 == 0x37) == (pending != 0);
        if (pending) {
            append_code(to, 0x10000 + ((pending & 0x3ff) << 10 | (unit & 0x3ff)));
            pending = 0;
        } else if (unit >> 10 == 0x36) {
            pending = unit;
        } else {
            append_code(to, unit);
        }
    }
    return valid && !pending ? STATUS_OK
                             : FAIL(why, STATUS_BAD_INPUT, "its UTF-16 text is damaged or cut off");
}

/* Keeps valid UTF-8, so that a file which two editors have touched still reads. */
static void from_bytes(const text *raw, text *to) {
    static const uint16_t windows[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    for (size_t at = 0; at < raw->length;) {
        size_t length = utf8_sequence_bytes(raw->bytes + at);
        if (length > 0) {
            text_append_bytes(to, raw->bytes + at, length);
            at += length;
        } else {
            unsigned char byte = (unsigned char)raw->bytes[at++];
            append_code(to, byte < 0xa0 ? windows[byte - 0x80] : byte);
        }
    }
}

static status to_utf8(const char *bytes, size_t length, text *to, failure *why) {
    const unsigned char *at = (const unsigned char *)bytes;
    if (length >= 2 && ((at[0] == 0xff && at[1] == 0xfe) || (at[0] != 0 && at[1] == 0))) {
        return from_utf16(at, length, 1, to, why);
    }
    if (length >= 2 && ((at[0] == 0xfe && at[1] == 0xff) || (at[0] == 0 && at[1] != 0))) {
        return from_utf16(at, length, 0, to, why);
    }
    text terminated = {0};
    text_append_bytes(&terminated, bytes, length);
    from_bytes(&terminated, to);
    to->exhausted |= terminated.exhausted;
    text_free(&terminated);
    return STATUS_OK;
}

static status append_lines(const text *utf8, text *decoded, failure *why) {
    static const char mark[] = "\xef\xbb\xbf";
    const char *at = text_string(utf8);
    if (strlen(at) != utf8->length) {
        return FAIL(why, STATUS_BAD_INPUT, "it holds NUL bytes, so it is not UTF-8 or UTF-16 text");
    }
    text_append(decoded, "");
    while (*at) {
        /* Files that were joined have a mark at the start of each part. */
        while (string_starts_with(at, mark)) {
            at += sizeof mark - 1;
        }
        size_t length = strcspn(at, "\r\n");
        text_append_bytes(decoded, at, length);
        at += length;
        if (*at) {
            text_append(decoded, "\n");
            at += string_starts_with(at, "\r\n") ? 2 : 1;
        }
    }
    return utf8->exhausted || decoded->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

status encoding_decode(const char *bytes, size_t length, text *decoded, failure *why) {
    text utf8 = {0};
    status outcome = to_utf8(bytes, length, &utf8, why);
    if (outcome == STATUS_OK) {
        outcome = append_lines(&utf8, decoded, why);
    }
    text_free(&utf8);
    return outcome;
}
