#include "import/chrome/heads.h"

#include "base/names.h"
#include "import/input.h"

_Static_assert((int)HEAD_BYTES <= (int)INPUT_PADDING, "a comparison reads a whole head");

member_head *heads_learn(head_memory *memory, member_head *previous, int place, json_slice head,
                         int meaning) {
    if (head.length > HEAD_BYTES) {
        return previous;
    }
    /* With the head before it in the hash, each shape of event gets predictions of its own. */
    size_t before = previous == &memory->start ? HEAD_SLOTS : (size_t)(previous - memory->slots);
    size_t slot = (hash_bytes(head.start, head.length) + before * 37) % HEAD_SLOTS;
    memmove(&previous->successors[1], &previous->successors[0],
            (HEAD_SUCCESSORS - 1) * sizeof previous->successors[0]);
    previous->successors[0] = (uint16_t)slot;
    member_head *learnt = &memory->slots[slot];
    memcpy(learnt->bytes, head.start, head.length);
    learnt->mask = (uint32_t)((UINT64_C(1) << head.length) - 1);
    learnt->length = (uint8_t)head.length;
    learnt->place = (uint8_t)place;
    learnt->meaning = (uint8_t)meaning;
    return learnt;
}
