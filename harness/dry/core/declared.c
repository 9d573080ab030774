/* A library that is linked against the driver loads only if each of its imports is defined. So
 * every function that cuda.h declares gets a definition here, which a modelled one overrides. In a
 * build with no headers the list is empty, and the loader names what is missing. */
#include "dry/core/process.h"

#define DECLARED(name)                                                                             \
    DRY_EXPORT __attribute__((weak)) cuda_error name(void) {                                       \
        return refuse_unmodelled(#name);                                                           \
    }
#include "driver-functions.inc"
