/* The run against its earlier nights. */
#include <inttypes.h>
#include <math.h>

#include "gate/explain.h"
#include "gate/history.h"
#include "result/metric.h"
#include "stats/nightly.h"
#include "store/series.h"

typedef struct {
    size_t result;
    const result_metric *metric;
    const metric_series *series; /* optional */
    bool exact;
} night_figure;

typedef struct {
    gate_judgement *judge;
    series_set past;
    ARRAY(night_figure) figures;
    size_t noisy; /* figures with enough nights that can raise a false alarm */
} night_trial;

/* Each noisy series widens every threshold, so times that only break latency down stay out. */
static bool is_followed(const char *metric) {
    const metric_info *known = metric_find(metric);
    return !known || known->exact || string_equal(metric, "latency_ns");
}

static status gather_result(night_trial *trial, size_t index) {
    gate_judgement *judge = trial->judge;
    const run_result *result = &judge->run->results.items[index];
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        const metric_info *known = metric_find(metric->name);
        night_figure figure = {index, metric, NULL, known && known->exact};
        if (!is_followed(metric->name) || (figure.exact && (judge->contexts[index].ruled >> metric_id_of(known) & 1U))) {
            continue;
        }
        figure.series = series_find(&trial->past, judge->run, result, metric->name);
        trial->noisy +=
            !figure.exact && figure.series && figure.series->points.count >= NIGHTLY_FEWEST;
        if (!ARRAY_APPEND(&trial->figures, figure)) {
            return FAIL_MEMORY(judge->why);
        }
    }
    return STATUS_OK;
}

static const char *shown(gate_judgement *judge, const char *metric, double value) {
    return judge_format(judge, "%s", metric_format(metric, value).string);
}

static const char *shown_change(gate_judgement *judge, const char *metric, double from, double to) {
    if (from > 0) {
        return judge_format(judge, "%s", units_change(to / from - 1).string);
    }
    return judge_format(judge, "%c%s", to < from ? '-' : '+',
                        shown(judge, metric, fabs(to - from)));
}

/* NULL when the second run cannot speak for this figure. */
static const result_metric *second_figure(gate_judgement *judge, const night_figure *figure) {
    const run_record *second = judge->request->confirm;
    const run_result *result =
        run_find_counterpart(second, &judge->run->results.items[figure->result]);
    bool usable = result && result->state == RESULT_OK && (second->complete || result->variant) &&
                  (figure->exact || second->traced == judge->run->traced) &&
                  !subjects_unlike(second, run_find_subject(second, result->subject), judge->run, run_find_subject(judge->run, result->subject));
    return usable ? result_find_metric(result, figure->metric->name) : NULL;
}

static const char *settle_suspect(gate_judgement *judge, const night_figure *figure,
                                  const nightly_limit *limit, gate_check *check) {
    const run_record *second = judge->request->confirm;
    if (!second) {
        check->state = CHECK_WARN;
        check->ambiguous = judge->outcome->suspect = true;
        return "suspect: measure again, and give that run to --confirm";
    }
    const result_metric *again = second_figure(judge, figure);
    if (!again) {
        check->state = CHECK_UNKNOWN;
        return judge_format(judge, "suspect, and run %" PRId64 " has no such figure to confirm it",
                            second->id);
    }
    check->state = nightly_exceeds(limit, metric_typical(again)) ? CHECK_FAIL : CHECK_WARN;
    return judge_format(judge, "%s by run %" PRId64 " (%s)",
                        check->state == CHECK_FAIL ? "confirmed" : "suspect, but not confirmed",
                        second->id, shown(judge, check->metric, metric_typical(again)));
}

static status judge_figure(gate_judgement *judge, const night_figure *figure,
                           const nightly_series *series, const nightly_limit *limit) {
    gate_check check = judge_new_check(judge, CHECK_HISTORY, figure->result, NULL);
    const char *metric = check.metric = judge_format(judge, "%s", figure->metric->name);
    check.state = CHECK_PASS;
    check.value = metric_typical(figure->metric);
    check.limit = check.bound = limit->threshold;
    check.floor = limit->higher_is_better;
    const char *remark = NULL;
    nightly_creep creep;
    status outcome = STATUS_OK;
    if (nightly_exceeds(limit, check.value)) {
        remark = settle_suspect(judge, figure, limit, &check);
        check.excess = limit->threshold == 0 ? INFINITY : fabs(check.value / limit->threshold - 1);
        judge_explain(judge, &check);
    } else if (nightly_find_creep(series, &creep)) {
        check.state = CHECK_WARN;
        remark = judge_format(judge, "slow creep of %s over %zu nights, from %s to %s",
                              shown_change(judge, metric, creep.from, creep.to), creep.nights,
                              shown(judge, metric, creep.from), shown(judge, metric, creep.to));
    }
    check.message = judge_format(
        judge, "%s is %s, %s on the usual %s of %zu nights, with a threshold of %s%s%s", metric,
        shown(judge, metric, check.value), shown_change(judge, metric, limit->usual, check.value),
        shown(judge, metric, limit->usual), limit->nights,
        shown_change(judge, metric, limit->usual, limit->threshold), remark ? "; " : "",
        remark ? remark : "");
    judge_add(judge, &check);
    return outcome;
}

static status judge_figures(night_trial *trial) {
    gate_judgement *judge = trial->judge;
    size_t young = 0;
    size_t most_nights = 0;
    for (size_t i = 0; i < trial->figures.count; i++) {
        const night_figure *figure = &trial->figures.items[i];
        double values[NIGHTLY_CREEP_WINDOW];
        nightly_series series = {values, 0, figure->metric->higher_is_better, figure->exact,
                                 trial->noisy};
        for (; figure->series && series.count < figure->series->points.count &&
               series.count < COUNT_OF(values);
             series.count++) {
            values[series.count] = figure->series->points.items[series.count].value;
        }
        nightly_limit limit;
        if (nightly_find_limit(&series, &limit)) {
            TRY(judge_figure(judge, figure, &series, &limit));
        } else {
            young++;
            most_nights = series.count > most_nights ? series.count : most_nights;
        }
    }
    if (trial->figures.count == 0) {
        judge_add_note(
            judge, "--history judged nothing: the run has no times, and no counts without a rule");
    }
    if (young > 0) {
        const char *branch = judge->request->branch;
        gate_check check = judge_new_check(judge, CHECK_HISTORY, NO_RESULT, NULL);
        check.state = CHECK_WARN;
        check.message = judge_format(
            judge,
            "too few nights%s%s to judge %zu of %zu series: %d are needed, and there are %s%zu",
            branch ? " on branch " : "", branch ? branch : "", young, trial->figures.count,
            NIGHTLY_FEWEST, young > 1 && most_nights > 0 ? "at most " : "", most_nights);
        judge_add(judge, &check);
    }
    return STATUS_OK;
}

static bool continues(const metric_series *series, const run_result *result) {
    return series->rank == result->rank && string_equal(series->name, result->name) &&
           key_values_equal(&series->params, &result->params);
}

static int64_t newest_ms(const metric_series *series) {
    return series->points.items[series->points.count - 1].run->created_ms;
}

/* A figure that was there on the result's last night and is gone tonight must not pass unseen. */
static void judge_vanished(night_trial *trial, size_t index) {
    gate_judgement *judge = trial->judge;
    const run_result *result = &judge->run->results.items[index];
    const metric_series *all = trial->past.series.items;
    size_t first = 0;
    while (first < trial->past.series.count && !continues(&all[first], result)) {
        first++;
    }
    size_t end = first;
    int64_t last_night_ms = INT64_MIN;
    for (; end < trial->past.series.count && continues(&all[end], result); end++) {
        last_night_ms = newest_ms(&all[end]) > last_night_ms ? newest_ms(&all[end]) : last_night_ms;
    }
    for (const metric_series *series = all + first; series < all + end; series++) {
        if (!series->exact && is_followed(series->metric) && newest_ms(series) == last_night_ms &&
            series->points.count >= NIGHTLY_FEWEST && !result_find_metric(result, series->metric)) {
            gate_check check = judge_new_check(judge, CHECK_HISTORY, index, NULL);
            check.metric = judge_format(judge, "%s", series->metric);
            check.message = judge_format(
                judge, "%s was measured on earlier nights, but not in this run", series->metric);
            judge_add(judge, &check);
        }
    }
}

/* The night of its tenth newest point; 0 unless it is a noisy figure that the gate follows. */
static size_t steady_since(const metric_series *series) {
    size_t count = series->points.count;
    bool followed = !series->exact && is_followed(series->metric) && count >= NIGHTLY_FEWEST;
    return followed ? series->points.items[count - NIGHTLY_FEWEST].run->night + 1 : 0;
}

/* A result that a workload gave on each of its last nights must not go unseen either. Where counts
 * were accepted, their rules say which results there should be. */
static void judge_absent(night_trial *trial, size_t subject) {
    gate_judgement *judge = trial->judge;
    const run_record *run = judge->run;
    const char *name = NULL;
    for (size_t i = 0; i < run->results.count; i++) {
        if (judge->view.results[i].subject == subject && judge->contexts[i].accepted) {
            return;
        }
        name = judge->view.results[i].subject == subject ? run->results.items[i].subject : name;
    }
    const metric_series *all = trial->past.series.items;
    size_t newest = 0;
    for (size_t i = 0; i < trial->past.series.count; i++) {
        size_t since = string_equal(all[i].subject, name) ? steady_since(&all[i]) : 0;
        newest = since > newest ? since : newest;
    }
    const metric_series *reported = NULL;
    for (size_t i = 0; newest > 0 && i < trial->past.series.count; i++) {
        bool seen = !string_equal(all[i].subject, name) || steady_since(&all[i]) != newest ||
                    (reported && series_order_of_results(reported, &all[i]) == 0);
        for (size_t j = 0; !seen && j < run->results.count; j++) {
            seen = continues(&all[i], &run->results.items[j]);
        }
        if (!seen) {
            reported = &all[i];
            gate_check check = judge_new_check(judge, CHECK_HISTORY, NO_RESULT, NULL);
            check.name = judge_format(judge, "%s", all[i].name);
            check.title = judge_format(judge, "%s", all[i].title);
            check.message = "it was measured on earlier nights, but not in this run";
            judge_add(judge, &check);
        }
    }
}

static status check_second_run(gate_judgement *judge) {
    const run_record *run = judge->run;
    const run_record *second = judge->request->confirm;
    if (second->id == run->id || (run->group && string_equal(run->group, second->group))) {
        return FAIL(
            judge->why, STATUS_BAD_INPUT,
            "--confirm needs a second, separate run, not the one that is judged or its group");
    }
    if (!string_equal(second->device_kind, run->device_kind) ||
        !string_equal(second->device_name, run->device_name) ||
        !string_equal(second->size, run->size)) {
        return FAIL(judge->why, STATUS_BAD_INPUT,
                    "run %" PRId64 " cannot confirm run %" PRId64 ": its device or size differs",
                    second->id, run->id);
    }
    if (second->commit && run->commit && !string_equal(second->commit, run->commit)) {
        judge_add_note(judge,
                       judge_format(judge, "the --confirm run, %" PRId64 ", is of another commit",
                                    second->id));
    }
    return STATUS_OK;
}

status judge_history(gate_judgement *judge) {
    const gate_request *request = judge->request;
    if (request->confirm) {
        TRY(check_second_run(judge));
    }
    night_trial trial = {.judge = judge};
    series_query query = {.branch = request->branch,
                          .like = judge->run,
                          .counted_alike = true,
                          .with_absent = true,
                          .before = judge->run,
                          .except = request->confirm,
                          .last = NIGHTLY_CREEP_WINDOW};
    status outcome = series_load(request->store, &query, &trial.past, judge->why);
    for (size_t i = 0; outcome == STATUS_OK && i < judge->run->results.count; i++) {
        const run_result *result = &judge->run->results.items[i];
        if (result->state == RESULT_OK && (judge->run->complete || result->variant)) {
            outcome = gather_result(&trial, i);
            if (trial.past.series.count > 0) {
                judge_vanished(&trial, i);
            }
        }
    }
    for (size_t i = 0; outcome == STATUS_OK && i < judge->view.subjects.count; i++) {
        if (judge->run->complete && !judge->view.subjects.items[i].suite) {
            judge_absent(&trial, i);
        }
    }
    if (outcome == STATUS_OK) {
        outcome = judge_figures(&trial);
    }
    ARRAY_FREE(&trial.figures);
    series_set_free(&trial.past);
    return outcome;
}
