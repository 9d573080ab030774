/* A cmocka fixture: `*state` is a kg_case of no suite, on the strict CPU device. */
#ifndef KGATE_TESTS_CPU_CASE_H
#define KGATE_TESTS_CPU_CASE_H

#include "tests/support/unit.h"

#include <stdlib.h>

#include "measure/case.h"

typedef struct {
    kg_case c;
    open_device device;
    case_data data;
    case_spec spec;
} cpu_case;

static inline int open_cpu_case(void **state) {
    cpu_case *whole = calloc(1, sizeof *whole);
    *state = whole;
    if (!whole) {
        return -1;
    }
    whole->c = (kg_case){.device = &whole->device, .data = &whole->data};
    whole->data.spec = &whole->spec;
    return (int)device_open((device_choice){.strict = true}, NULL, &whole->device, &whole->c.why);
}

static inline int close_cpu_case(void **state) {
    cpu_case *whole = *state;
    case_free(&whole->c);
    device_close(&whole->device);
    free(whole);
    return 0;
}

#define ON_CPU(test) cmocka_unit_test_setup_teardown(test, open_cpu_case, close_cpu_case)

#endif
