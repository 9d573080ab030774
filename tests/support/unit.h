/* cmocka, after the headers that it needs first. */
#ifndef KGATE_TESTS_UNIT_H
#define KGATE_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Unlike cmocka's own comparison, this one fails on NaN. */
#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual);                                                                 \
        if (!(fabs(actual_ - (expected)) <= (tolerance))) {                                        \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, (double)(expected));              \
        }                                                                                          \
    } while (0)

#endif
