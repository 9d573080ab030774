#include "measure/python_file.h"

#include <errno.h>
#include <unistd.h>

#include "base/cuda_libraries.h"
#include "base/text.h"

enum { MOST_DESCRIPTION_BYTES = 1 << 20 };
/* Whole numbers up to this are exact as doubles. */
#define LARGEST_INTEGER 9e15
#define LARGEST_REAL 1e300

typedef struct {
    worker_progress progress;
    const python_file *file;
    int gpu;
    char answer[MOST_DESCRIPTION_BYTES];
} inquiry;

static status describe(void *context, failure *why) {
    inquiry *shared = context;
    python_link link;
    json_t *reply = NULL;
    worker_step(&shared->progress, NO_VARIANT, "loading %s", shared->file->path);
    status outcome = python_open(shared->file, shared->gpu, &link, why);
    if (outcome == STATUS_OK) {
        outcome = python_ask(&link, json_pack("{s:s}", "do", "describe"), &reply, why);
    }
    if (reply && json_dumpb(reply, shared->answer, MOST_DESCRIPTION_BYTES - 1, JSON_COMPACT) >=
                     MOST_DESCRIPTION_BYTES) {
        outcome = FAIL(why, STATUS_BAD_INPUT, "its suites' descriptions are over 1 MiB");
    }
    json_decref(reply);
    python_close(&link);
    return outcome;
}

static const char *copy_member(pool *memory, const json_t *object, const char *key) {
    return pool_copy(memory, json_string_value(json_object_get(object, key)));
}

static kg_param read_param(const json_t *described, pool *memory) {
    kg_param param = {.name = copy_member(memory, described, "name"),
                      .type = KG_PARAM_CHOICE,
                      .smoke = copy_member(memory, described, "smoke"),
                      .full = copy_member(memory, described, "full")};
    const char *kind = json_string_value(json_object_get(described, "kind"));
    if (string_equal(kind, "choice")) {
        param.choices = copy_member(memory, described, "choices");
    } else if (string_equal(kind, "text")) {
        param.choices = ANY_CHOICE;
    } else if (string_equal(kind, "real")) {
        param.type = KG_PARAM_REAL;
    } else {
        param.type = string_equal(kind, "list") ? KG_PARAM_LIST : KG_PARAM_INTEGER;
    }
    param.max = param.type == KG_PARAM_REAL ? LARGEST_REAL : LARGEST_INTEGER;
    param.min = -param.max;
    return param;
}

static status read_suite(const json_t *described, pool *memory, python_suite *made, failure *why) {
    const json_t *variant_names = json_object_get(described, "variants");
    const json_t *described_params = json_object_get(described, "params");
    json_t *limits = json_object_get(described, "tolerance");
    kg_variant *variants = pool_alloc(memory, json_array_size(variant_names) + 1, sizeof *variants);
    kg_param *params = pool_alloc(memory, json_array_size(described_params) + 1, sizeof *params);
    const char **medium = pool_alloc(memory, json_array_size(described_params) + 1, sizeof *medium);
    made->tolerances = pool_alloc(memory, json_object_size(limits) + 1, sizeof *made->tolerances);
    if (memory->exhausted) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < json_array_size(variant_names); i++) {
        variants[i].name = pool_copy(memory, json_string_value(json_array_get(variant_names, i)));
    }
    for (size_t i = 0; i < json_array_size(described_params); i++) {
        params[i] = read_param(json_array_get(described_params, i), memory);
        medium[i] = copy_member(memory, json_array_get(described_params, i), "medium");
        if (i < MOST_PARAMS) {
            made->cpu_check[i] =
                copy_member(memory, json_array_get(described_params, i), "cpu_check");
        }
    }
    const char *output;
    json_t *limit;
    json_object_foreach(limits, output, limit) {
        made->tolerances[made->tolerance_count++] =
            (struct python_tolerance){pool_copy(memory, output), json_number_value(limit)};
    }
    made->suite = (kg_suite){.name = copy_member(memory, described, "name"),
                             .summary = copy_member(memory, described, "summary"),
                             .params = params};
    made->peer_of = copy_member(memory, described, "peer_of");
    made->fault = copy_member(memory, described, "fault");
    made->has_reference = json_is_true(json_object_get(described, "has_reference"));
    python_suite_connect(&made->suite, variants);
    TRY(memory->exhausted ? FAIL_MEMORY(why) : suite_validate_own(&made->suite, why));
    return suite_set_medium(&made->suite, medium, why);
}

static status read_suites(const python_file *file, const json_t *described, pool *memory,
                          suite_array *suites, failure *why) {
    for (size_t i = 0; i < json_array_size(described); i++) {
        python_suite *made = pool_alloc(memory, 1, sizeof *made);
        if (!made || !ARRAY_APPEND(suites, &made->suite)) {
            return FAIL_MEMORY(why);
        }
        made->file = *file;
        TRY(read_suite(json_array_get(described, i), memory, made, why));
    }
    return STATUS_OK;
}

status python_file_load(const python_file *file, device_choice device, const worker_watch *watch,
                        pool *memory, suite_array *suites, failure *why) {
    if (access(file->path, R_OK) != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", file->path, strerror(errno));
    }
    inquiry *shared = worker_memory_create(sizeof *shared);
    if (!shared) {
        return FAIL_MEMORY(why);
    }
    shared->file = file;
    shared->gpu = device.cuda ? device.index : NO_GPU;
    status outcome = worker_run(describe, shared, &shared->progress, watch, why);
    if (outcome == STATUS_OK) {
        json_t *reply = json_loads(shared->answer, 0, NULL);
        outcome = reply ? read_suites(file, json_object_get(reply, "suites"), memory, suites, why)
                        : FAIL_MEMORY(why);
        json_decref(reply);
    }
    worker_memory_destroy(shared, sizeof *shared);
    if (outcome != STATUS_OK) {
        failure_prefix(why, "%s", file->path);
    }
    return outcome;
}

typedef struct {
    int (*start)(unsigned flags);
    int (*find)(int *device, int index);
    int (*name)(char *name, int room, int device);
} driver_calls;

static status name_gpu(void *context, failure *why) {
    static const cuda_symbol symbols[] = {{"cuInit", offsetof(driver_calls, start)},
                                          {"cuDeviceGet", offsetof(driver_calls, find)},
                                          {"cuDeviceGetName", offsetof(driver_calls, name)}};
    inquiry *shared = context;
    cuda_library library;
    driver_calls driver;
    TRY(cuda_library_open(CUDA_LIBRARY_DRIVER, &library, why));
    TRY(cuda_library_bind(&library, symbols, COUNT_OF(symbols), &driver, why));
    int device = 0;
    int code = driver.start(0);
    code = code ? code : driver.find(&device, shared->gpu);
    code = code ? code : driver.name(shared->answer, sizeof(surveyed_device){0}.name, device);
    return code ? FAIL(why, STATUS_UNAVAILABLE, "the driver finds no GPU %d (CUDA error %d)",
                       shared->gpu, code)
                : STATUS_OK;
}

status python_survey_gpu(int index, const worker_watch *watch, surveyed_device *device,
                         failure *why) {
    inquiry *shared = worker_memory_create(sizeof *shared);
    if (!shared) {
        return FAIL_MEMORY(why);
    }
    shared->gpu = index;
    status outcome = worker_run(name_gpu, shared, &shared->progress, watch, why);
    *device = (surveyed_device){.choice = {.cuda = outcome == STATUS_OK, .index = index}};
    memcpy(device->name, shared->answer, sizeof device->name - 1);
    worker_memory_destroy(shared, sizeof *shared);
    return outcome;
}
