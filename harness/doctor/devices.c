/* The devices and their libraries. With a GPU each library does a little real work; without one it
 * is only loaded. */
#include <stdio.h>
#include <unistd.h>

#include "base/cuda_libraries.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "collect/spool.h"
#include "device/device.h"
#include "doctor/doctor.h"
#include "empty.h"
#include "measure/worker.h"

enum { MOST_GPUS = 64, SIDE = 8, PATIENCE_SECONDS = 120 };

typedef struct {
    worker_progress progress;
    machine_report *report;
    file_path spool;
    int gpus;
} examination;

typedef struct trial trial;

struct trial {
    const char *name;
    /* Adds the parts that it finds. A failure becomes a broken part of the trial's name. */
    status (*run)(examination *exam, const trial *self, failure *why);
    cuda_library_kind library;
    void (*use)(kg_case *c);
    const char *version_key;
};

typedef struct {
    const char *key;
    char value[256];
} wanted_fact;

static void keep_if_wanted(void *receiver, const char *key, const char *value) {
    wanted_fact *fact = receiver;
    if (string_equal(key, fact->key)) {
        snprintf(fact->value, sizeof fact->value, "%s", value);
    }
}

/* Empty when the device does not tell. */
static wanted_fact fact_of(const open_device *device, const char *key) {
    wanted_fact fact = {.key = key};
    device->backend->describe(device->context, keep_if_wanted, &fact);
    return fact;
}

static void *zeros(kg_case *c) {
    void *device = kg_alloc(c, SIDE * SIDE, sizeof(kg_bf16));
    kg_memset(c, device, 0, SIDE * SIDE * sizeof(kg_bf16));
    return device;
}

static void launch(kg_case *c) {
    empty_kernel(c, (kg_grid){{1, 1, 1}, {1, 1, 1}, 0}, (empty_args){0});
}

static void multiply(kg_case *c) {
    const void *x = zeros(c);
    kg_gemm(c, &(kg_gemm_args){KG_BF16, KG_BF16, SIDE, SIDE, SIDE, x, x, zeros(c), .bias = x});
}

static void convolve(kg_case *c) {
    const void *x = zeros(c);
    kg_conv(c, &(kg_conv_args){KG_BF16,
                               KG_CHANNELS_LAST,
                               2,
                               1,
                               SIDE,
                               SIDE,
                               {2, 2},
                               {1, 1},
                               {1, 1},
                               .x = x,
                               .weight = x,
                               .out = zeros(c)});
}

static status use_device(open_device *device, void (*use)(kg_case *c), failure *why) {
    kg_case c = {.device = device};
    use(&c);
    kg_wait(&c);
    *why = c.why;
    return c.outcome;
}

static status use_for_fact(bool cuda, const trial *self, wanted_fact *fact, failure *why) {
    open_device device;
    TRY(device_open((device_choice){.cuda = cuda}, NULL, &device, why));
    status outcome = use_device(&device, self->use, why);
    *fact = fact_of(&device, self->version_key);
    device_close(&device);
    return outcome;
}

static status try_cpu_library(examination *exam, const trial *self, const char *absence,
                              const char *remedy, failure *why) {
    wanted_fact fact;
    TRY(use_for_fact(false, self, &fact, why));
    doctor_add(exam->report, self->name, *fact.value ? PART_OK : PART_MISSING, remedy, "%s",
               *fact.value ? fact.value : absence);
    return STATUS_OK;
}

static status try_onednn(examination *exam, const trial *self, failure *why) {
    return try_cpu_library(
        exam, self,
        "no libdnnl.so.3 or libdnnl.so.2, built on OpenMP or without threads, was found",
        "install libdnnl2 or a later one; until then the CPU's large products are slower", why);
}

static status try_openblas(examination *exam, const trial *self, failure *why) {
    return try_cpu_library(exam, self, "no libopenblas.so.0 that is safe with threads was found",
                           "install libopenblas0-pthread; until then the CPU multiplies with "
                           "plain loops wherever oneDNN does not",
                           why);
}

static status try_plugin(examination *exam, const trial *self, failure *why) {
    const char *chosen = getenv("KGATE_CUDA_PLUGIN");
    file_path path;
    TRY(chosen && *chosen ? path_format(&path, why, "%s", chosen)
                          : path_installed(CUDA_BACKEND_LIBRARY, &path, why));
    bool present = access(path.string, R_OK) == 0 && (KGATE_CUDA || (chosen && *chosen));
    doctor_add(exam->report, self->name, present ? PART_OK : PART_MISSING,
               "install the CUDA toolkit (12.8 or newer), put nvcc on PATH and run make again",
               "%s%s",
               present      ? ""
               : KGATE_CUDA ? "there is no "
                            : "this kgate was built without CUDA",
               present || KGATE_CUDA ? path.string : "");
    return STATUS_OK;
}

static void add_gpu(examination *exam, int index, open_device *device) {
    failure why;
    if (use_device(device, launch, &why) != STATUS_OK) {
        doctor_add(exam->report, "GPU", PART_BROKEN, NULL, "cuda:%d, %s: %s", index,
                   device->info.name, why.message);
        return;
    }
    wanted_fact driver = fact_of(device, "driver_version");
    doctor_add(exam->report, "GPU", PART_OK, NULL,
               "cuda:%d, %s, compute capability %s, %s free, driver %s%sfor CUDA %s", index,
               device->info.name, fact_of(device, "compute_capability").value,
               units_bytes((double)device->info.free_bytes).string, driver.value,
               *driver.value ? " " : "", fact_of(device, "cuda_driver_version").value);
}

static status try_gpus(examination *exam, KG_MAYBE_UNUSED const trial *self, failure *why) {
    int count = 1;
    for (int index = 0; index < count && index < MOST_GPUS; index++) {
        open_device device;
        worker_step(&exam->progress, NO_VARIANT, "opening cuda:%d", index);
        if (device_open((device_choice){.cuda = true, .index = index}, NULL, &device, why) !=
            STATUS_OK) {
            doctor_add(exam->report, "GPU", PART_MISSING, NULL, "%s", why->message);
            continue;
        }
        count = (int)strtol(fact_of(&device, "visible_gpus").value, NULL, 10);
        exam->gpus++;
        add_gpu(exam, index, &device);
        device_close(&device);
    }
    return STATUS_OK;
}

static bool find_library(examination *exam, const trial *self, cuda_library *library) {
    failure why;
    bool found = (self->library != CUDA_LIBRARY_CUBLAS ||
                  cuda_library_open(CUDA_LIBRARY_CUBLAS_LT, library, &why) == STATUS_OK) &&
                 cuda_library_open(self->library, library, &why) == STATUS_OK;
    if (!found) {
        doctor_add(exam->report, self->name, PART_MISSING, NULL, "%s", why.message);
    } else if (!self->use || exam->gpus == 0) {
        doctor_add(exam->report, self->name, PART_OK, NULL, "%s%s", library->path,
                   self->use ? " (loads; there is no GPU to try it on)" : "");
    }
    return found && self->use && exam->gpus > 0;
}

static status try_library(examination *exam, const trial *self, failure *why) {
    cuda_library library;
    wanted_fact version;
    if (find_library(exam, self, &library)) {
        TRY(use_for_fact(true, self, &version, why));
        doctor_add(exam->report, self->name, PART_OK, NULL, "%s, %s", version.value, library.path);
    }
    return STATUS_OK;
}

static status expect_one_kernel(const event_trace *trace, failure *why) {
    size_t kernels = 0;
    for (size_t i = 0; i < trace->events.count; i++) {
        kernels += trace->events.items[i].kind == EVENT_KERNEL;
    }
    if (trace->losses.count > 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s",
                    names_string(&trace->names, trace->losses.items[0]));
    }
    return kernels == 1
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "it saw %zu kernels where one ran", kernels);
}

static status try_cupti(examination *exam, const trial *self, failure *why) {
    cuda_library library;
    const collector_api *collector = NULL;
    open_device device;
    if (!find_library(exam, self, &library)) {
        return STATUS_OK;
    }
    TRY(collector_load(&collector, why));
    TRY(collector->start(exam->spool.string, true, why));
    TRY(device_open((device_choice){.cuda = true}, collector, &device, why));
    status outcome = use_device(&device, self->use, why);
    collector->finish();
    device_close(&device);
    TRY(outcome);
    event_trace trace = {0};
    outcome = spool_read_folder(exam->spool.string, &trace, why);
    outcome = outcome == STATUS_OK ? expect_one_kernel(&trace, why) : outcome;
    trace_free(&trace);
    TRY(outcome);
    doctor_add(exam->report, self->name, PART_OK, NULL, "traced a kernel, %s", library.path);
    return STATUS_OK;
}

static const trial trials[] = {
    {"oneDNN", try_onednn, .use = multiply, .version_key = "onednn"},
    {"OpenBLAS", try_openblas, .use = multiply, .version_key = "openblas"},
    {"CUDA plug-in", try_plugin},
    {"driver", try_library, CUDA_LIBRARY_DRIVER},
    {"GPU", try_gpus},
    {"cuBLAS", try_library, CUDA_LIBRARY_CUBLAS, multiply, "cublas_version"},
    {"cuDNN", try_library, CUDA_LIBRARY_CUDNN, convolve, "cudnn_version"},
    {"CUPTI", try_cupti, CUDA_LIBRARY_CUPTI, launch},
};

typedef struct {
    examination *exam;
    const trial *chosen;
} trial_request;

static status run_trial(void *context, failure *why) {
    const trial_request *request = context;
    worker_step(&request->exam->progress, NO_VARIANT, "trying %s", request->chosen->name);
    return request->chosen->run(request->exam, request->chosen, why);
}

status doctor_examine_devices(machine_report *report, failure *why) {
    examination *exam = worker_memory_create(sizeof *exam);
    if (!exam) {
        return FAIL_MEMORY(why);
    }
    exam->report = report;
    /* Without the folder only CUPTI's trial fails, and the report already says why. */
    bool has_spool = folder_create_temporary(&exam->spool, why) == STATUS_OK;
    for (const trial *at = trials; at < trials + COUNT_OF(trials) && !interrupt_signal(); at++) {
        size_t first = report->count;
        if (worker_run(run_trial, &(trial_request){exam, at}, &exam->progress,
                       &(worker_watch){PATIENCE_SECONDS}, why) != STATUS_OK) {
            doctor_add(report, at->name, PART_BROKEN, NULL, "%s", why->message);
        }
        for (size_t i = first; i < report->count; i++) {
            report->parts[i].for_gpu = at->run != try_onednn && at->run != try_openblas;
        }
    }
    if (has_spool) {
        folder_discard(exam->spool.string);
    }
    worker_memory_destroy(exam, sizeof *exam);
    why->message[0] = '\0';
    return STATUS_OK;
}
