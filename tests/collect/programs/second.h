#ifndef KGATE_TESTS_COLLECT_PROGRAMS_SECOND_H
#define KGATE_TESTS_COLLECT_PROGRAMS_SECOND_H

/* In a second shared object, which NVTX initialises on its own. */
void second_pop(void);

#endif
