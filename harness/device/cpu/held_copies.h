/* One thread's asynchronous copies into shared memory, on the strict device. Each spoils its
 * destination at once and arrives as late as a GPU may deliver it, so a missing wait or a stage
 * that is refilled too early gives a wrong answer. */
#ifndef KGATE_DEVICE_CPU_HELD_COPIES_H
#define KGATE_DEVICE_CPU_HELD_COPIES_H

#include "base/array.h"

typedef struct {
    void *to;
    const void *from;
    unsigned group;
} held_copy;

typedef struct {
    ARRAY(held_copy) waiting; /* oldest first */
    unsigned groups;          /* committed so far */
} held_copies;

/* Gives a fault, or NULL. */
const char *copies_hold(held_copies *copies, void *to, const void *from);
/* Delivers every committed group but the newest `pending`. */
void copies_release(held_copies *copies, unsigned pending);

#endif
