#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "tests/collect/spool_fixture.h"

static void write_event(spool_type type, event_kind kind, const char *name, int64_t start_ns,
                        int64_t end_ns, uint64_t correlation) {
    spool_write((spool_record){(uint8_t)type, (uint8_t)kind, .thread = 1, .start_ns = start_ns,
                               .end_ns = end_ns, .correlation = correlation},
                name, strlen(name));
}

static void write_kernel(const char *name) {
    write_event(SPOOL_EVENT, EVENT_KERNEL, name, 10, 20, 1);
}

static void in_a_child(void (*work)(void)) {
    pid_t child = fork();
    if (child == 0) {
        work();
        raise(SIGKILL);
    }
    int wait_status = 0;
    assert_int_equal(waitpid(child, &wait_status, 0), child);
    assert_int_equal(WTERMSIG(wait_status), SIGKILL);
}

TEST(the_library_keeps_every_field_of_an_event) {
    const collector_api *collector = NULL;
    const char *build = getenv("KGATE_BUILD");
    file_path library;
    assert_int_equal(path_format(&library, &why, "%s/" COLLECTOR_LIBRARY, build ? build : "build"),
                     0);
    void *handle = dlopen(library.string, RTLD_NOW);
    assert_non_null(handle);
    collector = dlsym(handle, COLLECTOR_SYMBOL);
    assert_int_equal(collector->start(folder.string, false, &why), STATUS_OK);
    collector->range_push("outer");
    collector->emit(
        &(live_event){EVENT_COPY, EVENT_D2H | EVENT_PAGEABLE, "copy", 5, 9, 1ULL << 40, 1LL << 33});
    collector->range_pop();
    read_back();
    assert_one_loss("ended before its last events were written");
    collector->finish();
    read_back();
    assert_int_equal(trace.losses.count, 0);
    assert_int_equal(trace.sees, TRACE_SEES_DEVICE | TRACE_SEES_NODES | TRACE_SEES_SUITE);
    assert_string_equal(name_at(0), "outer");
    assert_string_equal(name_at(1), "copy");
    const trace_event *copy = &trace.events.items[1];
    assert_true(copy->kind == EVENT_COPY && copy->flags == (EVENT_D2H | EVENT_PAGEABLE));
    assert_true(copy->start_ns == 5 && copy->end_ns == 9);
    assert_true(copy->correlation == 1ULL << 40 && copy->bytes == 1LL << 33);
    assert_int_equal(trace.tracks.items[copy->track].device, 0);
    assert_int_equal(trace.tracks.items[trace.events.items[0].track].device, -1);
}

TEST(ranges_pair_within_their_own_stack) {
    spool_end_range(1);
    spool_begin_range(1, "open", 4);
    spool_begin_range(1, "first", 5);
    spool_begin_range(2, "second", 6);
    spool_end_range(1);
    spool_end_range(2);
    read_back();
    const trace_event *ranges = trace.events.items;
    assert_int_equal(trace.events.count, 3);
    assert_true(ranges[0].flags == EVENT_CUT && ranges[1].flags == 0 && ranges[2].flags == 0);
    assert_true(ranges[1].end_ns <= ranges[2].end_ns && ranges[2].end_ns == ranges[0].end_ns);
    assert_true(ranges[0].correlation == 0 && ranges[1].correlation == 0);
}

enum { THREADS = 4, NAMES_PER_THREAD = 20000 };

static void *write_many_names(void *first) {
    for (int i = *(int *)first; i < *(int *)first + NAMES_PER_THREAD; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d", i);
        write_event(SPOOL_EVENT, EVENT_NODE, name, i, i, 0);
    }
    return NULL;
}

TEST(threads_and_more_names_than_the_table_holds_lose_nothing) {
    pthread_t threads[THREADS];
    int firsts[THREADS];
    for (int i = 0; i < THREADS; i++) {
        firsts[i] = i * NAMES_PER_THREAD;
        pthread_create(&threads[i], NULL, write_many_names, &firsts[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    read_back();
    assert_int_equal(trace.events.count, THREADS * NAMES_PER_THREAD);
    for (size_t i = 0; i < trace.events.count; i++) {
        assert_int_equal(strtol(name_at(i), NULL, 10), trace.events.items[i].start_ns);
    }
}

TEST(a_huge_name_is_shortened) {
    static char name[3 * SPOOL_LONGEST_NAME];
    memset(name, 'x', sizeof name - 1);
    write_kernel(name);
    write_kernel("next");
    read_back();
    assert_int_equal(strlen(name_at(0)), SPOOL_LONGEST_NAME);
    assert_string_equal(name_at(1), "next");
}

static void write_as_child(void) {
    write_kernel("shared name");
}

TEST(a_killed_child_keeps_a_spool_of_its_own) {
    write_kernel("shared name");
    in_a_child(write_as_child);
    read_back();
    assert_int_equal(trace.losses.count, 0);
    assert_int_equal(trace.events.count, 2);
    assert_string_equal(name_at(1), "shared name");
    assert_int_not_equal(trace.tracks.items[0].process, trace.tracks.items[1].process);
}

static atomic_bool keep_writing;

static void *write_until_told(void *unused) {
    for (int i = 0; i < 200000 && keep_writing; i++) {
        write_kernel("parent");
    }
    return unused;
}

TEST(a_fork_may_come_in_the_middle_of_another_threads_write) {
    enum { CHILDREN = 20 };
    pthread_t writer;
    keep_writing = true;
    pthread_create(&writer, NULL, write_until_told, NULL);
    for (int i = 0; i < CHILDREN; i++) {
        in_a_child(write_as_child);
    }
    keep_writing = false;
    pthread_join(writer, NULL);
    read_back();
    size_t from_children = 0;
    for (size_t i = 0; i < trace.events.count; i++) {
        from_children += string_equal(name_at(i), "shared name");
    }
    assert_int_equal(from_children, CHILDREN);
    assert_int_equal(trace.losses.count, 0);
}

TEST(two_spools_of_one_process_id_are_two_processes) {
    write_kernel("before exec");
    assert_int_equal(spool_open(folder.string, &why), STATUS_OK);
    write_kernel("after exec");
    read_back();
    assert_int_equal(trace.tracks.count, 2);
    assert_int_not_equal(trace.tracks.items[0].process, trace.tracks.items[1].process);
}

static void outgrow_the_file_limit(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, 200000});
    for (int i = 0; i < 10000; i++) {
        write_kernel("kernel");
    }
    spool_end();
}

TEST(a_spool_that_cannot_grow_is_a_loss_and_no_crash) {
    in_a_child(outgrow_the_file_limit);
    read_back();
    assert_one_loss("could not extend its spool: File too large");
    assert_in_range(trace.events.count, 1000, 9999);
}

static void write_without_descriptors(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    write_kernel("kernel");
}

TEST(a_spool_that_cannot_be_created_is_a_loss) {
    in_a_child(write_without_descriptors);
    read_back();
    assert_one_loss("could not create its spool");
}

TEST(a_nested_driver_call_gives_its_work_to_the_runtime_call) {
    write_event(SPOOL_EVENT, EVENT_KERNEL, "kernel", 50, 60, 8);
    write_event(SPOOL_DRIVER_CALL, EVENT_API, "nested", 10, 18, 8);
    write_event(SPOOL_RUNTIME_CALL, EVENT_API, "runtime", 10, 20, 7);
    write_event(SPOOL_DRIVER_CALL, EVENT_API, "alone", 21, 22, 9);
    spool_write(
        (spool_record){SPOOL_DRIVER_CALL, EVENT_API, .thread = 2, .start_ns = 12, .end_ns = 13},
        "other thread", 12);
    read_back();
    assert_int_equal(trace.events.count, 4);
    assert_int_equal(trace.events.items[0].correlation, 7);
    assert_string_equal(name_at(1), "runtime");
    assert_string_equal(name_at(2), "alone");
    assert_int_equal(trace.events.items[1].flags | trace.events.items[2].flags, 0);
}

static size_t losses_between(int64_t from_ns, int64_t until_ns) {
    trace_free(&trace);
    assert_int_equal(spool_read_all(folder.string, &(spool_options){from_ns, until_ns}, &trace,
                                    &(spool_summary){0}, &why),
                     STATUS_OK);
    return trace.losses.count;
}

TEST(only_losses_that_touch_the_window_count) {
    spool_note_loss(1000, "went missing", 100, 200);
    spool_note_loss(234, "went missing", 150, 250);
    spool_set_whole_until(500);
    assert_int_equal(losses_between(300, 500), 0);
    assert_true(spool_is_whole_until(folder.string, 500));
    losses_between(190, 500);
    assert_one_loss("1,234 went missing");
    losses_between(300, 501);
    assert_one_loss("ended before");
    assert_false(spool_is_whole_until(folder.string, 501));
}

TEST(devices_are_numbered_as_kgate_sees_them) {
    assert_int_equal(spool_device_index(3, NULL, NULL), 3);
    assert_int_equal(spool_device_index(0, "5", NULL), 5);
    assert_int_equal(spool_device_index(1, "4,5", "4,5"), 1);
    assert_int_equal(spool_device_index(0, "5", "4, 5"), 1);
    assert_int_equal(spool_device_index(0, "GPU-b", "GPU-a,GPU-b"), 1);
    assert_int_equal(spool_device_index(0, "0", "4,5"), 2);
    assert_int_equal(spool_device_index(2, "", ""), 2);
}

/* A spool with every type of record, up to and with the zeros that end it. */
static void make_sample(text *bytes) {
    spool_note(SPOOL_VISIBLE_DEVICES, "1,0");
    spool_note(SPOOL_CUPTI, "version");
    spool_note(SPOOL_DEVICE_NAME, "name");
    spool_note(SPOOL_WARNING, "warning");
    spool_begin_range(1, "range", 5);
    write_event(SPOOL_RUNTIME_CALL, EVENT_API, "runtime", 10, 20, 7);
    write_event(SPOOL_DRIVER_CALL, EVENT_API, "driver", 11, 19, 8);
    write_kernel("kernel");
    spool_end_range(1);
    spool_note_loss(1, "before the window", 0, 0);
    spool_end();
    file_path pattern;
    glob_t found;
    assert_int_equal(path_format(&pattern, &why, "%s/*", folder.string), STATUS_OK);
    assert_int_equal(glob(pattern.string, 0, NULL, &found), 0);
    assert_int_equal(file_read(found.gl_pathv[0], SIZE_MAX / 2, bytes, &why), STATUS_OK);
    globfree(&found);
    while (bytes->bytes[bytes->length - 1] == 0) {
        bytes->length--;
    }
    bytes->length += 2 * sizeof(spool_record) - 1;
}

static void read_bytes(char *bytes, size_t length) {
    FILE *stream = fmemopen(bytes, length, "r");
    assert_non_null(stream);
    trace_free(&trace);
    assert_int_equal(spool_read_stream(stream, "it", &(spool_options){1, SPOOL_FOR_EVER, "0,1"},
                                       &trace, &(spool_summary){0}, &why),
                     STATUS_OK);
    fclose(stream);
}

TEST(every_cut_is_a_loss) {
    text sample = {0};
    make_sample(&sample);
    read_bytes(sample.bytes, sample.length);
    assert_int_equal(trace.losses.count, 0);
    size_t events = 0;
    for (size_t length = 1; length < sample.length; length++) {
        read_bytes(sample.bytes, length);
        assert_one_loss("cut short");
        assert_true(trace.events.count >= events);
        events = trace.events.count;
    }
    assert_int_equal(events, 3);
    text_free(&sample);
}

TEST(any_bytes_give_a_sound_trace) {
    text sample = {0};
    make_sample(&sample);
    char *changed = malloc(sample.length);
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        memcpy(changed, sample.bytes, sample.length);
        for (int change = 0; change <= round % 6; change++) {
            uint64_t bits = random_next(&seed);
            changed[(bits >> 16) % sample.length] = (char)(bits & (bits & 256 ? 255 : 15));
        }
        read_bytes(changed, sample.length);
        for (size_t i = 0; i < trace.events.count; i++) {
            const trace_event *event = &trace.events.items[i];
            assert_true(event->kind <= EVENT_FRAME && event->track < trace.tracks.count);
            assert_true(event->name < names_limit(&trace.names) && event->bytes >= 0);
            assert_true(0 <= event->start_ns && event->start_ns <= event->end_ns);
        }
    }
    free(changed);
    text_free(&sample);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SPOOL_TEST(the_library_keeps_every_field_of_an_event),
        SPOOL_TEST(ranges_pair_within_their_own_stack),
        SPOOL_TEST(threads_and_more_names_than_the_table_holds_lose_nothing),
        SPOOL_TEST(a_huge_name_is_shortened),
        SPOOL_TEST(a_killed_child_keeps_a_spool_of_its_own),
        SPOOL_TEST(a_fork_may_come_in_the_middle_of_another_threads_write),
        SPOOL_TEST(two_spools_of_one_process_id_are_two_processes),
        SPOOL_TEST(a_spool_that_cannot_grow_is_a_loss_and_no_crash),
        SPOOL_TEST(a_spool_that_cannot_be_created_is_a_loss),
        SPOOL_TEST(a_nested_driver_call_gives_its_work_to_the_runtime_call),
        SPOOL_TEST(only_losses_that_touch_the_window_count),
        SPOOL_TEST(devices_are_numbered_as_kgate_sees_them),
        SPOOL_TEST(every_cut_is_a_loss),
        SPOOL_TEST(any_bytes_give_a_sound_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
