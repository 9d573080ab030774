#include "checks.h"

#include <inttypes.h>
#include <math.h>

enum { ENOUGH_TO_AVERAGE = 50 };

int64_t given_integer(kg_case *c, const kg_tensor *tensor, int64_t index, int64_t min,
                      int64_t max) {
    double value = kg_tensor_get(tensor, index);
    if (value >= (double)min && value <= (double)max && value == floor(value)) {
        return (int64_t)value;
    }
    kg_reject(c, "%s holds %.10g, but takes whole numbers from %" PRId64 " to %" PRId64,
              tensor->name, value, min, max);
    return min;
}

void skip_unless_memory(kg_case *c, double bytes, const char *advice) {
    double free_bytes = (double)kg_device_capacity(c).memory_bytes;
    if (kg_ok(c) && bytes > free_bytes) {
        kg_skip(c, "this case needs %.1f GB and the device has %.1f GB free; try %s", bytes / 1e9,
                free_bytes / 1e9, advice);
    }
}

double bf16_gate(double typical, int roundings, int64_t count) {
    return count >= ENOUGH_TO_AVERAGE ? typical : fmax(typical, roundings * 0x1p-8);
}
