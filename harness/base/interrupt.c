#include "base/interrupt.h"

#include <signal.h>

#include "base/array.h"

static volatile sig_atomic_t arrived;

static void remember(int signal_number) {
    arrived = signal_number;
}

static void set_handlers(void (*handler)(int)) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
            struct sigaction action = {.sa_handler = handler};
            sigaction(signals[i], &action, NULL);
        }
    }
}

void interrupt_catch(void) {
    set_handlers(remember);
}

void interrupt_release(void) {
    set_handlers(SIG_DFL);
}

int interrupt_signal(void) {
    return arrived;
}

status interrupt_check(failure *why) {
    return arrived ? FAIL(why, STATUS_UNAVAILABLE, "interrupted") : STATUS_OK;
}
