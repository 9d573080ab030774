/* Loading what a RUN names: one run, or the runs of a group as one. */
#include "result/counting.h"
#include "store/reference.h"
#include "store/rows.h"

typedef ARRAY(const run_summary *) member_array;

static bool same_device(const run_summary *a, const run_summary *b) {
    return string_equal(a->device_kind, b->device_kind) &&
           string_equal(a->device_name, b->device_name) && string_equal(a->size, b->size);
}

/* Whether `later` measured all that `earlier` did. Ranges are the program's choice, not the job's.
 */
static bool same_job(run_store *store, const run_summary *earlier, const run_summary *later) {
    return earlier->shard == later->shard && earlier->shard_count == later->shard_count &&
           string_equal(earlier->subjects, later->subjects) &&
           !db_execute(store,
                       "SELECT 1 FROM results JOIN benchmarks ON benchmarks.id = benchmark_id"
                       " WHERE run_id = ? AND range_name IS NULL AND benchmark_id NOT IN"
                       " (SELECT benchmark_id FROM results WHERE run_id = ?) LIMIT 1",
                       DB_VALUES(db_integer(earlier->id), db_integer(later->id)));
}

/* A job that ran again replaces its earlier run. The same job on another device is not a repeat,
 * but one run cannot hold both. */
static bool choose_members(run_store *store, const run_list *list, const run_summary *named,
                           member_array *members, run_record *run) {
    for (size_t i = 0; i < list->runs.count; i++) {
        const run_summary *candidate = &list->runs.items[i];
        if (candidate->night != named->night) {
            continue;
        }
        size_t at = 0;
        while (at < members->count && !same_job(store, members->items[at], candidate)) {
            at++;
        }
        if (at == members->count) {
            if (!ARRAY_APPEND(members, candidate)) {
                return false;
            }
            continue;
        }
        const run_summary *kept = candidate;
        const run_summary *dropped = members->items[at];
        if (same_device(dropped, named) && !same_device(kept, named)) {
            kept = dropped;
            dropped = candidate;
        }
        members->items[at] = kept;
        bool repeat = same_device(kept, dropped);
        run->complete &= repeat;
        run_warn(run, "group %s: run %lld is left out, as run %lld %s", named->group,
                 (long long)dropped->id, (long long)kept->id,
                 repeat ? "repeats it"
                        : "is the same job on another device or size; give each its own group");
    }
    return true;
}

static void check_shards(const member_array *members, run_record *run) {
    enum { MOST_NAMED = 20 };
    int count = 0;
    for (size_t i = 0; i < members->count; i++) {
        int claimed = members->items[i]->shard_count;
        if (claimed > 0 && count > 0 && claimed != count) {
            run->complete = false;
            run_warn(run, "group %s is split both %d and %d ways", run->group, count, claimed);
            return;
        }
        count = claimed > 0 ? claimed : count;
    }
    text missing = {0};
    int named = 0;
    for (int shard = 1; shard <= count && named <= MOST_NAMED; shard++) {
        bool found = false;
        for (size_t i = 0; i < members->count; i++) {
            found |= members->items[i]->shard == shard;
        }
        if (!found && named++ == MOST_NAMED) {
            text_append(&missing, " and more");
        } else if (!found) {
            text_format(&missing, "%s%d/%d", named > 1 ? ", " : "", shard, count);
        }
    }
    if (missing.length > 0) {
        run->complete = false;
        run_warn(run, "group %s is missing shard%s %s", run->group, named > 1 ? "s" : "",
                 text_string(&missing));
    }
    text_free(&missing);
}

/* Fills a field that is still unknown. False when the two disagree. */
static bool agree(run_record *run, const char **field, const char *value, const char *unknown) {
    if (string_equal(*field, unknown)) {
        *field = run_copy(run, value);
    }
    return string_equal(value, unknown) || string_equal(*field, value);
}

/* --commit stores a hash as it is given, whole or not. */
static bool is_one_commit(const char *a, const char *b) {
    enum { SHORTEST_HASH = 7 };
    return a && b && strlen(a) >= SHORTEST_HASH && strlen(b) >= SHORTEST_HASH &&
           (string_starts_with(a, b) || string_starts_with(b, a));
}

static void join_descriptions(const member_array *members, run_record *run) {
    bool one_name = true;
    for (size_t i = 0; i < members->count; i++) {
        const run_summary *member = members->items[i];
        run->complete &= member->complete;
        run->dirty |= member->dirty;
        run->traced |= member->traced;
        one_name &= agree(run, &run->device_name, member->device_name, NULL);
        if (!agree(run, &run->device_kind, member->device_kind, "unknown") ||
            !agree(run, &run->size, member->size, NULL)) {
            run->complete = false;
            run_warn(run, "group %s mixes kinds of device or sizes; give each its own group",
                     run->group);
        }
        if (!agree(run, &run->commit, member->commit, NULL) &&
            !is_one_commit(run->commit, member->commit)) {
            run->complete = false;
            run_warn(run, "group %s holds runs of more than one commit; use a new key each night",
                     run->group);
        }
    }
    if (!one_name) {
        run->device_name = NULL;
        run_warn(run, "group %s ran on several devices, so rules for one device do not apply",
                 run->group);
    }
}

/* Each workload of a group may be counted in its own way, and must not take on another's. */
static void keep_own_setting(const member_array *members, const key_values *settings,
                             const char *key, run_record *run) {
    bool alike = true;
    for (size_t i = 1; i < members->count; i++) {
        alike &= string_equal(key_values_find(&settings[i], key), key_values_find(settings, key));
    }
    if (alike) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < run->settings.count; i++) {
        if (!string_equal(run->settings.items[i].key, key)) {
            run->settings.items[kept++] = run->settings.items[i];
        }
    }
    run->settings.count = kept;
    for (size_t i = 0; i < members->count; i++) {
        const char *value = key_values_find(&settings[i], key);
        for (size_t j = 0; value && j < run->subjects.count; j++) {
            const char *subject = run->subjects.items[j].name;
            const char *own_key = pool_format(&run->strings, "%s/%s", subject, key);
            if (own_key && run_summary_has_subject(members->items[i], subject)) {
                run_set(run, &run->settings, own_key, value);
            }
        }
    }
}

static void keep_own_settings(run_store *store, const member_array *members, run_record *run) {
    key_values *settings = pool_alloc(&run->strings, members->count + 1, sizeof *settings);
    for (size_t i = 0; settings && i < members->count; i++) {
        rows_read_settings(store, members->items[i]->id, run, &settings[i]);
    }
    for (const char *const *key = counting_settings; settings && *key; key++) {
        keep_own_setting(members, settings, *key, run);
    }
    for (size_t i = 0; settings && i < members->count; i++) {
        ARRAY_FREE(&settings[i]);
    }
}

static status load_group(run_store *store, const run_list *list, const run_summary *named,
                         run_record *run, failure *why) {
    member_array members = {0};
    run->complete = true;
    bool enough_memory = choose_members(store, list, named, &members, run);
    if (members.count > 1) {
        run->shard = run->shard_count = 0;
    }
    join_descriptions(&members, run);
    check_shards(&members, run);
    for (size_t i = 0; i < members.count; i++) {
        rows_read_run(store, members.items[i]->id, run);
    }
    keep_own_settings(store, &members, run);
    ARRAY_FREE(&members);
    return enough_memory ? run_check_memory(run, why) : FAIL_MEMORY(why);
}

static status load_named(run_store *store, const run_list *list, named_run named, run_record *run,
                         failure *why) {
    rows_start_run(named.run, run);
    if (!named.alone && run->group && !string_equal(run->source, "ab")) {
        return load_group(store, list, named.run, run, why);
    }
    rows_read_run(store, run->id, run);
    if (!named.alone && run->shard_count > 1) {
        run->complete = false;
        run_warn(run,
                 "this is only shard %d/%d; give all shards one --group, or say id:%lld for this "
                 "one alone",
                 run->shard, run->shard_count, (long long)run->id);
    }
    return run_check_memory(run, why);
}

status store_load(run_store *store, const char *reference, const run_record *like, run_record *run,
                  failure *why) {
    *run = (run_record){0};
    run_list list;
    named_run named;
    db_begin(store, STORE_READ);
    status outcome = store_list_runs(store, NULL, &list, why);
    if (outcome == STATUS_OK) {
        outcome = reference_resolve(&list, reference, like, &named, why);
    }
    if (outcome == STATUS_OK) {
        outcome = load_named(store, &list, named, run, why);
    }
    run_list_free(&list);
    return db_end(store, outcome, why);
}
