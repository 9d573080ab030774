/* Each node of a job may store its own ranks as a run of the night's group. */
#include "store/rows.h"

int rows_read_lone_rank(run_store *store, int64_t id) {
    pool strings = {0};
    const char *stated = rows_read_setting(store, id, "rank", &strings);
    int64_t rank = NO_RANK;
    bool valid = stated && string_to_integer(stated, &rank) && rank >= 0 && rank <= INT32_MAX;
    pool_free(&strings);
    return valid ? (int)rank : NO_RANK;
}

static bool has_ranks_beyond(run_store *store, int64_t id, int64_t other) {
    return db_execute(
        store,
        "SELECT 1 FROM results JOIN benchmarks ON benchmarks.id = benchmark_id"
        " WHERE run_id = ? AND rank IS NOT NULL AND range_name IS NULL AND benchmark_id NOT IN"
        " (SELECT benchmark_id FROM results WHERE run_id = ?) LIMIT 1",
        DB_VALUES(db_integer(id), db_integer(other)));
}

rows_choice rows_choose_ranks(run_store *store, const run_list *list, const run_record *run) {
    rows_choice choice = {.lone_rank = NO_RANK};
    if (!run_joins_group(run)) {
        return choice;
    }
    choice.lone_rank = rows_read_lone_rank(store, run->id);
    choice.has_ranks = has_ranks_beyond(store, run->id, 0);
    bool states_ranks = choice.has_ranks || choice.lone_rank != NO_RANK;
    for (size_t i = 0; states_ranks && !choice.as_ranks && i < list->runs.count; i++) {
        const run_record *other = &list->runs.items[i];
        if (other != run && other->night == run->night && runs_shared_subject(run, other)) {
            int rank = rows_read_lone_rank(store, other->id);
            choice.as_ranks = (rank != NO_RANK && rank != choice.lone_rank) ||
                              has_ranks_beyond(store, other->id, run->id);
        }
    }
    return choice;
}
