#include "gate/limits.h"

#include <inttypes.h>
#include <math.h>

#include "gate/explain.h"
#include "gate/figure.h"

/* 29/100 must meet a limit of 29%, whichever way each was rounded. */
#define RATIO_SLACK 1e-12

typedef struct {
    gate_judgement *judge;
    const gate_rule *rule;
    const rule_limit *limit;
    const run_result *result;
    figure_query query;
    result_figure figure;
    const char *what; /* the metric, with the rule's kernel pattern */
    gate_check check;
    bool dropped; /* there is nothing to check after all */
} limit_trial;

static const char *shown(limit_trial *trial, double value) {
    return judge_format(trial->judge, "%s", metric_format(trial->limit->metric, value).string);
}

static const char *shown_difference(limit_trial *trial, double difference) {
    return judge_format(trial->judge, "%c%s", difference < 0 ? '-' : '+',
                        shown(trial, fabs(difference)));
}

/* Holds an interval against a bound. */
static check_state hold(double low, double high, double bound, bool upper) {
    if (upper ? low > bound : high < bound) {
        return CHECK_FAIL;
    }
    return (upper ? high <= bound : low >= bound) ? CHECK_PASS : CHECK_UNKNOWN;
}

static double excess_over(double value, double bound) {
    double distance = fabs(value - bound);
    double excess = bound == 0 ? INFINITY : distance / fabs(bound);
    return isnan(excess) ? 0 : excess;
}

static void hold_figure(limit_trial *trial, double bound, double slack) {
    bool upper = trial->limit->kind->upper;
    trial->check.bound = bound;
    trial->check.state =
        hold(trial->figure.low, trial->figure.high, bound + (upper ? slack : -slack), upper);
    if (trial->check.state == CHECK_FAIL) {
        trial->check.excess = excess_over(trial->figure.value, bound);
    }
}

static const char *standing(const limit_trial *trial) {
    if (trial->check.state == CHECK_FAIL) {
        return trial->limit->kind->upper ? "above" : "below";
    }
    return trial->check.state == CHECK_PASS ? "within" : "against";
}

static void cannot_judge(limit_trial *trial, const char *cause) {
    trial->check.state = CHECK_UNKNOWN;
    trial->check.message =
        judge_format(trial->judge, "%s of %s: %s", trial->limit->kind->key, trial->what, cause);
}

/* For a figure that the run need not have, which `optional` excuses. */
static void lacks_figure(limit_trial *trial, bool excused, const char *cause) {
    cannot_judge(trial, cause);
    if (excused || trial->rule->optional) {
        judge_add_unapplied(trial->judge, trial->rule, trial->check.title, cause);
        trial->dropped = true;
    }
}

static void add_doubt(limit_trial *trial) {
    if (trial->check.state == CHECK_UNKNOWN && trial->figure.doubt) {
        trial->check.message =
            judge_format(trial->judge, "%s; %s", trial->check.message, trial->figure.doubt);
    }
}

static const char *basis(const limit_trial *trial) {
    return figure_basis_phrase(trial->figure.basis);
}

static void try_absolute(limit_trial *trial) {
    gate_check *check = &trial->check;
    hold_figure(trial, check->limit, 0);
    check->value = trial->figure.value;
    bool breach = check->state == CHECK_FAIL;
    check->message = judge_format(
        trial->judge, "%s is %s%s%s, %s the %s of %s%s", trial->what,
        breach && trial->figure.high > check->value && !check->floor ? "at least " : "",
        shown(trial, check->value), basis(trial), standing(trial),
        check->floor ? "minimum" : "maximum", shown(trial, check->limit),
        breach ? judge_format(trial->judge, " (%s)",
                              shown_difference(trial, check->value - check->limit))
               : "");
    add_doubt(trial);
}

/* Leaves `comparison->pairs` at 0 when the metric has no paired samples. */
static status compare_samples(const limit_trial *trial, const run_result *baseline,
                              paired_comparison *comparison) {
    const run_result *result = trial->result;
    bool wall = string_equal(trial->limit->metric, "latency_ns");
    *comparison = wall ? result->against_baseline : (paired_comparison){0};
    bool sampled = wall || string_equal(trial->limit->metric, "device_time_ns");
    if (!sampled || !baseline || comparison->pairs > 0) {
        return STATUS_OK;
    }
    size_t most = result->samples.count < baseline->samples.count ? result->samples.count
                                                                  : baseline->samples.count;
    double *times = calloc(2 * most + 1, sizeof *times);
    if (!times) {
        return FAIL_MEMORY(trial->judge->why);
    }
    size_t pairs = 0;
    for (size_t i = 0; i < most; i++) {
        result_sample a = baseline->samples.items[i];
        result_sample b = result->samples.items[i];
        times[pairs] = wall ? a.wall_ns : a.device_ns;
        times[most + pairs] = wall ? b.wall_ns : b.device_ns;
        pairs += times[pairs] > 0 && times[most + pairs] > 0;
    }
    /* The run chose when to stop by looking at these rounds, so its stricter alpha holds. */
    double alpha =
        result->against_baseline.pairs > 0 ? result->against_baseline.alpha : PAIRED_ALPHA;
    status outcome =
        paired_compare(times, times + most, pairs, alpha, comparison, trial->judge->why);
    free(times);
    return outcome;
}

static void try_paired_ratio(limit_trial *trial, const paired_comparison *paired) {
    gate_check *check = &trial->check;
    check->value = paired->ratio;
    check->bound = trial->figure.value / paired->ratio * check->limit;
    check->state = hold(paired->low, paired->high, check->limit, trial->limit->kind->upper);
    const char *interval = isfinite(paired->high) ? judge_format(trial->judge, "%.3f to %.3f",
                                                                 paired->low, paired->high)
                                                  : "no interval";
    bool inconclusive = check->state == CHECK_UNKNOWN;
    check->message = judge_format(
        trial->judge, "%s is %s the baseline's (%s over %zu pairs), %s the limit of %g×",
        trial->what, units_factor(paired->ratio).string, interval, paired->pairs,
        inconclusive ? "inconclusive against" : standing(trial), check->limit);
    check->excess = check->state == CHECK_FAIL ? excess_over(check->value, check->limit) : 0;
    check->state = inconclusive ? CHECK_WARN : check->state;
    check->ambiguous = inconclusive;
}

/* One noisy figure from each side proves no regression. Only a time is excused for that: another
 * tool's figure may be a rate or an accuracy, whose noise the rule's own limit has to allow for. */
static void allow_for_noise(limit_trial *trial, const char *for_a_time) {
    gate_check *check = &trial->check;
    const result_metric *metric = figure_find_metric(trial->result, trial->limit->metric);
    bool foreign =
        run_view_subject(&trial->judge->view, check->result)->subject.kind == SUBJECT_BENCHMARK;
    if (check->state != CHECK_FAIL || metric_as_count(metric)) {
        return;
    }
    if (metric_is_time(metric->name)) {
        check->state = CHECK_WARN;
        check->ambiguous = true;
        check->message = judge_format(trial->judge, "%s; %s", check->message, for_a_time);
    } else if (foreign) {
        check->message = judge_format(
            trial->judge, "%s; if that is noise, widen the limit, or use level: warn and --history",
            check->message);
    }
}

static status try_ratio(limit_trial *trial) {
    gate_judgement *judge = trial->judge;
    gate_check *check = &trial->check;
    const char *variant = trial->result->variant;
    if (string_equal(variant, "baseline")) {
        lacks_figure(trial, strchr(trial->rule->match, '*') != NULL, "it is the baseline itself");
        return STATUS_OK;
    }
    const run_result *baseline = lookup_baseline(&judge->view.source.lookup, trial->result);
    paired_comparison paired;
    TRY(compare_samples(trial, baseline, &paired));
    if (paired.pairs > 0) {
        try_paired_ratio(trial, &paired);
        return STATUS_OK;
    }
    if (!baseline) {
        lacks_figure(trial,
                     variant && trial->rule->by_default &&
                         !run_view_asked_for_variant(&judge->view, "baseline"),
                     variant
                         ? "the run has no baseline variant of it"
                         : "a workload has no baseline variant; use max_increase and --against");
        return STATUS_OK;
    }
    result_figure base;
    TRY(figure_read(judge->run, baseline, &trial->query, &base, judge->why));
    if (base.doubt) {
        cannot_judge(trial, judge_format(judge, "in the baseline, %s", base.doubt));
        return STATUS_OK;
    }
    double bound = base.value * check->limit;
    hold_figure(trial, bound, fabs(bound) * RATIO_SLACK);
    check->value = trial->figure.value / base.value;
    check->message = judge_format(
        judge, "%s is %s%s and the baseline's %s%s, %s the limit of %g×", trial->what,
        shown(trial, trial->figure.value), basis(trial), shown(trial, base.value),
        isfinite(check->value) ? judge_format(judge, " (%s)", units_factor(check->value).string)
                               : "",
        standing(trial), check->limit);
    add_doubt(trial);
    allow_for_noise(trial, "without paired samples that is inconclusive");
    return STATUS_OK;
}

static void hold_change(limit_trial *trial, double before) {
    gate_judgement *judge = trial->judge;
    gate_check *check = &trial->check;
    const rule_limit *limit = trial->limit;
    double sign = limit->kind->upper ? 1 : -1;
    double allowed = limit->relative ? fabs(before) * limit->value : limit->value;
    hold_figure(trial, before + sign * allowed, fabs(allowed) * RATIO_SLACK);
    double difference = trial->figure.value - before;
    double fraction = difference == 0 ? 0 : difference / fabs(before);
    const char *amount = shown_difference(trial, difference);
    const char *share =
        isfinite(fraction) ? judge_format(judge, "%s", units_change(fraction).string) : "up from 0";
    check->value = difference == 0 ? 0 : sign * (limit->relative ? fraction : difference);
    const char *most = limit->relative
                           ? judge_format(judge, "%+g%%", sign * limit->value * 100 + 0.0)
                           : shown_difference(trial, sign * limit->value);
    check->message = judge_format(
        judge, "%s is %s%s and was %s in run %" PRId64 " (%s, %s), %s the limit of %s", trial->what,
        shown(trial, trial->figure.value), basis(trial), shown(trial, before),
        judge->request->against->id, amount, share, standing(trial), most);
    add_doubt(trial);
    allow_for_noise(trial, "one run against another is too noisy to fail on: see --history and ab");
}

/* Why the two figures do not compare, or NULL. */
static const char *change_obstacle(limit_trial *trial, const run_result *other) {
    gate_judgement *judge = trial->judge;
    const run_record *against = judge->request->against;
    const rule_limit *limit = trial->limit;
    const result_metric *metric = figure_find_metric(trial->result, limit->metric);
    if (metric_is_time(limit->metric) && against->traced != judge->run->traced) {
        return "a traced time is never compared with an untraced one";
    }
    if (limit->kind->upper && metric->higher_is_better &&
        !rule_find_limit(trial->rule, &limit_kinds[LIMIT_MAX_DECREASE], limit->metric)) {
        return "higher is better, so a loss would pass; use max_decrease";
    }
    if (!limit->kind->upper && metric_is_time(limit->metric) && !metric->higher_is_better &&
        !rule_find_limit(trial->rule, &limit_kinds[LIMIT_MAX_INCREASE], limit->metric)) {
        return "lower is better, so a slowdown would pass; use max_increase";
    }
    if (definitions_differ(limit->known, result_definitions(other),
                           result_definitions(trial->result))) {
        return "the first release counted it otherwise; measure both runs with this one";
    }
    const char *unlike = judge_against_obstacle(judge, trial->check.result);
    if (unlike) {
        return unlike;
    }
    const run_lookup *now = &judge->view.source.lookup;
    const run_result *steps = lookup_step(now, trial->result);
    const run_result *steps_then = lookup_step(&judge->against_view.source.lookup, other);
    if (steps && steps_then &&
        result_steps_key(now, steps) !=
            result_steps_key(&judge->against_view.source.lookup, steps_then) &&
        result_grows_with_steps(now, trial->result) &&
        !(limit->known && limit->known->combining == COMBINE_MOST)) {
        return judge_format(judge, "run %" PRId64 " has another number of steps; match %s",
                            against->id, steps->name);
    }
    return NULL;
}

static status try_change(limit_trial *trial) {
    gate_judgement *judge = trial->judge;
    const run_record *against = judge->request->against;
    const run_result *other = judge->contexts[trial->check.result].against;
    if (!against || !other) {
        lacks_figure(trial,
                     against && trial->rule->ranks.count == 0 &&
                         judge_against_predates_ranks(judge, trial->check.result),
                     against
                         ? judge_format(judge, "run %" PRId64 " has no such result", against->id)
                         : "it needs --against RUN");
        return STATUS_OK;
    }
    const char *obstacle = change_obstacle(trial, other);
    if (obstacle) {
        cannot_judge(trial, obstacle);
        return STATUS_OK;
    }
    result_figure before;
    TRY(figure_read(against, other, &trial->query, &before, judge->why));
    if (before.doubt) {
        cannot_judge(trial,
                     judge_format(judge, "in run %" PRId64 ", %s", against->id, before.doubt));
        return STATUS_OK;
    }
    /* What was queued before a trace began is the profiler's choice. */
    if (trial->limit->known && !trial->rule->kernel && other->shapes.count &&
        trial->result->shapes.count) {
        metric_id metric = metric_id_of(trial->limit->known);
        double unplaced = work_counts_get(&trial->result->unplaced, metric);
        before.value -= work_counts_get(&other->unplaced, metric);
        trial->figure.value -= unplaced;
        trial->figure.low -= unplaced;
        trial->figure.high -= unplaced;
    }
    hold_change(trial, before.value);
    return STATUS_OK;
}

status judge_limit(gate_judgement *judge, const gate_rule *rule, const rule_limit *limit,
                   size_t result) {
    static const check_kind checks[] = {
        [FROM_ZERO] = CHECK_LIMIT, [FROM_BASELINE] = CHECK_RATIO, [FROM_OTHER_RUN] = CHECK_CHANGE};
    const limit_kind *kind = limit->kind;
    bool median = rule->per == PER_UNSAID && kind->origin == FROM_OTHER_RUN;
    limit_trial trial = {
        .judge = judge,
        .rule = rule,
        .limit = limit,
        .result = &judge->run->results.items[result],
        .query = {limit->metric, rule->kernel, median ? PER_MEDIAN : rule->per, kind->upper},
        .check = judge_new_check(judge, checks[kind->origin], result, rule),
    };
    gate_check *check = &trial.check;
    check->metric = judge_format(judge, "%s", limit->metric);
    check->line = limit->line;
    check->limit = limit->value;
    check->floor = !kind->upper;
    trial.what = rule->kernel ? judge_format(judge, "%s of \"%s\"", limit->metric, rule->kernel)
                              : check->metric;
    TRY(figure_read(judge->run, trial.result, &trial.query, &trial.figure, judge->why));
    check->basis = trial.figure.basis;
    if (isnan(trial.figure.value) && rule->by_default && trial.result->variant &&
        judge->view.untimed && metric_is_time(limit->metric)) {
        lacks_figure(&trial, true, judge->view.untimed);
    } else if (isnan(trial.figure.value)) {
        cannot_judge(&trial, trial.figure.doubt ? trial.figure.doubt : "it is not a number");
    } else if (kind->origin == FROM_ZERO) {
        try_absolute(&trial);
    } else {
        TRY(kind->origin == FROM_BASELINE ? try_ratio(&trial) : try_change(&trial));
    }
    if (check->state == CHECK_FAIL || check->ambiguous) {
        judge_explain(judge, check);
        check->message = judge_format(judge, "%s%s", check->message, judge_blame(judge, check));
    }
    check->accepted = rule_accepts(rule, limit);
    if (!trial.dropped) {
        judge_add(judge, check);
    }
    return STATUS_OK;
}
