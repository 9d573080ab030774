/* The decoder on buffers that the real libcupti walks. Records are built with the newest structs of
 * the toolkit's headers, so a moved field or a wrong stride shows here. */
#include <glob.h>

#include "collect/library/cupti_decoder.h"
#include "collect/library/cupti_dump.h"
#include "tests/collect/spool_fixture.h"

#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 newest_kernel;
#else
typedef CUpti_ActivityKernel9 newest_kernel;
#endif
#if CUPTI_API_VERSION >= 26
typedef CUpti_ActivityMemcpy6 newest_copy;
#else
typedef CUpti_ActivityMemcpy5 newest_copy;
#endif

static cupti_functions cupti;
static _Alignas(8) uint8_t buffer[4096];
static size_t used;

#define ADD(type, activity_kind, ...)                                                              \
    (memcpy(buffer + used, &(type){.kind = CUPTI_ACTIVITY_KIND_##activity_kind, __VA_ARGS__},      \
            sizeof(type)),                                                                         \
     used += sizeof(type))

/* Later releases crash without a driver, and other libraries have other strides. */
static void load_real_cupti(void) {
    used = 0;
    cupti = (cupti_functions){0};
    if (CUPTI_API_VERSION >= 130100) {
        skip();
    }
    assert_int_equal(cupti_load(&cupti, &why), STATUS_OK);
    if (cupti.version != CUPTI_API_VERSION) {
        skip();
    }
}

static uint32_t decode(void) {
    uint32_t latest = cupti_decode(&cupti, buffer, used, 0);
    read_back();
    return latest;
}

TEST(device_work_keeps_its_fields) {
    load_real_cupti();
    cupti.clock_offset_ns = 1000;
    ADD(CUpti_ActivityDevice5, DEVICE, .name = "hidden GPU");
    ADD(CUpti_ActivityDevice5, DEVICE, .name = "some GPU", .isCudaVisible = 1);
    ADD(newest_kernel, CONCURRENT_KERNEL, .start = 1100, .end = 1150, .deviceId = 2, .streamId = 7,
        .correlationId = 40, .name = "_Z3addPf");
    ADD(CUpti_ActivityMarker2, MARKER, .id = 1);
    ADD(newest_copy, MEMCPY, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, .bytes = 8192,
        .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, .start = 1200, .end = 1210,
        .correlationId = 42, .runtimeCorrelationId = 41);
    ADD(newest_copy, MEMCPY, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, .bytes = 4096,
        .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED, .start = 1220, .end = 1230,
        .correlationId = 45);
    ADD(CUpti_ActivityMemcpyPtoP4, MEMCPY2, .bytes = 64, .start = 1240, .end = 1250,
        .correlationId = 44);
    ADD(CUpti_ActivityMemset4, MEMSET, .bytes = 16384, .start = 1260, .end = 1270,
        .correlationId = 43);
    ADD(newest_kernel, CONCURRENT_KERNEL, .start = 1300, .end = 1300, .correlationId = 39);
    assert_int_equal(decode(), 45);
    static const trace_event expected[] = {
        {100, 150, 40, 0, .kind = EVENT_KERNEL},
        {200, 210, 41, 8192, .flags = EVENT_D2H | EVENT_PAGEABLE, .kind = EVENT_COPY},
        {220, 230, 45, 4096, .flags = EVENT_H2D, .kind = EVENT_COPY},
        {240, 250, 44, 64, .flags = EVENT_D2D, .kind = EVENT_COPY},
        {260, 270, 43, 16384, .kind = EVENT_MEMSET},
        {300, 300, 39, 0, .kind = EVENT_KERNEL},
    };
    assert_int_equal(trace.events.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const trace_event *event = &trace.events.items[i];
        assert_memory_equal(event, &expected[i], offsetof(trace_event, name));
        assert_true(event->kind == expected[i].kind && event->flags == expected[i].flags);
    }
    assert_string_equal(name_at(0), "_Z3addPf");
    assert_string_equal(name_at(5), "unnamed");
    assert_true(trace.tracks.items[0].device == 2 && trace.tracks.items[0].thread == 7);
    assert_string_equal(names_string(&trace.names, trace.device_name), "some GPU");
    assert_int_equal(trace.losses.count, 0);
}

TEST(calls_get_their_plain_names) {
    load_real_cupti();
    ADD(CUpti_ActivityAPI, RUNTIME, .cbid = 214, .start = 1, .end = 2, .threadId = 99);
    ADD(CUpti_ActivityAPI, DRIVER, .cbid = CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2_ptds, .start = 3,
        .end = 4);
    ADD(CUpti_ActivityAPI, DRIVER, .cbid = 60000, .start = 5, .end = 6);
    ADD(CUpti_ActivityAPI, INTERNAL_LAUNCH_API, .start = 7, .end = 8);
    ADD(CUpti_ActivityAPI, RUNTIME, .cbid = 506, .start = 9, .end = 10);
    decode();
    assert_string_equal(name_at(0), "cudaLaunchKernel");
    assert_int_equal(trace.tracks.items[0].thread, 99);
    assert_string_equal(name_at(1), "cuMemcpyDtoH");
    assert_string_equal(name_at(2), "driver call 60000");
    assert_string_equal(name_at(3), "internal launch");
    assert_string_equal(name_at(4),
                        cupti.version >= 130000 ? "cudaLaunchKernel" : "runtime call 506");
}

TEST(a_batch_counts_all_its_copies) {
    load_real_cupti();
#if CUPTI_API_VERSION >= 26
    ADD(newest_copy, MEMCPY, .bytes = 700000, .start = 1, .end = 2, .copyCount = 70000);
    decode();
    assert_int_equal(trace.events.count, 2);
    assert_int_equal(trace.events.items[0].copies + trace.events.items[1].copies, 70000);
    assert_int_equal(trace.events.items[0].bytes + trace.events.items[1].bytes, 700000);
    cupti.version = CUPTI_OF_12_4;
    decode();
    assert_int_equal(trace.events.items[2].copies, 1);
#endif
}

TEST(work_without_times_is_a_loss) {
    load_real_cupti();
    ADD(newest_kernel, CONCURRENT_KERNEL, .name = "never timed");
    ADD(newest_kernel, CONCURRENT_KERNEL, .start = 5, .name = "unfinished");
    decode();
    assert_int_equal(trace.events.count, 0);
    assert_one_loss("2 of CUPTI's records had no times");
}

TEST(a_bad_record_ends_its_buffer) {
    load_real_cupti();
    ADD(newest_kernel, CONCURRENT_KERNEL, .start = 1, .end = 2, .name = "good");
    ADD(CUpti_ActivityAPI, INVALID, .start = 3, .end = 4);
    ADD(newest_kernel, CONCURRENT_KERNEL, .start = 5, .end = 6, .name = "unreachable");
    decode();
    assert_int_equal(trace.events.count, 1);
    assert_one_loss("ended in a bad record");
}

TEST(ids_wrap_round) {
    assert_true(cupti_id_is_later(2, UINT32_MAX - 2) && cupti_id_is_later(UINT32_MAX, 0));
    assert_false(cupti_id_is_later(UINT32_MAX - 2, 2) || cupti_id_is_later(0, UINT32_MAX));
}

/* Decodes a dump, unless another release made it. Returns its number of records. */
static uint32_t replay(const char *path) {
    text file = {0};
    cupti_dump_header header;
    assert_int_equal(file_read(path, 1 << 20, &file, &why), STATUS_OK);
    assert_true(file.length >= sizeof header);
    memcpy(&header, file.bytes, sizeof header);
    assert_memory_equal(header.magic, CUPTI_DUMP_MAGIC, sizeof header.magic);
    assert_int_equal(file.length, sizeof header + header.record_bytes + header.name_bytes);
    uint8_t *records = (uint8_t *)file.bytes + sizeof header;
    uint32_t count = 0;
    CUpti_Activity *record = NULL;
    while (header.version == cupti.version &&
           cupti.ActivityGetNextRecord(records, header.record_bytes, &record) == CUPTI_SUCCESS) {
        size_t offset = cupti_name_offset(record->kind);
        uintptr_t *name = (uintptr_t *)((uint8_t *)record + offset);
        if (offset > 0 && *name > 0) {
            *name += (uintptr_t)(records + header.record_bytes) - 1;
        }
        count++;
    }
    if (count > 0) {
        assert_int_equal(count, header.record_count);
        cupti.clock_offset_ns = header.clock_offset_ns;
        cupti_decode(&cupti, records, header.record_bytes, 0);
    }
    text_free(&file);
    return count;
}

static uint32_t replay_folder(const char *path) {
    file_path pattern;
    glob_t found = {0};
    uint32_t records = 0;
    assert_int_equal(path_format(&pattern, &why, "%s/*.cupti", path), STATUS_OK);
    glob(pattern.string, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        records += replay(found.gl_pathv[i]);
    }
    globfree(&found);
    read_back();
    return records;
}

TEST(a_dump_replays_and_is_bounded) {
    load_real_cupti();
    char name[] = "dumped";
    ADD(CUpti_ActivityAPI, RUNTIME, .cbid = 211, .start = 1, .end = 2);
    ADD(newest_kernel, CONCURRENT_KERNEL, .start = 3, .end = 4, .name = name);
    ADD(newest_kernel, CONCURRENT_KERNEL, .start = 5, .end = 6);
    for (int i = 0; i < 5; i++) {
        cupti_dump(&cupti, folder.string, buffer, used);
    }
    name[0] = 'X';
    assert_int_equal(replay_folder(folder.string), 2 * 3);
    assert_string_equal(name_at(0), "cudaLaunchKernel");
    assert_string_equal(name_at(1), "dumped");
    assert_string_equal(name_at(2), "unnamed");
}

/* For the folder that `make gpu-check` brings back. */
TEST(dumps_from_hardware_decode_without_loss) {
    load_real_cupti();
    assert_true(replay_folder(getenv("KGATE_CUPTI_REPLAY")) > 0);
    assert_true(trace.events.count > 0);
    assert_int_equal(trace.losses.count, 0);
}

int main(void) {
    const struct CMUnitTest replays[] = {SPOOL_TEST(dumps_from_hardware_decode_without_loss)};
    const struct CMUnitTest tests[] = {
        SPOOL_TEST(device_work_keeps_its_fields),  SPOOL_TEST(calls_get_their_plain_names),
        SPOOL_TEST(a_batch_counts_all_its_copies), SPOOL_TEST(work_without_times_is_a_loss),
        SPOOL_TEST(a_bad_record_ends_its_buffer),  SPOOL_TEST(ids_wrap_round),
        SPOOL_TEST(a_dump_replays_and_is_bounded),
    };
    unsetenv("CUDA_VISIBLE_DEVICES");
    return getenv("KGATE_CUPTI_REPLAY") ? cmocka_run_group_tests(replays, NULL, NULL)
                                        : cmocka_run_group_tests(tests, NULL, NULL);
}
