#include "base/interrupt.h"
#include "base/names.h"
#include "store/database.h"
#include "store/reference.h"
#include "store/upkeep.h"

typedef enum { FATE_GOES, FATE_STAYS_FOR_LABEL, FATE_STAYS } night_fate;

typedef struct {
    size_t nights, last_night;
} line_count;

/* Counts nights, from the newest, along each line of runs that share a key. */
typedef struct {
    name_table keys;
    ARRAY(line_count) lines;
    text key;
    bool exhausted;
} night_counter;

/* The place of the run's night in its line, from 1. */
static size_t count_night(night_counter *counter, const run_record *run, const char *kind,
                          const char *value) {
    const char *parts[] = {kind, value, run->device_kind, run->device_name, run->size, run->source};
    text_clear(&counter->key);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_format(&counter->key, "%s%c", parts[i] ? parts[i] : "", '\0');
    }
    for (size_t i = 0; i < run->subjects.count; i++) {
        text_format(&counter->key, "%s%c", run->subjects.items[i].name, '\0');
    }
    name_id id = names_intern(&counter->keys, text_string(&counter->key), counter->key.length);
    if (id == NO_NAME || counter->key.exhausted ||
        (id > counter->lines.count && !ARRAY_PUSH(&counter->lines))) {
        counter->exhausted = true;
        return 1;
    }
    line_count *line = &counter->lines.items[id - 1];
    line->nights += line->nights == 0 || line->last_night != run->night;
    line->last_night = run->night;
    return line->nights;
}

/* A group stays or goes as a whole, since half of one would read as a night with shards missing. */
static status choose_old(const run_list *list, const prune_request *request, bool *goes,
                         size_t *kept_for_label, failure *why) {
    night_fate *fates = calloc(list->runs.count + 1, sizeof *fates);
    if (!fates) {
        return FAIL_MEMORY(why);
    }
    night_counter counter = {0};
    for (size_t i = list->runs.count; i-- > 0;) {
        const run_record *run = &list->runs.items[i];
        bool recent = count_night(&counter, run, "branch", run->branch) <= request->keep;
        /* A gate can compare only with a complete run. */
        recent |= request->keep > 0 && run->complete &&
                  count_night(&counter, run, "complete", run->branch) == 1;
        bool holds_label = run->label && count_night(&counter, run, "label", run->label) == 1;
        if (recent || (request->before_ms != 0 && run->created_ms >= request->before_ms) ||
            (request->branch && !string_equal(request->branch, run->branch))) {
            fates[run->night] = FATE_STAYS;
        } else if (holds_label && !request->labelled && fates[run->night] == FATE_GOES) {
            fates[run->night] = FATE_STAYS_FOR_LABEL;
        }
    }
    for (size_t i = 0; i < list->runs.count; i++) {
        goes[i] = fates[list->runs.items[i].night] == FATE_GOES;
        *kept_for_label += fates[list->runs.items[i].night] == FATE_STAYS_FOR_LABEL;
    }
    free(fates);
    names_free(&counter.keys);
    ARRAY_FREE(&counter.lines);
    text_free(&counter.key);
    return counter.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

static status choose_named(const run_list *list, const string_array *references, bool *goes,
                           failure *why) {
    for (size_t i = 0; i < references->count; i++) {
        named_run named;
        TRY(reference_resolve(list, references->items[i], NULL, &named, why));
        for (size_t at = 0; at < list->runs.count; at++) {
            const run_record *run = &list->runs.items[at];
            goes[at] |= named.alone ? run == named.run : run->night == named.run->night;
        }
    }
    return STATUS_OK;
}

static void delete_run(run_store *store, int64_t id, bool details_only) {
#define OF_ITS_RESULTS " WHERE result_id IN (SELECT id FROM results WHERE run_id = ?)"
    enum { DETAIL_TABLES = 2 };
    static const char *const deletions[] = {
        "DELETE FROM spans" OF_ITS_RESULTS,           "DELETE FROM samples" OF_ITS_RESULTS,
        "DELETE FROM result_work" OF_ITS_RESULTS,     "DELETE FROM result_origins" OF_ITS_RESULTS,
        "DELETE FROM result_accounts" OF_ITS_RESULTS, "DELETE FROM result_kernels" OF_ITS_RESULTS,
        "DELETE FROM result_metrics" OF_ITS_RESULTS,  "DELETE FROM guesses WHERE run_id = ?",
        "DELETE FROM findings WHERE run_id = ?",      "DELETE FROM results WHERE run_id = ?",
        "DELETE FROM subjects WHERE run_id = ?",      "DELETE FROM warnings WHERE run_id = ?",
        "DELETE FROM properties WHERE run_id = ?",    "DELETE FROM runs WHERE id = ?",
    };
    for (size_t i = 0; i < (details_only ? DETAIL_TABLES : COUNT_OF(deletions)); i++) {
        db_execute(store, deletions[i], DB_VALUES(db_integer(id)));
    }
}

static void delete_unused(run_store *store) {
    db_script(store, "DELETE FROM benchmarks WHERE id NOT IN (SELECT benchmark_id FROM results);"
                     "DELETE FROM counts WHERE id NOT IN (SELECT counts_id FROM result_work"
                     " UNION SELECT counts_id FROM result_origins"
                     " UNION SELECT most_id FROM result_origins);"
                     "DELETE FROM names WHERE id IN (SELECT id FROM names"
                     " EXCEPT SELECT name_id FROM result_metrics"
                     " EXCEPT SELECT name_id FROM result_kernels EXCEPT SELECT name_id FROM spans"
                     " EXCEPT SELECT parent_id FROM results EXCEPT SELECT op_id FROM result_origins"
                     " EXCEPT SELECT source_id FROM result_origins"
                     " EXCEPT SELECT inputs_id FROM result_origins)");
}

static status prune_list(run_store *store, const run_list *list, const prune_request *request,
                         bool *goes, prune_outcome *outcome, failure *why) {
    TRY(request->named.count > 0 ? choose_named(list, &request->named, goes, why)
                                 : choose_old(list, request, goes, &outcome->kept_for_label, why));
    for (size_t i = 0; i < list->runs.count; i++) {
        TRY(interrupt_check(why));
        if (goes[i] && !ARRAY_APPEND(&outcome->pruned, list->runs.items[i].id)) {
            return FAIL_MEMORY(why);
        }
        if (goes[i] && !request->dry_run) {
            delete_run(store, list->runs.items[i].id, request->details_only);
        }
    }
    if (outcome->pruned.count > 0 && !request->dry_run) {
        delete_unused(store);
    }
    outcome->kept = list->runs.count - outcome->pruned.count;
    return STATUS_OK;
}

status store_prune(run_store *store, const prune_request *request, prune_outcome *outcome,
                   failure *why) {
    *outcome = (prune_outcome){0};
    run_list list;
    db_begin(store, request->dry_run ? STORE_READ : STORE_WRITE);
    status result = store_list_runs(store, NULL, &list, why);
    bool *goes = calloc(list.runs.count + 1, sizeof *goes);
    if (result == STATUS_OK) {
        result = goes ? prune_list(store, &list, request, goes, outcome, why) : FAIL_MEMORY(why);
    }
    free(goes);
    run_list_free(&list);
    return db_end(store, result, why);
}

status store_compact(run_store *store, failure *why) {
    db_script(store, "VACUUM");
    return db_outcome(store, why);
}
