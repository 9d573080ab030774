#include "dry/core/traps.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/names.h"
#include "collect/library/attachment.h"
#include "collect/library/spool_writer.h"
#include "dry/core/library.h"

/* Applies a macro to the octal numbers from 0 to 03777. */
// clang-format off
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define SQUARED(f, n) EIGHT(f, n##0) EIGHT(f, n##1) EIGHT(f, n##2) EIGHT(f, n##3) \
                      EIGHT(f, n##4) EIGHT(f, n##5) EIGHT(f, n##6) EIGHT(f, n##7)
#define CUBED(f, n) SQUARED(f, n##0) SQUARED(f, n##1) SQUARED(f, n##2) SQUARED(f, n##3) \
                    SQUARED(f, n##4) SQUARED(f, n##5) SQUARED(f, n##6) SQUARED(f, n##7)
#define EACH_TRAP(f) CUBED(f, 00) CUBED(f, 01) CUBED(f, 02) CUBED(f, 03)
// clang-format on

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
