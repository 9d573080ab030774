#include "reports/plot/shorten.h"

static bool starts_character(char byte) {
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static size_t offset_of_character(const text *in, size_t index) {
    size_t at = 0;
    while (at < in->length && !(starts_character(in->bytes[at]) && index-- == 0)) {
        at++;
    }
    return at;
}

void shorten_middle(text *to, const char *string, size_t characters) {
    text clean = {0};
    text_append_printable(&clean, string);
    size_t count = 0;
    for (size_t i = 0; i < clean.length; i++) {
        count += starts_character(clean.bytes[i]);
    }
    if (count <= characters) {
        text_append(to, text_string(&clean));
    } else if (characters > 0) {
        size_t tail = (characters - 1) / 3;
        text_append_bytes(to, clean.bytes, offset_of_character(&clean, characters - 1 - tail));
        text_append(to, "…");
        text_append(to, clean.bytes + offset_of_character(&clean, count - tail));
    }
    to->exhausted |= clean.exhausted;
    text_free(&clean);
}
