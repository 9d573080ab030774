#include "history/absent.h"

#include "base/names.h"
#include "stats/nightly.h"

/* The night of its newest point but `skipped`, from 1; 0 unless it is a long series that matters.
 */
static size_t night_of(const metric_series *series, size_t skipped) {
    const metric_info *known = metric_find(series->metric);
    bool matters = !known || known == &metric_table[METRIC_LATENCY] ||
                   (known->exact && known->accepting == ACCEPT_ALWAYS);
    size_t count = series->points.count;
    return matters && count >= NIGHTLY_FEWEST
               ? series->points.items[count - 1 - skipped].run->night + 1
               : 0;
}

static size_t end_of_result(const series_set *past, size_t first) {
    const metric_series *all = past->series.items;
    size_t end = first + 1;
    while (end < past->series.count && series_order_of_results(&all[first], &all[end]) == 0) {
        end++;
    }
    return end;
}

/* Those that the result had on its last night. */
static bool find_figures(const metric_series *first, const metric_series *end,
                         const run_result *result, absence_array *absences) {
    size_t last_night = 0;
    for (const metric_series *series = first; series < end; series++) {
        size_t night = series->points.items[series->points.count - 1].run->night + 1;
        last_night = night > last_night ? night : last_night;
    }
    bool enough_memory = true;
    for (const metric_series *series = first; series < end; series++) {
        if (night_of(series, 0) == last_night && !result_find_metric(result, series->metric)) {
            enough_memory &= ARRAY_APPEND(absences, ((absence){result, .metric = series->metric}));
        }
    }
    return enough_memory;
}

/* Those that a subject gave on each of its last nights. A suite's are for its claims to ask for. */
static bool find_results(const series_set *past, const run_lookup *tonight,
                         const run_result **continued, size_t *steady_since,
                         absence_array *absences) {
    const run_record *run = tonight->run;
    const metric_series *all = past->series.items;
    for (size_t i = 0; i < run->results.count; i++) {
        const metric_series *series = series_find(past, &run->results.items[i], NULL);
        if (series) {
            continued[series - all] = &run->results.items[i];
        }
    }
    for (size_t i = 0; i < past->series.count; i++) {
        size_t *newest =
            &steady_since[lookup_subject(tonight, all[i].subject) - run->subjects.items];
        size_t since = night_of(&all[i], NIGHTLY_FEWEST - 1);
        *newest = since > *newest ? since : *newest;
    }
    bool enough_memory = true;
    for (size_t first = 0, end = 0; first < past->series.count; first = end) {
        end = end_of_result(past, first);
        const run_subject *subject = lookup_subject(tonight, all[first].subject);
        size_t newest = steady_since[subject - run->subjects.items];
        const run_result *result = NULL;
        bool steady = false;
        for (size_t i = first; i < end; i++) {
            result = result ? result : continued[i];
            steady |= newest > 0 && night_of(&all[i], NIGHTLY_FEWEST - 1) == newest;
        }
        bool suite = subject->kind == SUBJECT_SUITE;
        if (result && result->state == RESULT_OK && (run->complete || suite)) {
            enough_memory &= find_figures(&all[first], &all[end], result, absences);
        } else if (!result && steady && run->complete && !suite) {
            enough_memory &= ARRAY_APPEND(
                absences, ((absence){NULL, all[first].subject, all[first].name, all[first].title}));
        }
    }
    return enough_memory;
}

typedef struct {
    const char *name;
    size_t nights, last_night;
} subject_count;

typedef struct {
    name_table names;
    ARRAY(subject_count) counts; /* by id, less 1 */
} subject_counter;

static bool count_subjects(subject_counter *counter, const run_record *run) {
    for (const run_subject *subject = run->subjects.items;
         subject < run->subjects.items + run->subjects.count; subject++) {
        name_id id = names_intern(&counter->names, subject->name, strlen(subject->name));
        if (id == NO_NAME ||
            (id > counter->counts.count &&
             !ARRAY_APPEND(&counter->counts, ((subject_count){subject->name, 0, SIZE_MAX})))) {
            return false;
        }
        subject_count *count = &counter->counts.items[id - 1];
        count->nights += count->last_night != run->night;
        count->last_night = run->night;
    }
    return true;
}

/* Those that most of the last groups like tonight's held, as when a job dies before it stores a
 * run. */
static bool find_subjects(const run_list *list, const series_query *query,
                          const run_lookup *tonight, bool *chosen, absence_array *absences) {

    size_t before = run_list_night(list, tonight->run);
    size_t except = run_list_night(list, query->except);
    size_t nights = 0;
    for (size_t i = list->runs.count; nights < NIGHTLY_FEWEST && i-- > 0;) {
        const run_record *run = &list->runs.items[i];
        if (run_joins_group(run) && run->night < before && run->night != except &&
            !chosen[run->night] && (!query->branch || string_equal(run->branch, query->branch)) &&
            !(runs_differences(tonight->run, run) &
              (IDENTITY_DEVICE_KIND | IDENTITY_DEVICE_NAME | IDENTITY_SUBJECT))) {
            chosen[run->night] = true;
            nights++;
        }
    }
    subject_counter counter = {0};
    bool enough_memory = true;
    for (size_t i = 0; enough_memory && i < list->runs.count; i++) {
        enough_memory =
            !chosen[list->runs.items[i].night] || count_subjects(&counter, &list->runs.items[i]);
    }
    for (size_t i = 0; i < counter.counts.count; i++) {
        const subject_count *count = &counter.counts.items[i];
        if (count->nights > 1 && 2 * count->nights > nights &&
            !lookup_subject(tonight, count->name)) {
            enough_memory &=
                ARRAY_APPEND(absences, ((absence){NULL, count->name, count->name, count->name}));
        }
    }
    names_free(&counter.names);
    ARRAY_FREE(&counter.counts);
    return enough_memory;
}

/* A run of a group that was named alone lacks the group's other subjects on purpose. */
static bool is_whole_group(const run_list *list, const run_lookup *tonight) {
    size_t night = run_list_night(list, tonight->run);
    bool whole = tonight->run->group && tonight->run->complete;
    for (size_t i = 0; whole && i < list->runs.count; i++) {
        const run_record *run = &list->runs.items[i];
        whole = run->night != night || run->subjects.count == 0 ||
                lookup_subject(tonight, run->subjects.items[0].name);
    }
    return whole;
}

bool absences_find(const series_set *past, const series_query *query, const run_lookup *tonight,
                   absence_array *absences) {
    pool scratch = {0};
    const run_result **continued =
        pool_alloc(&scratch, past->series.count + 1, sizeof(run_result *));
    size_t *steady_since =
        pool_alloc(&scratch, tonight->run->subjects.count + 1, sizeof *steady_since);
    bool *chosen = pool_alloc(&scratch, past->runs.runs.count + 1, sizeof *chosen);
    bool enough_memory = continued && steady_since && chosen &&
                         find_results(past, tonight, continued, steady_since, absences) &&
                         (!is_whole_group(&past->runs, tonight) ||
                          find_subjects(&past->runs, query, tonight, chosen, absences));
    pool_free(&scratch);
    return enough_memory;
}
