#include "cli/changes.h"

#include <math.h>

#include "base/demangle.h"
#include "cli/run_json.h"
#include "cli/table.h"
#include "result/metric.h"

enum { MOST_ROWS = 40, MOST_KERNELS_A_RESULT = 8 };
#define SMALLEST_NOISY_MOVE 0.02

/* A table that counts the rows that it has no room for. */
typedef struct {
    const run_changes *changes;
    changes_view view;
    text_table table;
    const result_change *titled; /* the result named last */
    size_t rows, hidden;
} change_table;

static bool is_count(const metric_change *metric) {
    const metric_info *known = metric_find(metric->name);
    return known && known->exact;
}

static void append_title(const run_changes *changes, const result_change *change, text *title) {
    result_append_title(change->after ? changes->after : changes->before,
                        result_change_subject(change), title);
}

static bool start_row(change_table *rows, const result_change *change) {
    if (rows->rows >= MOST_ROWS && !rows->view.everything) {
        rows->hidden++;
        return false;
    }
    text title = {0};
    if (rows->titled != change) {
        append_title(rows->changes, change, &title);
    }
    table_add(&rows->table, TONE_PLAIN, "%s", text_string(&title));
    text_free(&title);
    rows->titled = change;
    rows->rows++;
    return true;
}

static text_tone tone_of(change_kind kind) {
    return kind == CHANGE_WORSE ? TONE_BAD : kind == CHANGE_BETTER ? TONE_GOOD : TONE_PLAIN;
}

static void add_word_row(change_table *rows, const result_change *change, const char *what,
                         const char *from, const char *to) {
    if (start_row(rows, change)) {
        table_add(&rows->table, TONE_PLAIN, "%s", what);
        table_add(&rows->table, TONE_PLAIN, "%s", from);
        table_add(&rows->table, tone_of(change->kind), "%s", to);
        table_add(&rows->table, TONE_PLAIN, "%s", "");
    }
}

static void add_metric_row(change_table *rows, const result_change *change,
                           const metric_change *metric) {
    if (!start_row(rows, change)) {
        return;
    }
    text_table *table = &rows->table;
    if (change->after->instances > 1 || change->before->instances > 1) {
        table_add(table, TONE_PLAIN, "%s (%s)", metric->name, figure_basis_name(metric->basis));
    } else {
        table_add(table, TONE_PLAIN, "%s", metric->name);
    }
    table_add(table, TONE_PLAIN, "%s",
              metric->before ? metric_format(metric->name, metric->from).string : "not measured");
    table_add(table, TONE_PLAIN, "%s",
              metric->after ? metric_format(metric->name, metric->to).string : "not measured");
    double rise = metric->to - metric->from;
    text moved = {0};
    if (isfinite(rise) && is_count(metric)) {
        text_format(&moved, "%s%s", rise > 0 ? "+" : "", metric_format(metric->name, rise).string);
    }
    if (isfinite(rise / metric->from)) {
        text_format(&moved, is_count(metric) ? " (%s)" : "%s",
                    units_change(rise / fabs(metric->from)).string);
    }
    table_add(table, tone_of(metric->kind), "%s", text_string(&moved));
    text_free(&moved);
}

static void add_unpaired(change_table *rows, const result_change *change) {
    if (!change->before || !change->after) {
        add_word_row(rows, change, change->after ? "added" : "removed",
                     change->before ? "present" : "absent", change->after ? "present" : "absent");
    }
}

static void add_counts(change_table *rows, const result_change *change) {
    if (!change->before || !change->after) {
        return;
    }
    if (change->before->state != change->after->state) {
        add_word_row(rows, change, "state", result_state_name(change->before->state),
                     result_state_name(change->after->state));
    }
    for (size_t i = 0; i < change->metrics.count; i++) {
        if (is_count(&change->metrics.items[i])) {
            add_metric_row(rows, change, &change->metrics.items[i]);
        }
    }
}

static short_text launches(double mean) {
    return mean == floor(mean) ? units_count(mean) : units_real(mean);
}

static void add_kernels(change_table *rows, const result_change *change) {
    for (size_t i = 0; i < change->kernels.count; i++) {
        /* The two ends of the list hold the largest moves. */
        size_t from_end = change->kernels.count - 1 - i;
        if (!rows->view.everything && (i < from_end ? i : from_end) >= MOST_KERNELS_A_RESULT / 2) {
            rows->hidden++;
            continue;
        }
        if (!start_row(rows, change)) {
            continue;
        }
        const kernel_change *kernel = &change->kernels.items[i];
        double rise = kernel->to - kernel->from;
        text name = {0};
        (rows->view.everything ? demangle_append : demangle_append_short)(&name, kernel->name);
        table_add(&rows->table, TONE_PLAIN, "%s", text_string(&name));
        text_free(&name);
        table_add(&rows->table, TONE_PLAIN, "%s", launches(kernel->from).string);
        table_add(&rows->table, TONE_PLAIN, "%s", launches(kernel->to).string);
        const char *word = kernel->from == 0 ? "added" : kernel->to == 0 ? "removed" : NULL;
        table_add(&rows->table, rise > 0 ? TONE_BAD : TONE_GOOD, "%s%s",
                  !word && rise > 0 ? "+" : "", word ? word : launches(rise).string);
    }
}

static void add_times(change_table *rows, const result_change *change) {
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        const metric_info *known = metric_find(metric->name);
        bool repeats_latency = known && (known->unit == UNIT_NS || known->unit == UNIT_SHARE) &&
                               !string_equal(metric->name, "latency_ns");
        bool notable = !repeats_latency && (metric->kind == CHANGE_OTHER ||
                                            metric_change_size(metric) >= SMALLEST_NOISY_MOVE);
        if (!is_count(metric) && (notable || rows->view.everything)) {
            add_metric_row(rows, change, metric);
        }
    }
}

static const struct section {
    const char *heading, *subject, *when_empty;
    void (*add)(change_table *rows, const result_change *change);
} sections[] = {
    {"Counts, worst first", "metric", "No count changed in the results that both runs have.",
     add_counts},
    {"Results in one run only", "was", NULL, add_unpaired},
    {"Kernels, by launches in the mean instance", "kernel", NULL, add_kernels},
    {"Times and other noisy figures: two separate runs give no verdict on these", "metric", NULL,
     add_times},
};

static status print_section(const run_changes *changes, changes_view view,
                            const struct section *section, failure *why) {
    change_table rows = {changes, view};
    for (size_t i = 0; i < changes->results.count; i++) {
        section->add(&rows, &changes->results.items[i]);
    }
    if (rows.rows > 0) {
        terminal_line(TONE_PLAIN, "%s", "");
        terminal_line(TONE_STRONG, "%s", section->heading);
        table_add_column(&rows.table, "result", ALIGN_LEFT);
        table_add_column(&rows.table, section->subject, ALIGN_LEFT);
        table_add_column(&rows.table, "A", ALIGN_RIGHT);
        table_add_column(&rows.table, "B", ALIGN_RIGHT);
        table_add_column(&rows.table, "change", ALIGN_RIGHT);
    } else if (section->when_empty) {
        terminal_line(TONE_PLAIN, "%s", "");
        terminal_line(TONE_PLAIN, "%s",
                      changes->compared == 0 ? "The runs have no result in common."
                      : changes->counted     ? section->when_empty
                                             : "No count was measured in both runs.");
    }
    TRY(table_print(&rows.table, why));
    if (rows.hidden > 0) {
        terminal_line(TONE_FAINT, "and %zu more: kgate compare %lld %lld --all", rows.hidden,
                      (long long)changes->before->id, (long long)changes->after->id);
    }
    return STATUS_OK;
}

status cli_print_changes(const run_changes *changes, changes_view view, failure *why) {
    for (const struct section *at = sections; at < sections + COUNT_OF(sections); at++) {
        if (at->add != add_times || !view.counts_only) {
            TRY(print_section(changes, view, at, why));
        }
    }
    return STATUS_OK;
}

static json_t *figures_json(const result_metric *metric) {
    if (!metric) {
        return json_null();
    }
    json_t *object = json_pack("{so}", "total", json_from_number(metric->value));
    if (metric->per_instance) {
        json_put(object, "min", json_from_number(metric->min));
        json_put(object, "median", json_from_number(metric->median));
        json_put(object, "max", json_from_number(metric->max));
    }
    return object;
}

static json_t *metrics_json(const result_change *change, changes_view view) {
    json_t *array = json_array();
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        if (view.counts_only && !is_count(metric)) {
            continue;
        }
        json_t *object = json_object();
        json_put(object, "name", json_from_string(metric->name));
        json_put(object, "kind", json_string(change_kind_name(metric->kind)));
        json_put(object, "basis", json_string(figure_basis_name(metric->basis)));
        json_put(object, "from", json_from_number(metric->from));
        json_put(object, "to", json_from_number(metric->to));
        json_put(object, "change",
                 json_from_number((metric->to - metric->from) / fabs(metric->from)));
        json_put(object, "a", figures_json(metric->before));
        json_put(object, "b", figures_json(metric->after));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *kernels_json(const result_change *change) {
    json_t *array = json_array();
    for (size_t i = 0; i < change->kernels.count; i++) {
        const kernel_change *kernel = &change->kernels.items[i];
        json_t *object = cli_kernel_json(kernel->name);
        json_put(object, "from", json_from_number(kernel->from));
        json_put(object, "to", json_from_number(kernel->to));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *side_json(const run_result *result) {
    return !result ? json_null()
                   : json_pack("{ss sI}", "state", result_state_name(result->state), "instances",
                               (json_int_t)result->instances);
}

json_t *cli_changes_json(const run_changes *changes, changes_view view) {
    json_t *array = json_array();
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        const run_result *result = result_change_subject(change);
        json_t *metrics = metrics_json(change, view);
        if (change->kind == CHANGE_UNJUDGED && json_array_size(metrics) == 0) {
            json_decref(metrics);
            continue;
        }
        json_t *object = json_object();
        json_put(object, "name", json_from_string(result->name));
        json_put(object, "params", cli_params_json(&result->params));
        json_put(object, "rank", cli_rank_json(result->rank));
        json_put(object, "kind", json_string(change_kind_name(change->kind)));
        json_put(object, "a", side_json(change->before));
        json_put(object, "b", side_json(change->after));
        json_put(object, "metrics", metrics);
        json_put(object, "kernels", kernels_json(change));
        json_array_append_new(array, object);
    }
    return array;
}
