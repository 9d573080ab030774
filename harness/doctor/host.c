/* The parts that need no GPU. */
#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/units.h"
#include "collect/collector.h"
#include "doctor/doctor.h"
#include "dry/settings.h"
#include "measure/worker.h"
#include "store/store.h"

void doctor_add(machine_report *report, const char *name, part_state state, const char *remedy,
                const char *format, ...) {
    report->count += report->count < MOST_PARTS;
    machine_part *part = &report->parts[report->count - 1];
    *part = (machine_part){name, state, .remedy = state == PART_OK ? NULL : remedy};
    va_list values;
    va_start(values, format);
    failure_set_list(&part->detail, format, values);
    va_end(values);
}

static void examine_collector(machine_report *report) {
    const collector_api *collector = NULL;
    file_path path;
    failure why;
    if (collector_load(&collector, &why) != STATUS_OK ||
        path_installed(COLLECTOR_LIBRARY, &path, &why) != STATUS_OK) {
        doctor_add(report, "collector", PART_BROKEN, "build or install kgate again", "%s",
                   why.message);
    } else {
        doctor_add(report, "collector", PART_OK, NULL, "%s", path.string);
    }
}

static void examine_dry_run(machine_report *report) {
    file_path library;
    failure why;
    if (path_installed(DRY_LIBRARY_FOLDER "/" DRY_LIBRARY, &library, &why) != STATUS_OK ||
        access(library.string, R_OK) != 0) {
        doctor_add(report, "dry run", PART_MISSING, "build or install kgate again",
                   "the stand-in, " DRY_LIBRARY ", is missing");
        return;
    }
    for (const dry_gpu *gpu = dry_gpus; gpu < dry_gpus + dry_gpu_count; gpu++) {
        doctor_add(report, "dry run", PART_OK, NULL, "dry:%s is %s: compute %d.%d, %d SMs, %s",
                   gpu->key, gpu->name, gpu->major, gpu->minor, gpu->multiprocessors,
                   units_bytes((double)gpu->memory_bytes).string);
    }
}

static void examine_gnuplot(machine_report *report) {
    process_request request = {.words = (const char *const[]){"gnuplot", "--version", NULL}};
    text output = {0};
    failure why;
    status outcome = process_capture(&request, &output, &why);
    if (outcome == STATUS_OK) {
        const char *version = text_string(&output);
        doctor_add(report, "gnuplot", PART_OK, NULL, "%.*s", (int)strcspn(version, "\n"), version);
    } else {
        doctor_add(report, "gnuplot", outcome == STATUS_UNAVAILABLE ? PART_MISSING : PART_BROKEN,
                   "install gnuplot-nox; until then reports have no plots", "%s", why.message);
    }
    text_free(&output);
}

/* The store's folder is made with the first run, inside the nearest one that exists. */
static bool may_create(const char *path) {
    file_path nearest;
    failure ignored;
    if (path_format(&nearest, &ignored, "%s", path) != STATUS_OK) {
        return false;
    }
    char *folder = dirname(nearest.string);
    while (access(folder, F_OK) != 0 && errno == ENOENT && strlen(folder) > 1) {
        folder = dirname(folder);
    }
    return access(folder, W_OK | X_OK) == 0;
}

static void examine_store(machine_report *report, const char *path) {
    static const char remedy[] = "choose another file with --db or KGATE_DB";
    bool exists = access(path, F_OK) == 0;
    bool absent = !exists && errno == ENOENT;
    run_store *store = NULL;
    failure why;
    if (!absent && store_open(path, STORE_READ, &store, &why) != STATUS_OK) {
        doctor_add(report, "store", PART_BROKEN, remedy, "%s", why.message);
    } else if (!may_create(path) || (exists && access(path, W_OK) != 0)) {
        doctor_add(report, "store", PART_BROKEN, remedy, "%s cannot be written: %s", path,
                   strerror(errno));
    } else {
        doctor_add(report, "store", PART_OK, NULL, "%s%s", path,
                   exists ? "" : " (the first run creates it)");
    }
    store_close(store);
}

static void examine_temporary_folder(machine_report *report) {
    file_path folder;
    failure why;
    if (folder_create_temporary(&folder, &why) != STATUS_OK) {
        doctor_add(report, "temporary files", PART_BROKEN, "point TMPDIR at a writable folder",
                   "%s", why.message);
        return;
    }
    folder_discard(folder.string);
    doctor_add(report, "temporary files", PART_OK, NULL, "%s", dirname(folder.string));
}

static void examine_environment(machine_report *report) {
    static const struct {
        const char *name, *harm;
        bool zero_is_off;
    } variables[] = {
        {COLLECTOR_CUDA_VARIABLE, "another profiler is attached, so kgate cannot trace"},
        {COLLECTOR_NVTX_VARIABLE, "another profiler takes the NVTX ranges"},
        {"KINETO_USE_DAEMON", "PyTorch may claim CUPTI before kgate does"},
        {"CUDA_LAUNCH_BLOCKING", "every launch waits, so latencies mislead", true},
    };
    size_t before = report->count;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i].name);
        if (value && *value && !(variables[i].zero_is_off && string_equal(value, "0"))) {
            doctor_add(report, "environment", PART_BROKEN, "unset it", "%s=%.200s: %s",
                       variables[i].name, value, variables[i].harm);
        }
    }
    if (report->count == before) {
        doctor_add(report, "environment", PART_OK, NULL, "no other profiler is attached");
    }
}

status doctor_examine(const char *store_path, machine_report **made, failure *why) {
    machine_report *report = *made = worker_memory_create(sizeof *report);
    if (!report) {
        return FAIL_MEMORY(why);
    }
    char processor[256];
    machine_processor_name(processor, sizeof processor);
    doctor_add(report, "CPU", PART_OK, NULL, "%s, %s free", processor,
               units_bytes((double)machine_free_bytes()).string);
    examine_collector(report);
    examine_dry_run(report);
    examine_store(report, store_path);
    examine_temporary_folder(report);
    examine_environment(report);
    examine_gnuplot(report);
    TRY(doctor_examine_devices(report, why));
    return interrupt_check(why);
}

void doctor_free(machine_report *report) {
    if (report) {
        worker_memory_destroy(report, sizeof *report);
    }
}
