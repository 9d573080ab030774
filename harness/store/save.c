#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "store/database.h"
#include "store/detail_rows.h"
#include "store/work_rows.h"

typedef struct {
    run_store *store;
    int64_t run_id;
    ARRAY(int64_t) result_rows;
} run_writer;

/* A value is a JSON number only where reading it back gives the same text. */
static char *params_json(const key_values *params) {
    json_t *object = json_object();
    for (size_t i = 0; i < params->count; i++) {
        const key_value *param = &params->items[i];
        int64_t number = 0;
        char digits[24] = "";
        bool whole = string_to_integer(param->value, &number);
        snprintf(digits, sizeof digits, "%" PRId64, number);
        json_put(object, param->key,
                 whole && string_equal(digits, param->value) ? json_integer(number)
                                                             : json_from_string(param->value));
    }
    char *json = json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(object);
    return json;
}

static int64_t benchmark_row(run_store *store, const run_result *result) {
    char *params = params_json(&result->params);
    db_need_memory(store, params);
    db_value values[] = {
        db_text(result->name),    db_text(result->subject),
        db_text(result->variant), db_text(result->range),
        db_text(params),          db_optional(result->rank != NO_RANK, db_integer(result->rank)),
    };
    int64_t row = db_execute(store,
                             "SELECT id FROM benchmarks WHERE name = ? AND subject = ?"
                             " AND variant IS ? AND range_name IS ? AND params = ? AND rank IS ?",
                             values, COUNT_OF(values));
    if (row == 0) {
        row = db_insert(store,
                        "INSERT INTO benchmarks (name, subject, variant, range_name, params, rank)"
                        " VALUES (?, ?, ?, ?, ?, ?)",
                        values, COUNT_OF(values));
    }
    free(params);
    return row;
}

static void write_metrics(run_writer *writer, int64_t row, const run_result *result) {
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        db_value values[] = {
            db_integer(row),
            db_intern(writer->store, DB_NAMES, metric->name),
            db_real(metric->value),
            db_optional(metric->per_instance, db_real(metric->min)),
            db_optional(metric->per_instance, db_real(metric->median)),
            db_optional(metric->per_instance, db_real(metric->max)),
            db_integer(metric->higher_is_better),
        };
        db_execute(writer->store, "INSERT INTO result_metrics VALUES (?, ?, ?, ?, ?, ?, ?)", values,
                   COUNT_OF(values));
    }
}

static void write_result(run_writer *writer, const run_result *result) {
    const paired_comparison *paired = &result->against_baseline;
    bool compared = paired->pairs > 0;
    db_value values[] = {
        db_integer(writer->run_id),
        db_integer(benchmark_row(writer->store, result)),
        db_integer(result->custom_params),
        db_text(result_state_name(result->state)),
        db_text(result->message),
        db_integer(result->instances),
        db_integer(result->whole_instances),
        db_optional(compared, db_integer((int64_t)paired->pairs)),
        db_optional(compared, db_text(paired_verdict_name(paired->verdict))),
        db_optional(compared, db_real(paired->ratio)),
        db_optional(compared, db_real(paired->low)),
        db_optional(compared, db_real(paired->high)),
        db_optional(compared, db_real(paired->alpha)),
        db_intern(writer->store, DB_NAMES, result->parent),
        db_optional(result->awaited_rank != NO_RANK, db_integer(result->awaited_rank)),
    };
    int64_t row =
        db_insert(writer->store,
                  "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  values, COUNT_OF(values));
    db_need_memory(writer->store, ARRAY_APPEND(&writer->result_rows, row));
    write_metrics(writer, row, result);
    detail_rows_write(writer->store, row, result);
    work_rows_write(writer->store, row, result);
}

static void write_properties(run_writer *writer, const char *kind, const key_values *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        db_execute(writer->store, "INSERT INTO properties VALUES (?, ?, ?, ?)",
                   DB_VALUES(db_integer(writer->run_id), db_text(kind),
                             db_text(pairs->items[i].key), db_text(pairs->items[i].value)));
    }
}

static void write_description(run_writer *writer, const run_record *run) {
    write_properties(writer, "tag", &run->tags);
    write_properties(writer, "environment", &run->environment);
    write_properties(writer, "setting", &run->settings);
    for (size_t i = 0; i < run->warnings.count; i++) {
        db_execute(writer->store, "INSERT INTO warnings VALUES (?, ?, ?)",
                   DB_VALUES(db_integer(writer->run_id), db_integer((int64_t)i),
                             db_text(run->warnings.items[i])));
    }
    for (size_t i = 0; i < run->subjects.count; i++) {
        const run_subject *subject = &run->subjects.items[i];
        db_value values[] = {
            db_integer(writer->run_id),
            db_integer((int64_t)i),
            db_text(subject->name),
            db_text(subject->summary),
            db_text(subject->published_source),
            db_text(subject->published_hardware),
            db_text(subject->published_result),
            db_optional(subject->published_speedup != 0, db_real(subject->published_speedup)),
            db_text(subject_kind_name(subject->kind)),
            db_text(subject->step),
            db_text(subject->counting),
            db_optional(subject->ranks > 0, db_integer(subject->ranks)),
        };
        db_execute(writer->store,
                   "INSERT INTO subjects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values,
                   COUNT_OF(values));
    }
    for (size_t i = 0; i < run->guesses.count; i++) {
        const run_guess *guess = &run->guesses.items[i];
        db_execute(writer->store, "INSERT INTO guesses VALUES (?, ?, ?, ?, ?, ?)",
                   DB_VALUES(db_integer(writer->run_id), db_integer((int64_t)i),
                             db_text(guess->subject), db_text(guess->source), db_text(guess->code),
                             db_integer(guess->reads)));
    }
}

static void write_findings(run_writer *writer, const run_record *run) {
    for (size_t i = 0; i < run->findings.count; i++) {
        const run_finding *finding = &run->findings.items[i];
        db_value result = finding->result < writer->result_rows.count
                              ? db_integer(writer->result_rows.items[finding->result])
                              : db_text(NULL);
        db_execute(writer->store,
                   "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   DB_VALUES(db_integer(writer->run_id), db_integer((int64_t)i), result,
                             db_text(finding->rule), db_text(finding->op), db_text(finding->source),
                             db_text(finding->evidence), db_text(finding->remedy),
                             db_text(finding->suite), db_integer(finding->events),
                             db_real(finding->cost_ns), db_integer(finding->blind)));
    }
}

static int64_t write_run(run_store *store, const run_record *run) {
    bool sharded = run->shard_count > 0;
    run_writer writer = {.store = store};
    writer.run_id = db_insert(
        store, "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        DB_VALUES(db_text(run->uuid), db_integer(run->created_ms), db_text(run->source),
                  db_text(run->label), db_text(run->commit), db_text(run->branch),
                  db_integer(run->dirty), db_text(run->group),
                  db_optional(sharded, db_integer(run->shard)),
                  db_optional(sharded, db_integer(run->shard_count)), db_text(run->device_kind),
                  db_text(run->device_name), db_text(run->size), db_integer(run->complete),
                  db_integer(run->traced)));
    write_description(&writer, run);
    for (size_t i = 0; i < run->results.count; i++) {
        write_result(&writer, &run->results.items[i]);
    }
    write_findings(&writer, run);
    ARRAY_FREE(&writer.result_rows);
    return writer.run_id;
}

status store_save(run_store *store, run_record *run, failure *why) {
    TRY(run_check_memory(run, why));
    db_begin(store, STORE_WRITE);
    int64_t id = write_run(store, run);
    TRY(db_end(store, STATUS_OK, why));
    run->id = id;
    return STATUS_OK;
}
