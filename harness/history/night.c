#include "history/night.h"

#include <math.h>

#include "history/confirmation.h"

typedef struct {
    const night_request *request;
    night_verdict *verdict;
    run_lookup lookup;
    confirmation second;
} night_trial;

static bool is_latency(const metric_info *known) {
    return known == &metric_table[METRIC_LATENCY] || known == &metric_table[METRIC_NET_LATENCY];
}

/* Each noisy series widens every threshold, so times that only break latency down stay out. So does
 * the wait behind earlier work, which grows when the host stops holding the GPU up. */
static bool is_followed(const run_result *result, const char *metric) {
    const metric_info *known = metric_find(metric);
    if (known == &metric_table[METRIC_LATENCY]) {
        return !result_find_metric(result, metric_table[METRIC_NET_LATENCY].name);
    }
    return !known || (known->exact && !known->neutral) || is_latency(known);
}

static status find_figures(night_trial *trial, const run_result *result, failure *why) {
    bool holds_steps = series_steps_within(&trial->lookup, result) > 0;
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        const metric_info *known = metric_find(metric->name);
        night_finding finding = {.state = NIGHT_TOO_YOUNG,
                                 .result = result,
                                 .metric = metric->name,
                                 .exact = known && known->exact,
                                 .outside_steps = holds_steps && known && known->exact &&
                                                  known->combining == COMBINE_SUM,
                                 .value = series_value(&trial->lookup, result, metric),
                                 .limit.higher_is_better = metric->higher_is_better,
                                 .second_value = NAN};
        if (is_followed(result, metric->name) && !isnan(finding.value) &&
            !ARRAY_APPEND(&trial->verdict->findings, finding)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

static const run_summary *find_last_good(const metric_series *series, const nightly_limit *limit) {
    for (size_t i = series->points.count; i-- > 0;) {
        const series_point *point = &series->points.items[i];
        if (point->run->commit && !point->run->dirty &&
            !nightly_is_beyond(limit, point->value, limit->usual * (1 + 1e-9))) {
            return point->run;
        }
    }
    return NULL;
}

static night_state weigh(night_trial *trial, const nightly_series *nights, night_finding *finding) {
    const nightly_limit *limit = &finding->limit;
    bool screened = nightly_is_beyond(limit, finding->value, limit->screen);
    bool suspect = nightly_is_beyond(limit, finding->value, limit->threshold);
    bool timed = is_latency(metric_find(finding->metric));
    if (screened && timed) {
        finding->second_run = confirmation_pairs(&trial->second, finding->result, &finding->pairs);
    }
    if (trial->second.run) {
        finding->second_run = trial->second.run->id;
        finding->second_value =
            confirmation_value(&trial->second, finding->result, finding->metric);
    }
    bool twice = !isnan(finding->second_value);
    double best = twice && nightly_is_beyond(limit, finding->value, finding->second_value)
                      ? finding->second_value
                      : finding->value;
    if (nightly_find_streak(nights, best, twice, &finding->streak)) {
        return nightly_pairs_clear(limit, &finding->pairs) ? NIGHT_NOT_CONFIRMED : NIGHT_WORSE;
    }
    finding->streak = (nightly_streak){0};
    bool paired = finding->pairs.pairs > 0;
    if ((paired && nightly_pairs_confirm(limit, &finding->pairs)) ||
        (twice && nightly_is_beyond(limit, best, limit->threshold))) {
        return NIGHT_WORSE;
    }
    if (suspect) {
        return twice || paired     ? NIGHT_NOT_CONFIRMED
               : trial->second.run ? NIGHT_UNCONFIRMABLE
                                   : NIGHT_SUSPECT;
    }
    if (nightly_find_creep(nights, &finding->creep)) {
        return NIGHT_CREEPING;
    }
    return NIGHT_USUAL;
}

static void judge_figures(night_trial *trial) {
    night_verdict *verdict = trial->verdict;
    size_t noisy = 0;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const night_finding *finding = &verdict->findings.items[i];
        const metric_series *series =
            finding->exact ? NULL : series_find(&verdict->past, finding->result, finding->metric);
        noisy += series && series->points.count >= NIGHTLY_FEWEST;
    }
    for (size_t i = 0; i < verdict->findings.count; i++) {
        night_finding *finding = &verdict->findings.items[i];
        const metric_series *series = series_find(&verdict->past, finding->result, finding->metric);
        double values[NIGHTLY_CREEP_WINDOW];
        nightly_series nights = {values, 0, finding->limit.higher_is_better, finding->exact, noisy};
        for (; series && nights.count < series->points.count; nights.count++) {
            values[nights.count] = series->points.items[nights.count].value;
        }
        finding->limit.nights = nights.count;
        if (series && nightly_find_limit(&nights, &finding->limit)) {
            finding->state = weigh(trial, &nights, finding);
            finding->last_good = find_last_good(series, &finding->limit);
        }
    }
}

static status judge(night_trial *trial, run_store *store, failure *why) {
    const night_request *request = trial->request;
    const run_record *run = request->run;
    night_verdict *verdict = trial->verdict;
    series_query query = {.branch = request->branch,
                          .like = run,
                          .before = run,
                          .except = request->confirm,
                          .last = NIGHTLY_CREEP_WINDOW,
                          .for_judging = true};
    TRY(series_load(store, &query, &verdict->past, why));
    TRY(run_lookup_build(run, &trial->lookup, why));
    TRY(confirmation_open(store, &verdict->past.runs, &trial->lookup, request->confirm,
                          &trial->second, why));
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        if (result->state == RESULT_OK && (run->complete || result->variant)) {
            TRY(find_figures(trial, result, why));
        }
    }
    judge_figures(trial);
    return absences_find(&verdict->past, &query, &trial->lookup, &verdict->absences)
               ? STATUS_OK
               : FAIL_MEMORY(why);
}

status night_judge(run_store *store, const night_request *request, night_verdict *verdict,
                   failure *why) {
    *verdict = (night_verdict){0};
    night_trial trial = {request, verdict};
    status outcome = judge(&trial, store, why);
    confirmation_free(&trial.second);
    run_lookup_free(&trial.lookup);
    return outcome;
}

void night_verdict_free(night_verdict *verdict) {
    series_set_free(&verdict->past);
    ARRAY_FREE(&verdict->findings);
    ARRAY_FREE(&verdict->absences);
}

double night_bound(const night_finding *finding) {
    const nightly_limit *limit = &finding->limit;
    if ((finding->state != NIGHT_WORSE && finding->streak.nights == 0) ||
        nightly_is_beyond(limit, finding->value, limit->threshold)) {
        return limit->threshold;
    }
    return finding->streak.nights > 0 ? finding->streak.threshold : limit->screen;
}

bool night_wants_pairs(const night_finding *finding) {
    return finding->state != NIGHT_TOO_YOUNG && is_latency(metric_find(finding->metric)) &&
           finding->result->rank == NO_RANK && finding->pairs.pairs == 0 &&
           nightly_is_beyond(&finding->limit, finding->value, finding->limit.screen);
}

const run_summary *night_last_good(const night_verdict *verdict) {
    const run_summary *oldest = NULL;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const night_finding *finding = &verdict->findings.items[i];
        if (night_wants_pairs(finding) && finding->last_good &&
            (!oldest || finding->last_good->night < oldest->night)) {
            oldest = finding->last_good;
        }
    }
    return oldest;
}
