/* Groups the checks that did not pass, and finds the night on which each group began. */
#include <inttypes.h>
#include <math.h>

#include "reports/model/causes.h"

static report_problem *find_or_add(report_model *model, const gate_check *check) {
    const run_result *result = model_result_at(model, check->result);
    for (size_t i = 0; result && i < model->problems.count; i++) {
        report_problem *problem = &model->problems.items[i];
        bool same = problem->result && results_are_kin(result, problem->result);
        if (same && problem->state == check->state) {
            return problem;
        }
    }
    report_problem *problem = ARRAY_PUSH(&model->problems);
    if (problem) {
        text title = {0};
        gate_append_title(check, &title);
        *problem = (report_problem){.state = check->state,
                                    .title = pool_copy(&model->strings, text_string(&title)),
                                    .result = result};
        text_free(&title);
    }
    return problem;
}

static void begin_at(report_problem *problem, const report_trend *trend, size_t first_bad) {
    const series_point *points = trend->series->points.items;
    problem->trend = trend;
    problem->from_the_start = first_bad == 0;
    problem->first_bad = points[first_bad].run;
    problem->last_good = first_bad > 0 ? points[first_bad - 1].run : NULL;
}

/* The first night of the unbroken run of breaches that ends tonight. Noise takes a time over a
 * limit and back, so where its level is beyond the limit, the step to that level dates it. */
static size_t start_of_breach(const report_trend *trend) {
    const step_array *steps = &trend->steps;
    size_t step = steps->count;
    while (step > 0 && trend_breaches_limit(trend, steps->items[step - 1].after)) {
        step--;
    }
    if (step < steps->count) {
        bool always = step == 0 && trend_breaches_limit(trend, steps->items[0].before);
        return always ? 0 : steps->items[step].index;
    }
    const series_point *points = trend->series->points.items;
    size_t first = trend->series->points.count;
    while (first > 0 && trend_breaches_limit(trend, points[first - 1].value)) {
        first--;
    }
    return first;
}

static bool date_by_trend(report_problem *problem, const report_trend *trend,
                          const gate_check *check) {
    /* A ratio that may yet be within its limit has not begun to fail. */
    if (check->ambiguous && check->kind == CHECK_RATIO) {
        return false;
    }
    size_t breach = start_of_breach(trend);
    if (breach < trend->series->points.count) {
        begin_at(problem, trend, breach);
    } else if (trend->got_worse && trend_moved_recently(trend)) {
        begin_at(problem, trend, trend_last_step(trend)->index);
    }
    return problem->first_bad != NULL;
}

static void date(const report_model *model, report_problem *problem) {
    for (size_t i = 0; i < problem->checks.count; i++) {
        const gate_check *check = problem->checks.items[i];
        const run_result *result = model_result_at(model, check->result);
        const report_trend *trend =
            result ? history_find(&model->history, result, check->metric) : NULL;
        if (trend && result->state != RESULT_OK) {
            problem->last_good = trend->series->points.items[trend->series->points.count - 1].run;
            return;
        }
        if (trend && trend->current && check->metric && date_by_trend(problem, trend, check)) {
            problem->result = result;
            return;
        }
    }
}

static status explain(report_model *model, report_problem *problem, failure *why) {
    date(model, problem);
    const run_record *night = problem->last_good;
    if (!night) {
        problem_add_causes(model, problem, model->in.against ? &model->changes : NULL);
        return STATUS_OK;
    }
    const char *reference = night->group ? pool_format(&model->strings, "group:%s", night->group)
                                         : pool_format(&model->strings, "id:%" PRId64, night->id);
    run_record good = {0};
    status outcome = reference ? store_load(model->in.store, reference, model->in.run, &good, why)
                               : FAIL_MEMORY(why);
    run_changes since = {0};
    if (outcome == STATUS_OK) {
        outcome = runs_compare(&good, model->in.run, NULL, &since, why);
    }
    if (outcome == STATUS_OK) {
        problem_add_causes(model, problem, &since);
    }
    run_changes_free(&since);
    run_free(&good);
    return outcome;
}

/* A figure that is merely missing has no beginning and no cause to look for. */
static bool has_a_cause(const report_problem *problem) {
    return problem->result &&
           (problem->state != CHECK_UNKNOWN || problem->result->state != RESULT_OK);
}

status model_add_problems(report_model *model, failure *why) {
    const gate_outcome *gate = model->in.gate;
    for (size_t i = 0; i < gate->checks.count && gate->checks.items[i].state != CHECK_PASS; i++) {
        if (gate->checks.items[i].repeats) {
            continue;
        }
        report_problem *problem = find_or_add(model, &gate->checks.items[i]);
        if (!problem || !ARRAY_APPEND(&problem->checks, &gate->checks.items[i])) {
            return FAIL_MEMORY(why);
        }
    }
    for (size_t i = 0; i < model->problems.count && i < MODEL_MOST_EXPLAINED; i++) {
        if (has_a_cause(&model->problems.items[i])) {
            TRY(explain(model, &model->problems.items[i], why));
        }
    }
    return STATUS_OK;
}
