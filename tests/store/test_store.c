#include <unistd.h>

#include "base/files.h"
#include "store/database.h"
#include "tests/support/unit.h"

static failure why;
static file_path folder, path;

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != STATUS_OK) {                                                                 \
            fail_msg("%s: %s", #call, why.message);                                                \
        }                                                                                          \
    } while (0)
#define assert_same_text(a, b) assert_true(string_equal(a, b))

static int make_folder(__attribute__((unused)) void **state) {
    return folder_create_temporary(&folder, &why) != STATUS_OK ||
           path_format(&path, &why, "%s/kgate.db", folder.string) != STATUS_OK;
}

static int discard_folder(__attribute__((unused)) void **state) {
    folder_discard(folder.string);
    return 0;
}

static work_counts some_counts(double kernels, double time_ns) {
    work_counts counts = {0};
    assert_true(work_counts_add(&counts, METRIC_KERNELS, kernels));
    assert_true(work_counts_add(&counts, METRIC_KERNEL_TIME, time_ns));
    assert_true(work_counts_add(&counts, METRIC_FLOPS, kernels * 1.2345678901234567e21));
    return counts;
}

static void fill_work(run_result *result) {
    result->parent = "s/v";
    result->awaited_rank = 0;
    assert_true(ARRAY_APPEND(&result->shapes, ((work_shape){some_counts(3, 0), 4, 0, false})));
    assert_true(ARRAY_APPEND(&result->shapes, ((work_shape){{0}, 1, 2, true})));
    result->own = some_counts(3, 0.5);
    result->unplaced = some_counts(1, 7);
    result->around = (work_surroundings){.known = true, .after = some_counts(9, 0)};
    assert_true(ARRAY_APPEND(&result->around.between, ((work_shape){some_counts(2, 0), 6, 1})));
    assert_true(
        ARRAY_APPEND(&result->origins, ((work_origin){"aten::mm", "a \"b\".py:8", "[[2]]",
                                                      some_counts(6, 11), some_counts(3, 0)})));
    assert_non_null(ARRAY_PUSH(&result->origins));
    assert_true(ARRAY_APPEND(
        &result->accounts, ((time_account){3, {[TIME_COMPUTE] = 1LL << 50, [TIME_UNKNOWN] = 1}})));
    assert_non_null(ARRAY_PUSH(&result->accounts));
}

static void fill_result(run_record *run, run_result *result) {
    run_set(run, &result->params, "images", "5");
    run_set(run, &result->params, "padded", "007");
    run_set(run, &result->params, "scale", "1.50");
    fill_work(result);
    result->custom_params = true;
    result->rank = 0;
    result->state = RESULT_INCOMPLETE;
    result->message = "events were lost";
    result->instances = 7;
    result->whole_instances = 5;
    result->against_baseline = (paired_comparison){4, PAIRED_SLOWER, 1.25, 0, INFINITY, 0.0125};
    *result_set_metric(run, result, "kernels", 0) =
        (result_metric){"kernels", 21, true, 0, 2.5, 4, false};
    result_set_metric(run, result, "psnr_db", INFINITY);
    result_set_metric(run, result, "ssim", NAN);
    result_set_metric(run, result, "tokens/s", 0.1)->higher_is_better = true;
    result_kernel kernel = {"it's \xff", 21, INT64_MAX};
    assert_true(ARRAY_APPEND(&kernel.per_instance, ((count_stretch){UINT32_MAX, 2})));
    assert_true(ARRAY_APPEND(&kernel.per_instance, ((count_stretch){0, 3})));
    assert_true(ARRAY_APPEND(&result->kernels, kernel));
    assert_true(ARRAY_APPEND(&result->samples, ((result_sample){1234.5, NAN})));
    assert_true(ARRAY_APPEND(&result->samples, ((result_sample){1000, 900})));
    assert_true(ARRAY_APPEND(&result->timeline, ((result_span){SPAN_MEMSET, "fill", -1, 9, 3})));
    assert_true(ARRAY_APPEND(&result->timeline, ((result_span){SPAN_RANGE, NULL, 0, 0, 1})));
}

static void make_full_run(run_record *run) {
    *run = (run_record){.uuid = "u",
                        .source = "record",
                        .created_ms = 1234567890123,
                        .label = "l'); DROP TABLE runs; --",
                        .commit = "c",
                        .branch = "b",
                        .group = "g",
                        .dirty = true,
                        .shard = 2,
                        .shard_count = 3,
                        .device_kind = "cuda",
                        .device_name = "Ünit",
                        .size = "full",
                        .traced = true};
    run_set(run, &run->tags, "k", "tag");
    run_set(run, &run->environment, "k", "environment");
    run_set(run, &run->settings, "k", "");
    run_warn(run, "second in the alphabet");
    run_warn(run, "first");
    *run_add_subject(run, "s") = (run_subject){
        "s", SUBJECT_SUITE, "a/b", "--skip a:1", 8, "summary", "source", "hardware", "result", 1.5};
    assert_true(ARRAY_APPEND(&run->guesses, ((run_guess){"s", "file.py:4", "if x:", 2})));
    run_add_result(run, "s", NULL, NULL);
    fill_result(run, run_add_result(run, "s", "v", "a/b"));
    assert_true(
        ARRAY_APPEND(&run->findings, ((run_finding){"rule", 1, "op", "file.py:3", "evidence",
                                                    "remedy", "suite", 8, 1e6, false})));
    assert_true(ARRAY_APPEND(
        &run->findings,
        ((run_finding){.rule = "blind", .result = SIZE_MAX, .cost_ns = NAN, .blind = true})));
}

static void assert_same_number(double a, double b) {
    assert_true(a == b || (isnan(a) && isnan(b)));
}

#define SAME_TEXT(field) assert_same_text(a->field, b->field)
#define SAME_INTEGER(field) assert_int_equal(a->field, b->field)
#define SAME_NUMBER(field) assert_same_number(a->field, b->field)

static void assert_same_details(const run_result *a, const run_result *b) {
    SAME_INTEGER(metrics.count);
    for (size_t i = 0; i < a->metrics.count; i++) {
        SAME_TEXT(metrics.items[i].name);
        SAME_NUMBER(metrics.items[i].value);
        SAME_INTEGER(metrics.items[i].per_instance);
        SAME_NUMBER(metrics.items[i].min);
        SAME_NUMBER(metrics.items[i].median);
        SAME_NUMBER(metrics.items[i].max);
        SAME_INTEGER(metrics.items[i].higher_is_better);
    }
    SAME_INTEGER(kernels.count);
    for (size_t i = 0; i < a->kernels.count; i++) {
        SAME_TEXT(kernels.items[i].name);
        SAME_INTEGER(kernels.items[i].count);
        SAME_INTEGER(kernels.items[i].time_ns);
        SAME_INTEGER(kernels.items[i].per_instance.count);
        assert_memory_equal(a->kernels.items[i].per_instance.items,
                            b->kernels.items[i].per_instance.items,
                            a->kernels.items[i].per_instance.count * sizeof(count_stretch));
    }
    SAME_INTEGER(samples.count);
    for (size_t i = 0; i < a->samples.count; i++) {
        SAME_NUMBER(samples.items[i].wall_ns);
        SAME_NUMBER(samples.items[i].device_ns);
    }
    SAME_INTEGER(timeline.count);
    for (size_t i = 0; i < a->timeline.count; i++) {
        SAME_INTEGER(timeline.items[i].kind);
        SAME_TEXT(timeline.items[i].name);
        SAME_INTEGER(timeline.items[i].start_ns);
        SAME_INTEGER(timeline.items[i].end_ns);
        SAME_INTEGER(timeline.items[i].events);
    }
}

static void assert_same_counts(const work_counts *a, const work_counts *b) {
    SAME_INTEGER(count);
    for (size_t i = 0; i < a->count; i++) {
        SAME_INTEGER(items[i].metric);
        SAME_NUMBER(items[i].value);
    }
}

#define SAME_COUNTS(field) assert_same_counts(&a->field, &b->field)

static void assert_same_shapes(const work_shapes *a, const work_shapes *b) {
    SAME_INTEGER(count);
    for (size_t i = 0; i < a->count; i++) {
        SAME_COUNTS(items[i].counts);
        SAME_INTEGER(items[i].instances);
        SAME_INTEGER(items[i].first);
        SAME_INTEGER(items[i].merged);
    }
}

static void assert_same_work(const run_result *a, const run_result *b) {
    SAME_TEXT(parent);
    SAME_INTEGER(awaited_rank);
    assert_same_shapes(&a->shapes, &b->shapes);
    SAME_COUNTS(own);
    SAME_COUNTS(unplaced);
    SAME_INTEGER(around.known);
    SAME_COUNTS(around.before);
    assert_same_shapes(&a->around.between, &b->around.between);
    SAME_COUNTS(around.after);
    SAME_INTEGER(origins.count);
    for (size_t i = 0; i < a->origins.count; i++) {
        SAME_TEXT(origins.items[i].op);
        SAME_TEXT(origins.items[i].source);
        SAME_TEXT(origins.items[i].inputs);
        SAME_COUNTS(origins.items[i].total);
        SAME_COUNTS(origins.items[i].most);
    }
    SAME_INTEGER(accounts.count);
    for (size_t i = 0; i < a->accounts.count; i++) {
        SAME_INTEGER(accounts.items[i].device);
        assert_memory_equal(a->accounts.items[i].ns, b->accounts.items[i].ns,
                            sizeof a->accounts.items[i].ns);
    }
}

static void assert_same_result(const run_result *a, const run_result *b) {
    SAME_TEXT(name);
    SAME_TEXT(subject);
    SAME_TEXT(variant);
    SAME_TEXT(range);
    assert_true(key_values_equal(&a->params, &b->params));
    SAME_INTEGER(custom_params);
    SAME_INTEGER(rank);
    SAME_INTEGER(state);
    SAME_TEXT(message);
    SAME_INTEGER(instances);
    SAME_INTEGER(whole_instances);
    SAME_INTEGER(against_baseline.pairs);
    SAME_INTEGER(against_baseline.verdict);
    SAME_NUMBER(against_baseline.ratio);
    SAME_NUMBER(against_baseline.low);
    SAME_NUMBER(against_baseline.high);
    SAME_NUMBER(against_baseline.alpha);
    assert_same_details(a, b);
    assert_same_work(a, b);
}

static void assert_same_finding(const run_finding *a, const run_finding *b) {
    SAME_TEXT(rule);
    SAME_INTEGER(result);
    SAME_TEXT(op);
    SAME_TEXT(source);
    SAME_TEXT(evidence);
    SAME_TEXT(remedy);
    SAME_TEXT(suite);
    SAME_INTEGER(events);
    SAME_NUMBER(cost_ns);
    SAME_INTEGER(blind);
}

static void assert_same_run(const run_record *a, const run_record *b) {
    SAME_INTEGER(id);
    SAME_TEXT(uuid);
    SAME_TEXT(source);
    SAME_INTEGER(created_ms);
    SAME_TEXT(label);
    SAME_TEXT(commit);
    SAME_TEXT(branch);
    SAME_TEXT(group);
    SAME_INTEGER(dirty);
    SAME_INTEGER(shard);
    SAME_INTEGER(shard_count);
    SAME_TEXT(device_kind);
    SAME_TEXT(device_name);
    SAME_TEXT(size);
    SAME_INTEGER(complete);
    SAME_INTEGER(traced);
    assert_true(key_values_equal(&a->tags, &b->tags));
    assert_true(key_values_equal(&a->environment, &b->environment));
    assert_true(key_values_equal(&a->settings, &b->settings));
    SAME_INTEGER(warnings.count);
    for (size_t i = 0; i < a->warnings.count; i++) {
        SAME_TEXT(warnings.items[i]);
    }
    SAME_INTEGER(subjects.count);
    for (size_t i = 0; i < a->subjects.count; i++) {
        SAME_TEXT(subjects.items[i].name);
        SAME_INTEGER(subjects.items[i].kind);
        SAME_TEXT(subjects.items[i].step);
        SAME_TEXT(subjects.items[i].counting);
        SAME_INTEGER(subjects.items[i].ranks);
        SAME_TEXT(subjects.items[i].summary);
        SAME_TEXT(subjects.items[i].published_source);
        SAME_TEXT(subjects.items[i].published_hardware);
        SAME_TEXT(subjects.items[i].published_result);
        SAME_NUMBER(subjects.items[i].published_speedup);
    }
    SAME_INTEGER(guesses.count);
    for (size_t i = 0; i < a->guesses.count; i++) {
        SAME_TEXT(guesses.items[i].subject);
        SAME_TEXT(guesses.items[i].source);
        SAME_TEXT(guesses.items[i].code);
        SAME_INTEGER(guesses.items[i].reads);
    }
    SAME_INTEGER(results.count);
    for (size_t i = 0; i < a->results.count; i++) {
        assert_same_result(&a->results.items[i], &b->results.items[i]);
    }
    SAME_INTEGER(findings.count);
    for (size_t i = 0; i < a->findings.count; i++) {
        assert_same_finding(&a->findings.items[i], &b->findings.items[i]);
    }
}

static run_store *open_as(const store_schema *schema, store_mode mode) {
    run_store *store = NULL;
    assert_ok(store_open_as(schema, path.string, mode, &store, &why));
    return store;
}

static void store_full_run(run_record *run) {
    make_full_run(run);
    run_store *store = open_as(&current_schema, STORE_WRITE);
    assert_int_equal(access(path.string, F_OK), -1);
    assert_ok(store_save(store, run, &why));
    store_close(store);
}

static void assert_holds(run_store *store, const run_record *run) {
    run_record loaded;
    assert_ok(store_load(store, "id:1", NULL, &loaded, &why));
    assert_same_run(run, &loaded);
    run_free(&loaded);
}

static void assert_file_is(const text *content) {
    text now = {0};
    assert_ok(file_read(path.string, SIZE_MAX, &now, &why));
    assert_int_equal(now.length, content->length);
    assert_memory_equal(now.bytes, content->bytes, now.length);
    text_free(&now);
}

TEST(every_field_comes_back) {
    run_record run;
    store_full_run(&run);
    run_store *store = open_as(&current_schema, STORE_READ);
    assert_holds(store, &run);
    bool found = false;
    assert_ok(store_has_metric(store, "tokens/s", &found, &why));
    assert_true(found);
    assert_ok(store_has_metric(store, "fill", &found, &why));
    assert_false(found);
    store_close(store);
    run_free(&run);
}

TEST(a_save_that_runs_out_of_space_stores_nothing) {
    run_record first;
    run_record large;
    store_full_run(&first);
    make_full_run(&large);
    large.uuid = "large";
    for (int i = 0; i < 5000; i++) {
        assert_true(ARRAY_APPEND(&large.results.items[1].samples, ((result_sample){i, i})));
    }
    text before = {0};
    assert_ok(file_read(path.string, SIZE_MAX, &before, &why));
    run_store *store = open_as(&current_schema, STORE_WRITE);
    db_script(store, "PRAGMA max_page_count = 1");
    assert_int_equal(store_save(store, &large, &why), STATUS_UNAVAILABLE);
    assert_non_null(strstr(why.message, "no space left"));
    assert_int_equal(large.id, 0);
    assert_holds(store, &first);
    store_close(store);
    assert_file_is(&before);
    text_free(&before);
    run_free(&first);
    run_free(&large);
}

/* The schema of a release to come: today's scripts, and one more. */
static store_schema next_schema(const char **scripts, const char *next) {
    memcpy(scripts, current_schema.scripts, (size_t)current_schema.version * sizeof *scripts);
    scripts[current_schema.version] = next;
    return (store_schema){scripts, current_schema.version + 1};
}

TEST(an_old_store_is_read_as_it_is_and_migrated_by_the_first_write) {
    const char *scripts[64];
    store_schema next = next_schema(scripts, "CREATE TABLE notes AS SELECT uuid FROM runs");
    run_record run;
    store_full_run(&run);
    text before = {0};
    assert_ok(file_read(path.string, SIZE_MAX, &before, &why));
    run_store *store = open_as(&next, STORE_WRITE);
    assert_holds(store, &run);
    assert_int_equal(db_execute(store, "SELECT count(*) FROM notes", DB_NO_VALUES), 1);
    assert_file_is(&before);

    run_record second = {.uuid = "second", .source = "run", .device_kind = "cpu"};
    assert_ok(store_save(store, &second, &why));
    store_close(store);
    store = open_as(&next, STORE_READ);
    assert_false(store->outdated);
    assert_holds(store, &run);
    store_close(store);
    assert_int_equal(store_open(path.string, STORE_READ, &store, &why), STATUS_BAD_INPUT);
    assert_non_null(strstr(why.message, "newer"));
    text_free(&before);
    run_free(&run);
}

TEST(a_migration_that_fails_changes_nothing) {
    const char *scripts[64];
    store_schema next = next_schema(scripts, "DELETE FROM runs");
    run_record run;
    store_full_run(&run);
    text before = {0};
    assert_ok(file_read(path.string, SIZE_MAX, &before, &why));
    run_store *store = open_as(&next, STORE_WRITE);
    scripts[current_schema.version] = "DELETE FROM runs; DELETE FROM no_such_table";
    assert_int_not_equal(store_save(store, &run, &why), STATUS_OK);
    store_close(store);
    assert_file_is(&before);
    text_free(&before);
    run_free(&run);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, discard_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(every_field_comes_back),
        IN_A_FOLDER(a_save_that_runs_out_of_space_stores_nothing),
        IN_A_FOLDER(an_old_store_is_read_as_it_is_and_migrated_by_the_first_write),
        IN_A_FOLDER(a_migration_that_fails_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
