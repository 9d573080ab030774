#include "trace/classes.h"

#include <ctype.h>
#include <stdio.h>

#include "base/array.h"
#include "base/text.h"

/* An API call is matched without its vendor prefix and its version endings. */
static const struct {
    event_kind kind;
    uint16_t classes;
    const char *patterns[12];
} name_patterns[] = {
    {EVENT_API,
     CLASS_WAIT,
     {"DeviceSynchronize", "StreamSynchronize", "EventSynchronize", "ThreadSynchronize",
      "CtxSynchronize"}},
    {EVENT_API,
     CLASS_BLOCKING_COPY,
     {"Memcpy", "Memcpy2D", "Memcpy3D", "MemcpyToSymbol", "MemcpyFromSymbol", "MemcpyDtoH",
      "MemcpyHtoD", "MemcpyWithStream"}},
    {EVENT_API, CLASS_LAUNCH, {"*LaunchKernel*", "*LaunchCooperativeKernel*", "Launch"}},
    {EVENT_API, CLASS_LAUNCH | CLASS_GRAPH_LAUNCH, {"GraphLaunch"}},
    {EVENT_API,
     CLASS_ALLOCATION,
     {"Malloc*", "MemAlloc*", "HostAlloc", "HostMalloc", "MemHostAlloc", "MemCreate", "ExtMalloc*",
      "ArrayCreate", "Array3DCreate"}},
    {EVENT_API, CLASS_FREE, {"Free*", "MemFree*", "HostFree", "MemRelease"}},
    {EVENT_API, CLASS_MODULE_LOAD, {"ModuleLoad*", "LibraryLoad*"}},
    {EVENT_KERNEL, CLASS_COLUMN_KERNEL, {"naive_conv_*"}},
    {EVENT_KERNEL,
     CLASS_TRANSPOSE,
     {"*nchwToNhwc*", "*nchwToFoldedNhwc*", "*nhwcToNchw*", "*foldedNhwcToNchw*",
      "batched_transpose_*"}},
    {EVENT_KERNEL, CLASS_COMMUNICATION, {"nccl*", "rccl*", "void nccl*", "void rccl*"}},
    {EVENT_HOST_OP,
     CLASS_SLOW_CONV_OP,
     {"aten::slow_conv*", "aten::_slow_conv*", "aten::thnn_conv*", "aten::_thnn_conv*"}},
    {EVENT_HOST_OP, CLASS_UNFOLD_OP, {"aten::im2col", "aten::col2im"}},
    {EVENT_HOST_OP,
     CLASS_SYNC_OP,
     {"aten::nonzero", "aten::_local_scalar_dense", "aten::unique*", "aten::_unique*",
      "aten::equal", "aten::allclose", "aten::is_nonzero", "aten::masked_select",
      "aten::bincount"}},
    {EVENT_HOST_OP, CLASS_COMPILED_REGION, {"Torch-Compiled Region*"}},
    {EVENT_HOST_OP, CLASS_COMPILATION, {"_compile.*compile_inner (dynamo_timed)"}},
};

/* Each must be a whole word: deformable_im2col_kernel is no fallback. */
static const char *const column_kernels[] = {"vol2col_kernel", "im2col_kernel", "vol2im_kernel",
                                             "col2im_kernel"};

/* CUPTI's records of what the driver loads of its own accord. */
static const char *const lazy_loads[] = {"Runtime Triggered Module Loading",
                                         "Lazy Function Loading"};

static size_t without_digits(const char *name, size_t length) {
    while (length > 0 && name[length - 1] >= '0' && name[length - 1] <= '9') {
        length--;
    }
    return length;
}

static bool ends_with(const char *name, size_t length, const char *ending) {
    size_t ending_length = strlen(ending);
    return length >= ending_length &&
           memcmp(name + length - ending_length, ending, ending_length) == 0;
}

size_t api_stem_length(const char *name) {
    size_t length = strlen(name);
    for (;;) {
        size_t letters = without_digits(name, length);
        if (letters < length && ends_with(name, letters, "_v")) {
            length = letters - strlen("_v");
        } else if (ends_with(name, length, "_ptsz") || ends_with(name, length, "_ptds")) {
            length -= strlen("_ptsz");
        } else {
            return length;
        }
    }
}

size_t range_stem_length(const char *name) {
    static const char *const appended[] = {", seq = ", ", op_id = ", ", sizes = "};
    static const char step[] = "ProfilerStep#";
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(appended); i++) {
        const char *found = strstr(name, appended[i]);
        if (found && (size_t)(found - name) < length) {
            length = (size_t)(found - name);
        }
    }
    bool numbered_step = string_starts_with(name, step) && length > strlen(step) &&
                         without_digits(name, length) == strlen(step);
    return numbered_step ? strlen(step) - 1 : length;
}

bool range_is_operator(const char *name) {
    return string_starts_with(name, "aten::");
}

/* False for a name that is no vendor's call. */
static bool api_verb(const char *name, char *verb, size_t capacity) {
    static const char *const vendors[] = {"cuda", "hip", "cpu", "cu"};
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (string_starts_with(name, vendors[i])) {
            name += strlen(vendors[i]);
            size_t length = api_stem_length(name);
            if (length >= capacity) {
                return false;
            }
            memcpy(verb, name, length);
            verb[length] = '\0';
            return true;
        }
    }
    return false;
}

static bool in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* In a mangled name, a word follows its length. */
static bool has_word(const char *name, const char *word) {
    size_t length = strlen(word);
    if (string_starts_with(name, "_Z")) {
        char mangled[64];
        snprintf(mangled, sizeof mangled, "%zu%s", length, word);
        return strstr(name, mangled) != NULL;
    }
    for (const char *at = strstr(name, word); at; at = strstr(at + 1, word)) {
        if ((at == name || !in_word(at[-1])) && !in_word(at[length])) {
            return true;
        }
    }
    return false;
}

static uint16_t pattern_classes(event_kind kind, const char *name) {
    uint16_t classes = 0;
    for (size_t row = 0; row < COUNT_OF(name_patterns); row++) {
        const char *const *pattern = name_patterns[row].patterns;
        for (; name_patterns[row].kind == kind && *pattern; pattern++) {
            if (glob_match(*pattern, name)) {
                classes |= name_patterns[row].classes;
            }
        }
    }
    return classes;
}

static uint16_t call_classes(const char *name) {
    for (size_t i = 0; i < COUNT_OF(lazy_loads); i++) {
        if (string_equal(name, lazy_loads[i])) {
            return CLASS_MODULE_LOAD;
        }
    }
    char verb[128];
    return api_verb(name, verb, sizeof verb) ? pattern_classes(EVENT_API, verb) : 0;
}

static uint16_t kernel_classes(const char *name) {
    /* A mangled function outside any namespace starts with _Z and its name's length. */
    const char *start =
        string_starts_with(name, "_Z") ? name + 2 + strspn(name + 2, "0123456789") : name;
    uint16_t classes = pattern_classes(EVENT_KERNEL, start);
    for (size_t i = 0; i < COUNT_OF(column_kernels); i++) {
        classes |= has_word(name, column_kernels[i]) ? CLASS_COLUMN_KERNEL : 0;
    }
    return classes;
}

uint16_t name_classes(event_kind kind, const char *name) {
    switch (kind) {
    case EVENT_API:
        return call_classes(name);
    case EVENT_KERNEL:
        return kernel_classes(name);
    case EVENT_RANGE:
        return pattern_classes(EVENT_HOST_OP, name) & (CLASS_COMPILED_REGION | CLASS_COMPILATION);
    default:
        return pattern_classes(kind, name);
    }
}
