#include "trace/ranks.h"

typedef struct {
    uint32_t process;
    int device;
    uint64_t events;
} device_use;

static int by_process_and_device(const void *left, const void *right) {
    const device_use *a = left;
    const device_use *b = right;
    if (a->process != b->process) {
        return a->process < b->process ? -1 : 1;
    }
    return (a->device > b->device) - (a->device < b->device);
}

static int ascending(const void *left, const void *right) {
    int a = *(const int *)left;
    int b = *(const int *)right;
    return (a > b) - (a < b);
}

/* A worker often touches device 0 once, so the busiest device decides. */
static void choose_devices(device_use *uses, size_t count, int *of_process) {
    qsort(uses, count, sizeof *uses, by_process_and_device);
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || uses[i].process != uses[i - 1].process) {
            most = 0;
        } else if (uses[i].device == uses[i - 1].device) {
            uses[i].events += uses[i - 1].events;
        }
        if (uses[i].device >= 0 && uses[i].events > most) {
            most = uses[i].events;
            of_process[uses[i].process] = uses[i].device;
        }
    }
}

static status list_distinct(const trace_index *index, process_ranks *ranks, failure *why) {
    for (uint32_t i = 0; i < index->process_count; i++) {
        if (ranks->of_process[i] != NO_RANK &&
            !ARRAY_APPEND(&ranks->distinct, ranks->of_process[i])) {
            return FAIL_MEMORY(why);
        }
    }
    ARRAY_SORT(&ranks->distinct, ascending);
    size_t kept = 0;
    for (size_t i = 0; i < ranks->distinct.count; i++) {
        if (kept == 0 || ranks->distinct.items[kept - 1] != ranks->distinct.items[i]) {
            ranks->distinct.items[kept++] = ranks->distinct.items[i];
        }
    }
    ranks->distinct.count = kept;
    return STATUS_OK;
}

status ranks_by_device(const trace_index *index, process_ranks *ranks, failure *why) {
    size_t tracks = index->trace->tracks.count;
    *ranks = (process_ranks){.of_process = calloc(index->process_count + 1, sizeof(int))};
    device_use *uses = calloc(tracks + 1, sizeof *uses);
    if (!ranks->of_process || !uses) {
        free(uses);
        return FAIL_MEMORY(why);
    }
    for (uint32_t i = 0; i < index->process_count; i++) {
        ranks->of_process[i] = NO_RANK;
    }
    for (size_t i = 0; i < tracks; i++) {
        uses[i] = (device_use){index->process_of_track[i], index->trace->tracks.items[i].device, 0};
    }
    for (event_id id = 0; id < index->count; id++) {
        uses[index->events[id].track].events++;
    }
    choose_devices(uses, tracks, ranks->of_process);
    free(uses);
    return list_distinct(index, ranks, why);
}

void ranks_free(process_ranks *ranks) {
    free(ranks->of_process);
    ranks->of_process = NULL;
    ARRAY_FREE(&ranks->distinct);
}
