#include "device/cpu/held_copies.h"

#include <stdint.h>
#include <string.h>

enum { COPY_BYTES = 16 };

const char *copies_hold(held_copies *copies, void *to, const void *from) {
    if (((uintptr_t)to | (uintptr_t)from) % COPY_BYTES != 0) {
        return "an asynchronous copy's address is not a multiple of 16 bytes";
    }
    memset(to, 0xff, COPY_BYTES);
    held_copy copy = {to, from, copies->groups};
    return ARRAY_APPEND(&copies->waiting, copy) ? NULL : "there is no memory for its copies";
}

void copies_release(held_copies *copies, unsigned pending) {
    size_t kept = 0;
    for (size_t i = 0; i < copies->waiting.count; i++) {
        held_copy copy = copies->waiting.items[i];
        if (copies->groups - copy.group > pending) {
            memcpy(copy.to, copy.from, COPY_BYTES);
        } else {
            copies->waiting.items[kept++] = copy;
        }
    }
    copies->waiting.count = kept;
}
