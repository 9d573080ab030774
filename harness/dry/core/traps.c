#include "dry/core/traps.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/names.h"
#include "collect/library/attachment.h"
#include "collect/library/spool_writer.h"
#include "dry/core/library.h"

/* Applies a macro to the octal numbers from 0 to 03777. */
#define EIGHT(apply, start)                                                                        \
    apply(start##0) apply(start##1) apply(start##2) apply(start##3) apply(start##4)                \
        apply(start##5) apply(start##6) apply(start##7)
#define SIXTY_FOUR(apply, start)                                                                   \
    EIGHT(apply, start##0)                                                                         \
    EIGHT(apply, start##1)                                                                         \
    EIGHT(apply, start##2) EIGHT(apply, start##3) EIGHT(apply, start##4) EIGHT(apply, start##5)    \
        EIGHT(apply, start##6) EIGHT(apply, start##7)
#define FIVE_HUNDRED_TWELVE(apply, start)                                                          \
    SIXTY_FOUR(apply, start##0)                                                                    \
    SIXTY_FOUR(apply, start##1)                                                                    \
    SIXTY_FOUR(apply, start##2) SIXTY_FOUR(apply, start##3) SIXTY_FOUR(apply, start##4)            \
        SIXTY_FOUR(apply, start##5) SIXTY_FOUR(apply, start##6) SIXTY_FOUR(apply, start##7)
#define EACH_TRAP(apply)                                                                           \
    FIVE_HUNDRED_TWELVE(apply, 00)                                                                 \
    FIVE_HUNDRED_TWELVE(apply, 01) FIVE_HUNDRED_TWELVE(apply, 02) FIVE_HUNDRED_TWELVE(apply, 03)

enum { TRAPS = 04000 };

typedef struct {
    const char *name;
    int error;
} trap;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static name_table names;
/* By the id of the name. The first serves once the others are taken. */
static trap traps[TRAPS] = {{"a function of NVIDIA's libraries", 1}};

void dry_unmodelled(const char *what) {
    failure line;
    failure_set(&line, "the dry run does not model %s" UNMODELLED_REMEDY, what);
    attach_to_recording();
    spool_note_loss(0, line.message, clock_now_ns(), SPOOL_FOR_EVER);
}

__attribute__((noinline)) static int spring(size_t index) {
    dry_unmodelled(traps[index].name);
    return traps[index].error;
}

#define DEFINE(number)                                                                             \
    static int trap_##number(void) {                                                               \
        return spring(number);                                                                     \
    }
EACH_TRAP(DEFINE)

#define LIST(number) trap_##number,
static int (*const functions[TRAPS])(void) = {EACH_TRAP(LIST)};

void *trap_for(const char *name, int error) {
    pthread_mutex_lock(&lock);
    name_id id = names_intern(&names, name, strlen(name));
    size_t index = id < TRAPS ? id : 0;
    if (index > 0) {
        traps[index] = (trap){names_string(&names, id), error};
    }
    pthread_mutex_unlock(&lock);
    return __extension__(void *) functions[index];
}
