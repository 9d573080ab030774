/* A profiler prints its events from a few format strings, so the text between one value and the
 * next, `, "ts": ` say, is nearly always what followed the same text before. Remembering these
 * heads lets one comparison stand in for the scan of a comma, white space, a key and a colon. A
 * head is used only when its bytes match, so what is remembered changes the speed and nothing else.
 */
#ifndef KGATE_IMPORT_CHROME_HEADS_H
#define KGATE_IMPORT_CHROME_HEADS_H

#include "import/json/scan.h"

enum { HEAD_BYTES = 32, HEAD_SUCCESSORS = 4, HEAD_SLOTS = 1024 };

typedef struct {
    char bytes[HEAD_BYTES];
    uint32_t mask; /* a bit for each of its bytes */
    uint8_t length;
    uint8_t place;   /* where in an event it was seen; never 0 */
    uint8_t meaning; /* the scanner's own note of what it says */
    uint16_t successors[HEAD_SUCCESSORS];
} member_head;

/* A zeroed one is empty. */
typedef struct {
    member_head start; /* what an event's first head succeeds */
    member_head slots[HEAD_SLOTS];
} head_memory;

SCAN_INLINE bool head_matches(const member_head *head, const char *at) {
#ifdef __SSE2__
    const __m128i *known = (const __m128i *)head->bytes;
    const __m128i *found = (const __m128i *)at;
    unsigned low =
        (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(known), _mm_loadu_si128(found)));
    unsigned high = (unsigned)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128(known + 1), _mm_loadu_si128(found + 1)));
    return (~(low | high << 16) & head->mask) == 0;
#else
    return memcmp(head->bytes, at, head->length) == 0;
#endif
}

/* The head at `at`, if it has followed `previous` before. */
SCAN_INLINE member_head *heads_predict(head_memory *memory, const member_head *previous, int place,
                                       const char *at) {
    for (int i = 0; i < HEAD_SUCCESSORS; i++) {
        member_head *head = &memory->slots[previous->successors[i]];
        if (head->place == place && head_matches(head, at)) {
            return head;
        }
    }
    return NULL;
}

/* Gives what the next head succeeds: `previous` itself when this one is too long to keep. */
member_head *heads_learn(head_memory *memory, member_head *previous, int place, json_slice head,
                         int meaning);

#endif
