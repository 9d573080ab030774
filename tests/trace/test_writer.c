#include "base/files.h"
#include "import/import.h"
#include "tests/support/unit.h"
#include "trace/writer.h"

static failure why;

static void add(event_trace *trace, trace_track track, trace_event event) {
    event.name = names_intern(&trace->names, "name", strlen("name"));
    assert_int_equal(trace_track_index(trace, track, &event.track, &why), STATUS_OK);
    assert_true(ARRAY_APPEND(&trace->events, event));
}

static status count(void *run, const trace_part *part, event_trace *trace, failure *fault) {
    return tally_trace(trace, &part->counting, run, fault);
}

/* Two workers each download in three steps, of which the window holds the middle one. */
TEST(a_recordings_window_and_ranks_are_read_back) {
    const int64_t origin_ns = 1712195495519689047;
    event_trace trace = {.sees = TRACE_SEES_DEVICE};
    for (int device = 0; device < 2; device++) {
        for (int64_t step = 0; step < 3; step++) {
            int64_t at_ns = origin_ns + step * 100;
            uint64_t id = UINT64_MAX - (uint64_t)step;
            add(&trace, (trace_track){device, 1, -1},
                (trace_event){at_ns, at_ns + 1, id, .kind = EVENT_API});
            add(&trace, (trace_track){device, 7, device},
                (trace_event){at_ns + 5, at_ns + 9, id, .copies = 2 + (uint32_t)device,
                              .flags = EVENT_D2H, .kind = EVENT_COPY});
        }
    }
    trace_part part = {.counting = {.subject = "w",
                                    .windowed = true,
                                    .from_ns = origin_ns + 100,
                                    .to_ns = origin_ns + 200,
                                    .ranks_by_device = true},
                       .rank = NO_RANK};
    file_path folder;
    file_path path;
    trace_writer *writer;
    assert_int_equal(folder_create_temporary(&folder, &why), STATUS_OK);
    assert_int_equal(path_format(&path, &why, "%s/out.json", folder.string), STATUS_OK);
    assert_int_equal(trace_writer_open(path.string, &writer, &why), STATUS_OK);
    assert_int_equal(trace_writer_add(writer, &trace, &part, &why), STATUS_OK);
    assert_int_equal(trace_writer_commit(writer, &why), STATUS_OK);
    trace_writer_free(writer);
    trace_free(&trace);

    run_record run;
    run_init(&run, "test");
    string_array paths = {(const char *[]){path.string}, 1, 1};
    import_request request = {
        .paths = &paths, .options = &(tally_options){0}, .take = count, .context = &run};
    assert_int_equal(import_files(&request, &run, &why), STATUS_OK);
    folder_discard(folder.string);
    const double downloads[] = {5, 2, 3};
    assert_int_equal(run.results.count, COUNT_OF(downloads));
    for (int i = 0; i < (int)COUNT_OF(downloads); i++) {
        const result_metric *metric = result_find_metric(&run.results.items[i], "d2h_copies");
        assert_int_equal(run.results.items[i].rank, i - 1);
        assert_near(metric ? metric->value : NAN, downloads[i], 0);
    }
    run_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recordings_window_and_ranks_are_read_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
