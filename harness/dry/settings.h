/* What a dry run stands in for, and the environment that tells each of its processes. It needs
 * only libc and a little of base/, so the stand-in can use it too. */
#ifndef KGATE_DRY_SETTINGS_H
#define KGATE_DRY_SETTINGS_H

#include "base/status.h"
#include "collect/variables.h"
#include "dry/gpus.h"

#define DRY_LIBRARY_FOLDER "lib/kgate"
#define DRY_LIBRARY "libkgate-dry.so"
#define DRY_NVML_LIBRARY "libkgate-dry-nvml.so"
/* Two hexadecimal digits, a GPU's place, complete its UUID. */
#define DRY_UUID_START "GPU-6b676174-6564-7279-0000-0000000000"

enum { DRY_MOST_GPUS = 64, DRY_DRIVER_VERSION = 13000 };

/* Which tensors are really computed. */
typedef enum { VALUES_SMALL, VALUES_NONE, VALUES_ALL } dry_values;

typedef struct {
    const dry_gpu *gpu;
    int gpus;
    dry_values values;
} dry_settings;

/* Whether a --device is "dry" or "dry:GPU", whatever the GPU. NULL is not. */
bool dry_is_meant(const char *device);
/* `device` is such a one. `values` is optional. Sets the defaults after a failure. */
status dry_settings_read(const char *device, int64_t gpus, const char *values,
                         dry_settings *settings, failure *why);
/* The same, from the environment. */
status dry_settings_inherit(dry_settings *settings, failure *why);
const char *dry_values_name(dry_values values);

/* Adds what puts a program under the stand-in, which lies in `library_folder`, and makes the links
 * that go with it in `spool_folder`. */
status dry_prepare(const dry_settings *settings, const char *library_folder,
                   const char *spool_folder, variable_list *variables, failure *why);

#endif
