/* Ctrl-C and its kin, for work that has children or temporary files to clean up.
 *
 * Until interrupt_catch() a signal ends the program at once. After it, blocking calls return EINTR,
 * loops notice interrupt_signal() and unwind, and `main` ends the program by that signal. */
#ifndef KGATE_BASE_INTERRUPT_H
#define KGATE_BASE_INTERRUPT_H

#include "base/status.h"

/* Catches SIGINT, SIGTERM and SIGHUP, unless they are ignored. */
void interrupt_catch(void);
/* Restores the default action: for a forked child, and for `main` before it raises the signal. */
void interrupt_release(void);
/* The signal that arrived, or 0. */
int interrupt_signal(void);
/* STATUS_UNAVAILABLE once a signal has arrived. */
status interrupt_check(failure *why);

#endif
