/* Linked around the real suites with --wrap, to make a kgate whose optimized variants have the
 * fault that $KGATE_PLANT names. The tests show that the shipped rules catch each one. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "empty.h"
#include "kgate.h"

void __real_pos_embed_optimized(kg_case *c, void *state);
void __wrap_pos_embed_optimized(kg_case *c, void *state);
void __real_patch_embed_optimized(kg_case *c, void *state);
void __wrap_patch_embed_optimized(kg_case *c, void *state);
void patch_embed_baseline(kg_case *c, void *state);
void __real_kg_range_push(kg_case *c, const char *name);
void __wrap_kg_range_push(kg_case *c, const char *name);
void __real_kg_output(kg_case *c, const char *name, kg_view view);
void __wrap_kg_output(kg_case *c, const char *name, kg_view view);
void __real_mask_index_optimized(kg_case *c, void *state);
void __wrap_mask_index_optimized(kg_case *c, void *state);

static bool in_optimized;
static int splits;

static bool planted(const char *fault) {
    return in_optimized && string_equal(getenv("KGATE_PLANT"), fault);
}

void __wrap_pos_embed_optimized(kg_case *c, void *state) {
    in_optimized = true;
    if (planted("crash")) {
        abort();
    }
    if (planted("launch")) {
        empty_kernel(c, kg_grid_for(1), (empty_args){0});
    }
    __real_pos_embed_optimized(c, state);
    in_optimized = false;
}

void __wrap_patch_embed_optimized(kg_case *c, void *state) {
    in_optimized = true;
    (planted("fallback") ? patch_embed_baseline : __real_patch_embed_optimized)(c, state);
    in_optimized = false;
}

void __wrap_mask_index_optimized(kg_case *c, void *state) {
    in_optimized = true;
    splits = 0;
    __real_mask_index_optimized(c, state);
    in_optimized = false;
}

/* One download, in one layer of six. */
void __wrap_kg_range_push(kg_case *c, const char *name) {
    __real_kg_range_push(c, name);
    if (planted("download") && string_equal(name, "split") && ++splits == 4) {
        int32_t count;
        int32_t *on_device = kg_alloc(c, 1, sizeof count);
        kg_download(c, &count, on_device, sizeof count);
        kg_wait(c);
        kg_free(c, on_device);
    }
}

/* One element of thousands. */
void __wrap_kg_output(kg_case *c, const char *name, kg_view view) {
    if (kg_checking(c) && (planted("wrong") || planted("nan"))) {
        kg_bf16 value = kg_float_to_bf16(planted("nan") ? NAN : 9);
        kg_upload(c, (kg_bf16 *)view.data + 77, &value, sizeof value);
    }
    __real_kg_output(c, name, view);
}
