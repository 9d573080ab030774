#include "dry/core/process.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collect/library/emit.h"
#include "collect/library/spool_writer.h"
#include "dry/core/fence.h"

enum { OLDEST_RUNTIME = 12000 };

typedef struct {
    int count;
    int physical[DRY_MOST_GPUS];
} device_list;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static dry_settings settings;
static device_list devices;
static atomic_bool started;
static cuda_error start_error;

static _Thread_local int current_device;
static _Thread_local cuda_error last_error;

static void read_settings(void) {
    failure why;
    if (dry_settings_inherit(&settings, &why) != STATUS_OK) {
        kgate_lose(why.message);
    }
}

const dry_settings *process_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

/* As with the driver, the list ends at the first entry that names no GPU. */
static device_list list_devices(void) {
    int present = process_settings()->gpus;
    const char *at = getenv("CUDA_VISIBLE_DEVICES");
    device_list list = {0};
    for (; list.count < present; list.count++) {
        long index = list.count;
        if (at) {
            char *end = NULL;
            at += strspn(at, " ");
            bool by_uuid = strncmp(at, DRY_UUID_START, strlen(DRY_UUID_START)) == 0;
            at += by_uuid ? strlen(DRY_UUID_START) : 0;
            index = strtol(at, &end, by_uuid ? 16 : 10);
            if (end == at || index < 0 || index >= present) {
                break;
            }
            at = end + strspn(end, " ");
            at = *at == ',' ? at + 1 : "";
        }
        list.physical[list.count] = (int)index;
    }
    return list;
}

int process_device_count(void) {
    return started ? devices.count : list_devices().count;
}

int process_physical_device(int device) {
    return started ? devices.physical[device] : list_devices().physical[device];
}

int process_driver_version(void) {
    int runtime = dry_runtime_version();
    return runtime > DRY_DRIVER_VERSION ? runtime : DRY_DRIVER_VERSION;
}

static void after_fork_in_child(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (started) {
        start_error = CUDA_NOT_INITIALIZED;
    }
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

static void start(void) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    devices = list_devices();
    attach_to_recording();
    spool_note(SPOOL_VISIBLE_DEVICES, visible);
    spool_note(SPOOL_DRY, settings.gpu->name);
    if (devices.count == 0) {
        failure line;
        failure_set(&line, "CUDA_VISIBLE_DEVICES=%s hid every GPU of the dry run from a process",
                    visible);
        kgate_warn(line.message);
        start_error = CUDA_NO_DEVICE;
    }
    started = true;
}

cuda_error process_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    fence_new_libraries();
    if (!started && dry_runtime_version() < OLDEST_RUNTIME) {
        kgate_lose("the program uses CUDA 11 or older; a dry run needs a build for CUDA 12 or 13");
        return CUDA_NOT_SUPPORTED;
    }
    pthread_once(&once, start);
    return start_error;
}

cuda_error process_enter_device(int device) {
    CHECK(process_enter());
    return device >= 0 && device < devices.count ? CUDA_OK : CUDA_INVALID_DEVICE;
}

void process_set_device(int device) {
    current_device = device;
}

int dry_current_device(void) {
    return current_device;
}

const dry_gpu *dry_current_gpu(void) {
    return process_settings()->gpu;
}

int dry_runtime_version(void) {
    return fence_runtime_version();
}

void process_lock(void) {
    pthread_mutex_lock(&lock);
}

void process_unlock(void) {
    pthread_mutex_unlock(&lock);
}

cuda_error runtime_result(cuda_error error) {
    last_error = error == CUDA_OK ? last_error : error;
    return error;
}

DRY_EXPORT cuda_error cudaPeekAtLastError(void) {
    return last_error;
}

DRY_EXPORT cuda_error cudaGetLastError(void) {
    cuda_error error = last_error;
    last_error = CUDA_OK;
    return error;
}

cuda_error refuse_unmodelled(const char *what) {
    dry_unmodelled(what);
    return CUDA_NOT_SUPPORTED;
}

/* Every record is written as it happens. */
void flush_device_records(void) {
}
