#include "base/files.h"
#include "base/interrupt.h"
#include "store/rows.h"
#include "store/upkeep.h"

typedef struct {
    const char *path;
    run_list list;
    bool is_target;
} merge_source;

static status survey(const run_store *target, merge_source *source, failure *why) {
    run_store *store = NULL;
    TRY(store_open(source->path, STORE_READ, &store, why));
    source->is_target = paths_name_one_file(target->path, source->path);
    status outcome = store_list_runs(store, NULL, &source->list, why);
    store_close(store);
    return outcome;
}

static int64_t first_time(const merge_source *source) {
    return source->list.runs.count > 0 ? source->list.runs.items[0].created_ms : 0;
}

static int oldest_first(const void *left, const void *right) {
    int64_t a = first_time(left);
    int64_t b = first_time(right);
    return (a > b) - (a < b);
}

static status copy_run(run_store *target, run_store *from, const run_record *summary,
                       merge_outcome *merged, failure *why) {

    TRY(interrupt_check(why));
    if (db_execute(target, "SELECT id FROM runs WHERE uuid = ?",
                   DB_VALUES(db_text(summary->uuid)))) {
        merged->present++;
        return STATUS_OK;
    }
    run_record run;
    status outcome = store_load_listed(from, summary, &run, why);
    if (outcome == STATUS_OK) {
        outcome = store_save(target, &run, why);
        merged->added++;
    }
    run_free(&run);
    return outcome;
}

static status copy_source(run_store *target, const merge_source *source, merge_outcome *merged,
                          failure *why) {
    /* Closing a second handle on the target would drop this process's lock on it. */
    if (source->is_target) {
        merged->present += source->list.runs.count;
        return STATUS_OK;
    }
    run_store *from = NULL;
    status outcome = store_open(source->path, STORE_READ, &from, why);
    for (size_t i = 0; outcome == STATUS_OK && i < source->list.runs.count; i++) {
        outcome = copy_run(target, from, &source->list.runs.items[i], merged, why);
    }
    store_close(from);
    return outcome;
}

status store_merge(run_store *store, const string_array *paths, merge_outcome *merged,
                   failure *why) {
    *merged = (merge_outcome){0};
    merge_source *sources = calloc(paths->count + 1, sizeof *sources);
    if (!sources) {
        return FAIL_MEMORY(why);
    }
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < paths->count; i++) {
        sources[i].path = paths->items[i];
        outcome = survey(store, &sources[i], why);
    }
    if (outcome == STATUS_OK) {
        qsort(sources, paths->count, sizeof *sources, oldest_first);
        db_begin(store, STORE_WRITE);
        for (size_t i = 0; outcome == STATUS_OK && i < paths->count; i++) {
            outcome = copy_source(store, &sources[i], merged, why);
        }
        outcome = db_end(store, outcome, why);
    }
    for (size_t i = 0; i < paths->count; i++) {
        run_list_free(&sources[i].list);
    }
    free(sources);
    return outcome;
}
