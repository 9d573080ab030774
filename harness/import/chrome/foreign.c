/* Other accelerators' traces look enough like PyTorch's to be read as zeros, so they are refused.
 */
#include "import/chrome/reader.h"

static status refuse(const char *what, failure *why) {
    return FAIL(why, STATUS_BAD_INPUT,
                "it is a trace of %s, which kgate cannot count; it reads PyTorch's traces of CUDA, "
                "ROCm and CPUs",
                what);
}

status foreign_check_category(json_slice category, failure *why) {
    static const struct {
        const char *part, *what;
    } signs[] = {{"xpu_", "an Intel GPU (XPU)"},
                 {"mtia", "MTIA"},
                 {"hpu_", "Intel Gaudi (HPU)"},
                 {"privateuse1", "a PrivateUse1 device"}};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (json_slice_contains(category, signs[i].part)) {
            return refuse(signs[i].what, why);
        }
    }
    if (json_slice_contains(category, "_runtime") || json_slice_contains(category, "_driver")) {
        failure what;
        failure_set(&what, "a device whose calls are filed under '%.*s'",
                    category.length < 64 ? (int)category.length : 64, category.start);
        return refuse(what.message, why);
    }
    return STATUS_OK;
}

/* Intel spells a direction as D2M or H2D. */
status foreign_check_copy(json_slice name, failure *why) {
    size_t at = strlen("Memcpy D");
    bool intel =
        name.length > at && memcmp(name.start, "Memcpy ", at - 1) == 0 && name.start[at] == '2';
    return intel ? refuse("an Intel GPU (XPU)", why) : STATUS_OK;
}

status foreign_check_metadata(const event_fields *fields, failure *why) {
    if (!SLICE_IS(field(fields, FIELD_NAME), "process_name")) {
        return STATUS_OK;
    }
    json_slice process = json_slice_member(field(fields, FIELD_ARGS), "name");
    if (json_slice_contains(process, "/device:") || json_slice_contains(process, "/host:")) {
        return refuse("XLA's profiler (JAX or TensorFlow)", why);
    }
    return SLICE_IS(process, "Ascend Hardware") ? refuse("an Ascend NPU", why) : STATUS_OK;
}
