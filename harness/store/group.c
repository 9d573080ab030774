/* Loading what a RUN names: one run, or the runs of a group as one. */
#include "store/reference.h"
#include "store/rows.h"

typedef struct {
    const run_record *run;
    int rank;           /* of a run that is one rank of its job; else NO_RANK */
    const char *suites; /* optional: of a shard, the list that it is a share of */
} group_member;

typedef struct {
    run_store *store;
    run_record *run;
    ARRAY(group_member) members;
} run_group;

#define SPOIL(group, ...) ((group)->run->complete = false, run_warn((group)->run, __VA_ARGS__))

static group_member describe(run_group *group, const run_record *run) {
    return (group_member){
        run, rows_read_lone_rank(group->store, run->id),
        rows_read_setting(group->store, run->id, "shard.suites", &group->run->strings)};
}

static bool same_place(const run_record *a, const run_record *b) {
    return !(runs_differences(a, b) & (IDENTITY_DEVICE | IDENTITY_SIZE));
}

/* Whether `later` measured all that `earlier` did. Ranges are the program's choice, not the job's,
 * but each of another tool's benchmarks is a job. */
static bool same_job(run_group *group, const group_member *earlier, const group_member *later) {
    const run_record *a = earlier->run;
    const run_record *b = later->run;
    bool same = a->shard == b->shard && a->shard_count == b->shard_count &&
                earlier->rank == later->rank && a->subjects.count == b->subjects.count;
    for (size_t i = 0; same && i < a->subjects.count; i++) {
        same = run_find_subject(b, a->subjects.items[i].name);
    }
    return same &&
           !db_execute(group->store,
                       "SELECT 1 FROM results JOIN benchmarks ON benchmarks.id = benchmark_id"
                       " WHERE run_id = ? AND parent_id IS NULL AND benchmark_id NOT IN"
                       " (SELECT benchmark_id FROM results WHERE run_id = ?) LIMIT 1",
                       DB_VALUES(db_integer(a->id), db_integer(b->id)));
}

static bool gave_wrong_output(run_group *group, const run_record *run) {
    return db_execute(group->store, "SELECT 1 FROM results WHERE run_id = ? AND state = 'wrong'",
                      DB_VALUES(db_integer(run->id)));
}

/* A job that ran again replaces its earlier run, unless that one proved the code wrong. The same
 * job on another device is no repeat, but one run cannot hold both. */
static void settle_repeat(run_group *group, const run_record *named, group_member *held,
                          const group_member *later) {
    bool repeat = same_place(held->run, later->run);
    bool stands = repeat ? gave_wrong_output(group, held->run) &&
                               commits_agree(held->run->commit, later->run->commit)
                         : same_place(held->run, named) && !same_place(later->run, named);
    int64_t left_out = stands ? later->run->id : held->run->id;
    *held = stands ? *held : *later;
    group->run->complete &= repeat;
    run_warn(group->run, "group %s: run %lld is left out, as run %lld %s", named->group,
             (long long)left_out, (long long)held->run->id,
             !repeat  ? "is the same job on another device or size; give each its own group"
             : stands ? "gave a wrong output, which running again does not undo"
                      : "repeats it");
}

static void choose_members(run_group *group, const run_list *list, const run_record *named) {
    for (size_t i = 0; i < list->runs.count; i++) {
        if (list->runs.items[i].night != named->night) {
            continue;
        }
        group_member candidate = describe(group, &list->runs.items[i]);
        size_t at = 0;
        while (at < group->members.count &&
               !same_job(group, &group->members.items[at], &candidate)) {
            at++;
        }
        if (at < group->members.count) {
            settle_repeat(group, named, &group->members.items[at], &candidate);
        } else if (!ARRAY_APPEND(&group->members, candidate)) {
            db_fail(group->store, SQLITE_NOMEM);
        }
    }
}

static bool are_shares_of_one_list(const group_member *a, const group_member *b) {
    return a->run->shard_count == b->run->shard_count && string_equal(a->suites, b->suites);
}

/* Each list of suites that was shared out needs all of its shards. */
static void check_shards(run_group *group, const group_member *first) {
    enum { MOST_NAMED = 20 };
    int count = first->run->shard_count;
    bool *present = pool_alloc(&group->run->strings, (size_t)count + 1, sizeof *present);
    bool other_lists = false;
    for (size_t i = 0; present && i < group->members.count; i++) {
        const group_member *member = &group->members.items[i];
        int shard = member->run->shard;
        if (!are_shares_of_one_list(first, member)) {
            other_lists |= member->run->shard_count > 0;
        } else if (member < first) {
            return;
        } else if (shard >= 1 && shard <= count) {
            present[shard] = true;
        }
    }
    text missing = {0};
    int named = 0;
    for (int shard = 1; present && shard <= count && named <= MOST_NAMED; shard++) {
        if (!present[shard] && named++ == MOST_NAMED) {
            text_append(&missing, " and more");
        } else if (!present[shard]) {
            text_format(&missing, "%s%d/%d", named > 1 ? ", " : "", shard, count);
        }
    }
    if (named > 0) {
        SPOIL(group, "group %s is missing shard%s %s%s", group->run->group, named > 1 ? "s" : "",
              text_string(&missing),
              other_lists ? "; its shards differ in their number or their list of suites" : "");
    }
    text_free(&missing);
}

static void check_pair(run_group *group, const group_member *a, const group_member *b) {
    const run_subject *shared = runs_shared_subject(a->run, b->run);
    if (!shared) {
        return;
    }
    if (a->run->shard != b->run->shard && are_shares_of_one_list(a, b)) {
        SPOIL(group, "group %s: two shards ran %s, so their lists of suites differ",
              group->run->group, shared->name);
    }
    if (runs_differences(a->run, b->run) & (IDENTITY_COUNTING | IDENTITY_RANKS)) {
        SPOIL(group, "group %s holds %s counted in two ways, or from jobs of two sizes",
              group->run->group, shared->name);
    }
}

/* A field that some runs do not know is taken from those that do. */
static void join_description(run_group *group, const run_record *member, bool *several_cpus) {
    run_record *run = group->run;
    run->complete &= member->complete;
    run->dirty |= member->dirty;
    run->traced |= member->traced;
    if (!commits_agree(run->commit, member->commit)) {
        SPOIL(group, "group %s holds runs of more than one commit; use a new key each night",
              run->group);
    }
    bool placed = !string_equal(member->device_kind, "unknown");
    run_identity own = {placed ? member->device_kind : run->device_kind,
                        member->device_name ? member->device_name : run->device_name,
                        member->size ? member->size : run->size};
    if (string_equal(run->device_kind, "unknown")) {
        run->device_kind = run_copy(run, own.device_kind);
    }
    run->device_name = run->device_name ? run->device_name : run_copy(run, own.device_name);
    run->size = run->size ? run->size : run_copy(run, own.size);
    run->commit = run->commit ? run->commit : run_copy(run, member->commit);
    run_identity joined = identity_of(run, NULL);
    unsigned differences = identity_differences(&joined, &own);
    *several_cpus |= differences & IDENTITY_CPU_NAME;
    if (differences & ~(unsigned)IDENTITY_CPU_NAME) {
        SPOIL(group, "group %s mixes devices or sizes; give each its own group", run->group);
    }
}

static void check_ranks(run_group *group, const run_subject *subject) {
    const run_record *run = group->run;
    int held = 0;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        held += result->rank != NO_RANK && !result->range &&
                string_equal(result->subject, subject->name);
    }
    if (held > 0 && held < subject->ranks) {
        SPOIL(group,
              "group %s holds %d of the %d ranks of %s; to judge only some, import them as one run",
              run->group, held, subject->ranks, subject->name);
    }
}

static void load_group(run_group *group, const run_list *list, const run_record *named) {
    run_record *run = group->run;
    run->complete = true;
    choose_members(group, list, named);
    const group_member *members = group->members.items;
    bool several_cpus = false;
    bool in_ranks = false;
    for (size_t i = 0; i < group->members.count; i++) {
        join_description(group, members[i].run, &several_cpus);
        if (members[i].run->shard_count > 0) {
            check_shards(group, &members[i]);
        }
        for (size_t j = 0; j < i; j++) {
            check_pair(group, &members[i], &members[j]);
        }
        rows_choice choice = rows_choose_ranks(group->store, list, members[i].run);
        in_ranks |= choice.as_ranks;
        rows_read_run(group->store, members[i].run->id, choice, run);
    }
    for (size_t i = 0; in_ranks && i < run->subjects.count; i++) {
        check_ranks(group, &run->subjects.items[i]);
    }
    run->device_name = several_cpus ? NULL : run->device_name;
    if (group->members.count > 1) {
        run->shard = run->shard_count = 0;
    }
}

static status load_named(run_store *store, const run_list *list, named_run named, run_record *run,
                         failure *why) {
    if (!rows_start_run(store, named.run->id, run)) {
        return db_outcome(store, why);
    }
    if (!named.alone && run_joins_group(named.run)) {
        run_group group = {store, run};
        load_group(&group, list, named.run);
        ARRAY_FREE(&group.members);
        return run_check_memory(run, why);
    }
    rows_read_run(store, run->id, (rows_choice){0}, run);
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
