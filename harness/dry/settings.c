#include "dry/settings.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/collector.h"
#include "collect/spool_format.h"

#define GPU_VARIABLE "KGATE_DRY_GPU"
#define GPUS_VARIABLE "KGATE_DRY_GPUS"
#define VALUES_VARIABLE "KGATE_VALUES"

static const char *const values_names[] = {"small", "none", "all"};

bool dry_is_meant(const char *device) {
    return device && (strcasecmp(device, "dry") == 0 || strncasecmp(device, "dry:", 4) == 0);
}

const char *dry_values_name(dry_values values) {
    return values_names[values];
}

static status refuse_gpu(const char *key, failure *why) {
    failure_set(why, "a dry run knows no GPU '%s'; it knows", key);
    for (size_t i = 0; i < dry_gpu_count; i++) {
        failure_set(why, "%s%s dry:%s", why->message, i > 0 ? "," : "", dry_gpus[i].key);
    }
    return STATUS_BAD_INPUT;
}

static status read_settings(const char *key, int64_t gpus, const char *values,
                            dry_settings *settings, failure *why) {
    *settings = (dry_settings){dry_gpus, 1};
    const dry_gpu *gpu = key ? dry_gpu_find(key) : dry_gpus;
    if (!gpu) {
        return refuse_gpu(key, why);
    }
    if (gpus < 1 || gpus > DRY_MOST_GPUS) {
        return FAIL(why, STATUS_BAD_INPUT, "a dry run has from 1 to %d GPUs", DRY_MOST_GPUS);
    }
    for (size_t i = 0; i < COUNT_OF(values_names); i++) {
        if (!values || strcasecmp(values, values_names[i]) == 0) {
            *settings = (dry_settings){gpu, (int)gpus, (dry_values)i};
            return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "--values is none, small or all, not '%s'", values);
}

status dry_settings_read(const char *device, int64_t gpus, const char *values,
                         dry_settings *settings, failure *why) {
    const char *colon = strchr(device, ':');
    return read_settings(colon ? colon + 1 : NULL, gpus, values, settings, why);
}

status dry_settings_inherit(dry_settings *settings, failure *why) {
    const char *gpus = getenv(GPUS_VARIABLE);
    return read_settings(getenv(GPU_VARIABLE), gpus ? strtol(gpus, NULL, 10) : 1,
                         getenv(VALUES_VARIABLE), settings, why);
}

/* Gives the library the names of one of the driver's, in `links`, and has it preloaded. */
static status put_in_place(const char *library, const char *links, const char *name,
                           variable_list *variables, failure *why) {
    const char *plain = pool_format(&variables->strings, "%s/%s", links, name);
    const char *versioned = pool_format(&variables->strings, "%s/%s.1", links, name);
    if (variables->strings.exhausted) {
        return FAIL_MEMORY(why);
    }
    if (access(library, R_OK) != 0 || symlink(library, plain) != 0 ||
        symlink(library, versioned) != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot link %s to the dry run's stand-in, %s: %s",
                    plain, library, strerror(errno));
    }
    /* The loader splits its list at these, and has no way to quote them. */
    const char *preloaded = strpbrk(library, " :") ? versioned : library;
    if (strpbrk(preloaded, " :")) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "a dry run cannot preload %s; set TMPDIR to a folder with no space or colon",
                    preloaded);
    }
    variables_prepend(variables, "LD_PRELOAD", preloaded);
    return STATUS_OK;
}

/* What was tuned or compiled in an earlier run would change this one's counts, and a choice made
 * without times must never reach the caches that a GPU uses. */
static void make_repeatable(const char *spool_folder, variable_list *variables) {
    static const char *const caches[] = {"TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR",
                                         "VLLM_CACHE_ROOT", "FLASHINFER_AUTOTUNE_CACHE_DIR"};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        variables_set(variables, caches[i],
                      pool_format(&variables->strings, "%s/cache-%zu", spool_folder, i));
    }
    variables_default(variables, "TORCHINDUCTOR_COMPILE_THREADS", "1");
    variables_default(variables, "PYTHONHASHSEED", "0");
}

/* An inherited list is about the machine's own GPUs, or hides them all. */
static void show_every_gpu(int gpus, variable_list *variables) {
    char list[4 * DRY_MOST_GPUS] = "0";
    for (int i = 1; i < gpus; i++) {
        snprintf(list + strlen(list), sizeof list - strlen(list), ",%d", i);
    }
    if (getenv("CUDA_VISIBLE_DEVICES")) {
        variables_set(variables, "CUDA_VISIBLE_DEVICES", list);
    }
}

status dry_prepare(const dry_settings *settings, const char *library_folder,
                   const char *spool_folder, variable_list *variables, failure *why) {
    pool *strings = &variables->strings;
    const char *library = pool_format(strings, "%s/" DRY_LIBRARY, library_folder);
    const char *nvml = pool_format(strings, "%s/" DRY_NVML_LIBRARY, library_folder);
    const char *links = pool_format(strings, "%s/driver", spool_folder);
    if (strings->exhausted) {
        return FAIL_MEMORY(why);
    }
    if (mkdir(links, 0700) != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot make %s: %s", links, strerror(errno));
    }
    TRY(put_in_place(nvml, links, "libnvidia-ml.so", variables, why));
    TRY(put_in_place(library, links, "libcuda.so", variables, why));
    variables_prepend(variables, "LD_LIBRARY_PATH", links);
    variables_prepend(variables, "LIBRARY_PATH", links);
    variables_set(variables, "TRITON_LIBCUDA_PATH", links);
    variables_set(variables, SPOOL_FOLDER_VARIABLE, spool_folder);
    variables_set(variables, COLLECTOR_NVTX_VARIABLE, library);
    variables_set(variables, GPU_VARIABLE, settings->gpu->key);
    variables_set(variables, GPUS_VARIABLE, pool_format(strings, "%d", settings->gpus));
    variables_set(variables, VALUES_VARIABLE, dry_values_name(settings->values));
    make_repeatable(spool_folder, variables);
    show_every_gpu(settings->gpus, variables);
    return strings->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
