#include "history/night.h"

#include <math.h>

#include "history/confirmation.h"
#include "history/mix.h"

typedef struct {
    const night_request *request;
    night_verdict *verdict;
    run_lookup lookup;
    confirmation second;
    mix_test mix;
    size_t noisy; /* series with enough nights that can raise a false alarm */
} night_trial;

static bool is_latency(const metric_info *known) {
    return known == &metric_table[METRIC_LATENCY] || known == &metric_table[METRIC_NET_LATENCY];
}

/* Each noisy series widens every threshold, so times that only break latency down stay out. So does
 * the wait behind earlier work, which grows when the host stops holding the GPU up. */
static bool is_followed(const run_lookup *lookup, const run_result *result, const char *metric) {
    const metric_info *known = metric_find(metric);
    const run_subject *subject = lookup_subject(lookup, result->subject);
    if (!known || (subject && subject->kind == SUBJECT_BENCHMARK)) {
        return true;
    }
    if (known == &metric_table[METRIC_LATENCY]) {
        return !result_find_metric(result, metric_table[METRIC_NET_LATENCY].name);
    }
    if (known->accepting == ACCEPT_WITHOUT_KERNELS) {
        const run_result *whole = lookup_range(lookup, result, NULL);
        const result_metric *kernels =
            whole ? result_find_metric(whole, metric_table[METRIC_KERNELS].name) : NULL;
        return !kernels || kernels->value == 0;
    }
    return (known->exact && !known->neutral) || is_latency(known);
}

static const run_record *find_last_good(const metric_series *series, const night_finding *finding,
                                        bool to_build) {
    /* The usual level has been through a logarithm and back. */
    double usual = finding->limit.usual * (finding->limit.higher_is_better ? 1 - 1e-9 : 1 + 1e-9);
    for (size_t i = series->points.count; i-- > 0;) {
        const series_point *point = &series->points.items[i];
        if ((!to_build || (point->run->commit && !point->run->dirty)) &&
            !nightly_is_beyond(&finding->limit, series_point_figure(point, finding->basis),
                               usual)) {
            return point->run;
        }
    }
    return NULL;
}

static night_state weigh(night_trial *trial, const nightly_series *nights, night_finding *finding) {
    const nightly_limit *limit = &finding->limit;
    if (nightly_is_beyond(limit, finding->value, limit->screen) &&
        is_latency(metric_find(finding->metric))) {
        finding->second_run = confirmation_pairs(&trial->second, finding->result, &finding->pairs);
    }
    if (trial->second.run) {
        series_point again = confirmation_point(&trial->second, finding->result, finding->metric);
        finding->second_run = trial->second.run->id;
        finding->second_value = series_point_figure(&again, finding->basis);
    }
    bool paired = finding->pairs.pairs > 0;
    bool twice = !isnan(finding->second_value);
    double best = twice && nightly_is_beyond(limit, finding->value, finding->second_value)
                      ? finding->second_value
                      : finding->value;
    if ((paired && nightly_pairs_confirm(limit, &finding->pairs)) ||
        (twice && nightly_is_beyond(limit, best, limit->threshold))) {
        return NIGHT_WORSE;
    }
    if (nightly_find_streak(nights, best, twice, &finding->streak)) {
        return nightly_pairs_clear(limit, &finding->pairs) ? NIGHT_NOT_CONFIRMED : NIGHT_WORSE;
    }
    finding->streak = (nightly_streak){0};
    if (nightly_is_beyond(limit, finding->value, limit->threshold)) {
        return twice || paired     ? NIGHT_NOT_CONFIRMED
               : trial->second.run ? NIGHT_UNCONFIRMABLE
                                   : NIGHT_SUSPECT;
    }
    return nightly_find_creep(nights, &finding->creep) ? NIGHT_CREEPING : NIGHT_USUAL;
}

static status judge_basis(night_trial *trial, const metric_series *series, night_finding *finding,
                          failure *why) {
    double values[NIGHTLY_CREEP_WINDOW];
    nightly_series nights = {values, 0, finding->limit.higher_is_better, finding->exact,
                             trial->noisy};
    for (; nights.count < series->points.count; nights.count++) {
        values[nights.count] =
            series_point_figure(&series->points.items[nights.count], finding->basis);
    }
    finding->limit.nights = nights.count;
    if (!nightly_find_limit(&nights, &finding->limit)) {
        return STATUS_OK;
    }
    finding->state = weigh(trial, &nights, finding);
    finding->last_good = find_last_good(series, finding, true);
    bool explained = false;
    const run_record *usual = find_last_good(series, finding, false);
    if (finding->exact && finding->state > NIGHT_CREEPING && usual && finding->result->range) {
        TRY(mix_explains(&trial->mix, usual, finding->result,
                         metric_id_of(metric_find(finding->metric)), &explained, why));
    }
    finding->state = explained ? NIGHT_OTHER_MIX : finding->state;
    return STATUS_OK;
}

/* A count of a range may rise in some of its instances only. */
static status judge_figure(night_trial *trial, night_finding *finding, failure *why) {
    static const figure_basis others[] = {BASIS_HIGHEST, BASIS_LOWEST};
    const metric_series *series =
        series_find(&trial->verdict->past, finding->result, finding->metric);
    if (!series) {
        return STATUS_OK;
    }
    night_finding fresh = *finding;
    TRY(judge_basis(trial, series, finding, why));
    series_point tonight = series_point_of(&trial->lookup, fresh.result,
                                           result_find_metric(fresh.result, fresh.metric));
    for (size_t i = 0; fresh.exact && fresh.result->range && i < COUNT_OF(others); i++) {
        night_finding other = fresh;
        other.basis = others[i];
        other.value = series_point_figure(&tonight, other.basis);
        TRY(judge_basis(trial, series, &other, why));
        *finding = other.state > finding->state && other.state > NIGHT_CREEPING ? other : *finding;
    }
    return STATUS_OK;
}

static status find_figures(night_trial *trial, const run_result *result, failure *why) {
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        night_finding finding = {
            .state = NIGHT_TOO_YOUNG,
            .result = result,
            .metric = metric->name,
            .exact = metric_as_count(metric) != NULL,
            .value = series_value(&trial->lookup, result, metric),
            .limit.higher_is_better = metric->higher_is_better,
            .second_value = NAN,
        };
        if (!is_followed(&trial->lookup, result, metric->name) || isnan(finding.value)) {
            continue;
        }
        const metric_series *series = series_find(&trial->verdict->past, result, metric->name);
        finding.basis = series && series->outside_steps ? BASIS_OUTSIDE_STEPS : BASIS_ONLY;
        trial->noisy += !finding.exact && series && series->points.count >= NIGHTLY_FEWEST;
        if (!ARRAY_APPEND(&trial->verdict->findings, finding)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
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
    for (size_t i = 0; i < verdict->findings.count; i++) {
        TRY(judge_figure(trial, &verdict->findings.items[i], why));
    }
    return absences_find(&verdict->past, &query, &trial->lookup, &verdict->absences)
               ? STATUS_OK
               : FAIL_MEMORY(why);
}

status night_judge(run_store *store, const night_request *request, night_verdict *verdict,
                   failure *why) {
    *verdict = (night_verdict){0};
    night_trial trial = {request, verdict, .mix = {store, &verdict->past.runs, request->run}};
    status outcome = judge(&trial, store, why);
    mix_test_free(&trial.mix);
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

const run_record *night_last_good(const night_verdict *verdict) {
    const run_record *oldest = NULL;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const night_finding *finding = &verdict->findings.items[i];
        if (night_wants_pairs(finding) && finding->last_good &&
            (!oldest || finding->last_good->night < oldest->night)) {
            oldest = finding->last_good;
        }
    }
    return oldest;
}
