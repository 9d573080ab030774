/* A third of PyTorch's events are arrows between the others, which kgate has no use for. */
#ifndef KGATE_IMPORT_CHROME_FLOWS_H
#define KGATE_IMPORT_CHROME_FLOWS_H

#include "import/json/scan.h"

typedef struct {
    const char *end; /* just past it; NULL for any other event */
    bool arrives;    /* the arrow's head, and not its tail */
    /* Damage changes this, so an arrow may be passed over if it has as many as one that was
     * scanned in full. */
    int quotes;
} flow_glance;

/* At an event's opening brace. */
SCAN_INLINE flow_glance flow_at(const char *at) {
    static const char head[] = "\"ph\": \"";
    flow_glance flow = {0};
#ifdef __SSE2__
    at = json_skip_space(at + 1);
    flow.arrives = at[sizeof head - 1] == 'f';
    if ((!flow.arrives && at[sizeof head - 1] != 's') || memcmp(at, head, sizeof head - 1) != 0) {
        return flow;
    }
    const __m128i quote = _mm_set1_epi8('"');
    __m128i quotes = _mm_setzero_si128();
    for (const char *limit = at + UINT8_MAX; at < limit; at += sizeof quote) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(0x20)); /* brackets become braces */
        int stops =
            _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(_mm_cmpeq_epi8(folded, _mm_set1_epi8('{')),
                                                        _mm_cmpeq_epi8(folded, _mm_set1_epi8('}'))),
                                           _mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
        __m128i found = _mm_cmpeq_epi8(bytes, quote);
        if (stops != 0) {
            int stop = __builtin_ctz((unsigned)stops);
            __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            found = _mm_and_si128(found, _mm_cmplt_epi8(places, _mm_set1_epi8((char)stop)));
            quotes = _mm_sad_epu8(_mm_sub_epi8(quotes, found), _mm_setzero_si128());
            flow.quotes = _mm_extract_epi16(quotes, 0) + _mm_extract_epi16(quotes, 4);
            flow.end = at[stop] == '}' ? at + stop + 1 : NULL;
            break;
        }
        quotes = _mm_sub_epi8(quotes, found);
    }
#else
    (void)at, (void)head;
#endif
    return flow;
}

#endif
