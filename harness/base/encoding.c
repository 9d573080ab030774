#include "base/encoding.h"

#include <iconv.h>
#include <string.h>

static bool append_converted(text *to, const char *charset, const char *bytes, size_t length) {
    iconv_t converter = iconv_open("UTF-8", charset);
    bool valid = (intptr_t)converter != -1;
    for (char *at = (char *)bytes; valid && length > 0;) {
        char piece[4096];
        char *out = piece;
        iconv(converter, &at, &length, &out, &(size_t){sizeof piece});
        text_append_bytes(to, piece, (size_t)(out - piece));
        valid = out > piece;
    }
    if ((intptr_t)converter != -1) {
        iconv_close(converter);
    }
    return valid;
}

/* Keeps valid UTF-8, so that a file which two editors have touched still reads. */
static void from_bytes(const text *raw, text *to) {
    for (size_t at = 0; at < raw->length;) {
        size_t length = utf8_sequence_bytes(raw->bytes + at);
        if (length > 0) {
            text_append_bytes(to, raw->bytes + at, length);
        } else if (!append_converted(to, "WINDOWS-1252", raw->bytes + at, 1)) {
            text_append(to, "\ufffd");
        }
        at += length > 0 ? length : 1;
    }
}

const char *encoding_wide_charset(const char *bytes, size_t length) {
    const unsigned char *at = (const unsigned char *)bytes;
    return length < 2                                                       ? NULL
           : (at[0] == 0xff && at[1] == 0xfe) || (at[0] != 0 && at[1] == 0) ? "UTF-16LE"
           : (at[0] == 0xfe && at[1] == 0xff) || (at[0] == 0 && at[1] != 0) ? "UTF-16BE"
                                                                            : NULL;
}

static status to_utf8(const char *bytes, size_t length, text *to, failure *why) {
    const char *wide = encoding_wide_charset(bytes, length);
    if (wide) {
        return append_converted(to, wide, bytes, length)
                   ? STATUS_OK
                   : FAIL(why, STATUS_BAD_INPUT, "its UTF-16 text is damaged or cut off");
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
