#include "tests/collect/programs/second.h"

#include <nvtx3/nvToolsExt.h>

void second_pop(void) {
    nvtxRangePop();
}
