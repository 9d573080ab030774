/* Records are read through the oldest structs that have the fields we need. Newer releases only add
 * to their ends, and the loaded library knows the stride. */
#include "collect/library/cupti_decoder.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "collect/library/spool_writer.h"

typedef struct {
    const cupti_functions *cupti;
    int64_t untimed;
    uint32_t latest_id;
} decoding;

static void write_timed(decoding *state, spool_record record, uint64_t start, uint64_t end,
                        const char *name, size_t name_bytes) {
    if (cupti_id_is_later((uint32_t)record.correlation, state->latest_id)) {
        state->latest_id = (uint32_t)record.correlation;
    }
    record.start_ns = (int64_t)(start - (uint64_t)state->cupti->clock_offset_ns);
    record.end_ns = (int64_t)(end - (uint64_t)state->cupti->clock_offset_ns);
    if (start == 0 || record.start_ns < 0 || record.end_ns < record.start_ns) {
        state->untimed++;
        return;
    }
    spool_write(record, name, name_bytes);
}

/* The fields that kernels, copies and memsets share, under the same names. */
#define DEVICE_WORK(kind_of_event, activity)                                                       \
    (spool_record) {                                                                               \
        .type = SPOOL_EVENT, .kind = kind_of_event, .thread = (activity)->streamId,                \
        .device = (uint16_t)(activity)->deviceId, .correlation = (activity)->correlationId         \
    }

static void decode_kernel(decoding *state, const CUpti_ActivityKernel9 *kernel) {
    const char *name = kernel->name ? kernel->name : "unnamed";
    write_timed(state, DEVICE_WORK(EVENT_KERNEL, kernel), kernel->start, kernel->end, name,
                strlen(name));
}

static void decode_memset(decoding *state, const CUpti_ActivityMemset4 *fill) {
    spool_record record = DEVICE_WORK(EVENT_MEMSET, fill);
    record.bytes = (int64_t)fill->bytes;
    write_timed(state, record, fill->start, fill->end, "Memset", strlen("Memset"));
}

static const char *describe_copy(uint8_t kind, uint16_t *flags) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
        *flags |= EVENT_H2D;
        return "Memcpy HtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
        *flags |= EVENT_D2H;
        return "Memcpy DtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
        *flags |= EVENT_D2D;
        return "Memcpy DtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        *flags |= EVENT_D2D;
        return "Memcpy PtoP";
    default:
        return "Memcpy";
    }
}

/* From CUDA 12.8 on, copyCount follows the older struct's last field. */
static uint64_t copies_in(const decoding *state, const CUpti_ActivityMemcpy5 *copy) {
    uint64_t copies = 1;
    if (state->cupti->version >= CUPTI_OF_12_8) {
        memcpy(&copies, (const char *)copy + sizeof *copy, sizeof copies);
    }
    return copies > 0 && copies <= UINT32_MAX ? copies : 1;
}

#if CUPTI_API_VERSION >= 26
_Static_assert(offsetof(CUpti_ActivityMemcpy6, copyCount) == sizeof(CUpti_ActivityMemcpy5),
               "copies_in reads the wrong field");
#endif

static void decode_copy(decoding *state, const CUpti_ActivityMemcpy5 *copy) {
    spool_record record = DEVICE_WORK(EVENT_COPY, copy);
    record.bytes = (int64_t)copy->bytes;
    if (copy->runtimeCorrelationId != 0) {
        record.correlation = copy->runtimeCorrelationId;
    }
    if (copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
        copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE) {
        record.flags = EVENT_PAGEABLE;
    }
    const char *name = describe_copy(copy->copyKind, &record.flags);
    /* A batch too large for one record takes several, of which the first has all the bytes. */
    for (uint64_t left = copies_in(state, copy); left > 0; left -= record.copies) {
        record.copies = left < UINT16_MAX ? (uint16_t)left : UINT16_MAX;
        write_timed(state, record, copy->start, copy->end, name, strlen(name));
        record.bytes = 0;
    }
}

static void decode_peer_copy(decoding *state, const CUpti_ActivityMemcpyPtoP4 *copy) {
    spool_record record = DEVICE_WORK(EVENT_COPY, copy);
    record.bytes = (int64_t)copy->bytes;
    const char *name = describe_copy(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, &record.flags);
    write_timed(state, record, copy->start, copy->end, name, strlen(name));
}

/* Leaves off every _vN, _ptsz and _ptds at the end. */
static size_t length_without_suffixes(const char *name) {
    size_t length = strlen(name);
    const char *mark;
    while ((mark = memrchr(name, '_', length)) != NULL) {
        size_t tail = length - (size_t)(mark - name);
        bool version = tail > 2 && mark[1] == 'v' && strspn(mark + 2, "0123456789") == tail - 2;
        bool per_thread =
            tail == 5 && (strncmp(mark, "_ptsz", 5) == 0 || strncmp(mark, "_ptds", 5) == 0);
        if (!version && !per_thread) {
            break;
        }
        length -= tail;
    }
    return length;
}

static void decode_call(decoding *state, const CUpti_ActivityAPI *call) {
    bool runtime = call->kind == CUPTI_ACTIVITY_KIND_RUNTIME;
    CUpti_CallbackDomain domain =
        runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
    const char *name = NULL;
    char numbered[32];
    if (call->kind == CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API) {
        name = "internal launch";
    } else if (state->cupti->GetCallbackName(domain, call->cbid, &name) != CUPTI_SUCCESS || !name) {
        snprintf(numbered, sizeof numbered, "%s call %u", runtime ? "runtime" : "driver",
                 call->cbid);
        name = numbered;
    }
    name += strspn(name, "_");
    spool_record record = {
        .type = runtime ? SPOOL_RUNTIME_CALL : SPOOL_DRIVER_CALL,
        .kind = EVENT_API,
        .thread = call->threadId,
        .correlation = call->correlationId,
    };
    /* The call that starts the driver was entered before CUPTI ran, and a forced flush may catch
     * one that has not returned. Either is known to have happened, so neither is lost. */
    uint64_t start = call->start != 0 ? call->start : call->end;
    uint64_t end = call->end > start ? call->end : start;
    if (start == 0) {
        spool_note(SPOOL_WARNING, "CUPTI gave no time for a call that had not returned at exit");
    } else {
        write_timed(state, record, start, end, name, length_without_suffixes(name));
    }
}

static void decode_device(const CUpti_ActivityDevice4 *device) {
    if (device->isCudaVisible && device->name) {
        spool_write((spool_record){SPOOL_DEVICE_NAME, .device = (uint16_t)device->id}, device->name,
                    strlen(device->name));
    }
}

static void decode_record(decoding *state, const CUpti_Activity *record) {
    const void *fields = record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_KERNEL:
        decode_kernel(state, fields);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        decode_copy(state, fields);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        decode_peer_copy(state, fields);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        decode_memset(state, fields);
        break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
    case CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API:
        decode_call(state, fields);
        break;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        decode_device(fields);
        break;
    default:
        break;
    }
}

uint32_t cupti_decode(const cupti_functions *cupti, uint8_t *buffer, size_t valid_bytes,
                      int64_t since_ns) {
    decoding state = {cupti};
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    while (valid_bytes > 0 &&
           (result = cupti->ActivityGetNextRecord(buffer, valid_bytes, &record)) == CUPTI_SUCCESS) {
        decode_record(&state, record);
    }
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) {
        spool_note_loss(1, "of CUPTI's buffers ended in a bad record", since_ns, clock_now_ns());
    }
    if (state.untimed > 0) {
        spool_note_loss(state.untimed,
                        "of CUPTI's records had no times, as when a program exits without waiting "
                        "for its GPU work",
                        since_ns, clock_now_ns());
    }
    return state.latest_id;
}
