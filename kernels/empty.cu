#include "kgate_kernel.h"

#include "empty.h"

KG_KERNEL(empty_kernel, empty_args) {
    (void)args;
}
