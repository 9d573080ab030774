/* A subject's tables of metrics. */
#include <math.h>
#include <stdio.h>

#include "reports/page/sections.h"
#include "result/order.h"

static bool any_side_has(const side_array *sides, const char *metric) {
    for (size_t i = 0; i < sides->count; i++) {
        if (result_find_metric(sides->items[i].result, metric)) {
            return true;
        }
    }
    return false;
}

static void write_side_label(text *to, const report_side *side) {
    char swatch[8];
    snprintf(swatch, sizeof swatch, "#%06x", side->ink & 0xffffff);
    html(to, "<th class=\"tight\"><i class=\"swatch\" style=\"background:%s\"></i>%s</th>", swatch,
         side->label);
}

static void write_roofline(text *to, double share) {
    if (isnan(share)) {
        html_number(to, NAN, "");
        return;
    }
    html(to,
         "<td class=\"n\" data-v=\"%.6g\">%s <span class=\"meter\"><i style=\"width:%.1f%%\"></i>"
         "</span></td>",
         fmin(share, 1e300), metric_format("roofline_share", share).string,
         100 * fmax(0, fmin(share, 1)));
}

static void write_spread(text *to, const run_result *result) {
    extent range = result_latency_extent(result);
    if (!(range.low < range.high)) {
        html_number(to, NAN, "");
        return;
    }
    html(to, "<td class=\"n\" data-v=\"%.12g\">%s – %s <small>of %s</small></td>", range.high,
         units_duration(range.low).string, units_duration(range.high).string,
         units_count(result->samples.count > 0 ? (double)result->samples.count
                                               : (double)result->whole_instances)
             .string);
}

static void write_ceilings(report_page *page) {
    static const struct {
        const char *key, *unit;
        double size;
    } ceilings[] = {{"ceiling_copy_bytes_per_s", "GB/s copied", 1e9},
                    {"ceiling_gemm_flops", "GFLOP/s in GEMM", 1e9},
                    {"ceiling_launch_ns", "µs a launch", 1e3}};
    text *to = &page->body;
    size_t shown = 0;
    for (size_t i = 0; i < COUNT_OF(ceilings); i++) {
        const char *written = key_values_find(&page->model->in.run->environment, ceilings[i].key);
        double value;
        if (written && string_to_real(written, &value)) {
            html(to, shown++ ? ", " : "<p class=\"aside\">The roofline is this device's own: ");
            html(to, "%s %s", units_real(value / ceilings[i].size).string, ceilings[i].unit);
        }
    }
    if (shown > 0) {
        html(to, ".</p>\n");
    }
}

typedef struct {
    bool speedup, change, spread;
    const char *metrics[8];
    size_t metric_count;
} speed_columns;

static speed_columns choose_columns(const report_model *model, const report_subject *subject) {
    /* Beside untraced latencies, times from the traced pass would mislead. */
    static const struct {
        const char *name;
        bool traced;
    } candidates[] = {{"device_time_ns"},
                      {"host_time_ns", true},
                      {"kernel_time_ns", true},
                      {"roofline_share"},
                      {"rel_l2"},
                      {"psnr_db"},
                      {"ssim"}};
    const side_array *sides = &subject->sides;
    speed_columns columns = {0};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (any_side_has(sides, candidates[i].name) &&
            (!candidates[i].traced || model->in.run->traced)) {
            columns.metrics[columns.metric_count++] = candidates[i].name;
        }
    }
    for (size_t i = 0; i < sides->count; i++) {
        extent range = result_latency_extent(sides->items[i].result);
        columns.speedup |= !isnan(model_speedup(model, &sides->items[i]).factor);
        columns.spread |= range.low < range.high;
    }
    columns.change = columns.speedup && !subject->is_suite;
    return columns;
}

static void write_speed_row(report_page *page, const report_side *side,
                            const speed_columns *columns) {
    text *to = &page->body;
    html(to, "<tr>");
    write_side_label(to, side);
    if (columns->speedup) {
        write_speedup_cell(to, model_speedup(page->model, side));
    }
    html_metric(to, "latency_ns", typical_figure(side->result, "latency_ns"));
    if (columns->change) {
        write_change_cell(to, "latency_ns", 1, 1 / model_speedup(page->model, side).factor);
    }
    if (columns->spread) {
        write_spread(to, side->result);
    }
    for (size_t i = 0; i < columns->metric_count; i++) {
        double value = typical_figure(side->result, columns->metrics[i]);
        if (string_equal(columns->metrics[i], "roofline_share")) {
            write_roofline(to, value);
        } else {
            html_metric(to, columns->metrics[i], value);
        }
    }
    html(to, "</tr>\n");
}

void write_speed_table(report_page *page, const report_subject *subject) {
    const side_array *sides = &subject->sides;
    text *to = &page->body;
    speed_columns columns = choose_columns(page->model, subject);
    if (!any_side_has(sides, "latency_ns") &&
        (columns.metric_count == 0 || string_equal(page->model->in.run->device_kind, "dry"))) {
        return;
    }
    html_table(to, "stacked", subject->is_suite ? "Variant" : "Run");
    if (columns.speedup) {
        html_heading(to, subject->is_suite ? "Speed-up over baseline" : "Speed-up", false);
    }
    html_heading(to, "Latency", true);
    if (columns.change) {
        html_heading(to, "Change", true);
    }
    if (columns.spread) {
        html_heading(to, "Fastest – slowest", true);
    }
    for (size_t i = 0; i < columns.metric_count; i++) {
        html_heading(to, metric_label(columns.metrics[i]), true);
    }
    html_rows(to);
    for (size_t i = 0; i < sides->count; i++) {
        write_speed_row(page, &sides->items[i], &columns);
    }
    html_table_end(to);
    if (any_side_has(sides, "roofline_share")) {
        write_ceilings(page);
    }
}

static bool is_listed(const string_array *names, const char *name) {
    for (size_t i = 0; i < names->count; i++) {
        if (string_equal(names->items[i], name)) {
            return true;
        }
    }
    return false;
}

static int by_display_order(const void *left, const void *right) {
    return metric_order(*(const char *const *)left, *(const char *const *)right);
}

static void list_metrics(report_page *page, const run_result *result, bool with_zeros,
                         string_array *names) {
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        if ((with_zeros || metric->value != 0) && !is_listed(names, metric->name)) {
            page->body.exhausted |= !ARRAY_APPEND(names, metric->name);
        }
    }
}

/* The median instance, and the extremes where instances differ in a count. */
static void write_figure(text *to, const run_result *result, const char *name) {
    const result_metric *metric = result_find_metric(result, name);
    const metric_info *known = metric_find(name);
    if (metric && known && known->exact && metric->per_instance && metric->min != metric->max) {
        html(to, "<td class=\"n\" data-v=\"%.12g\">%s <small>%s – %s</small></td>", metric->median,
             metric_format(name, metric->median).string, metric_format(name, metric->min).string,
             metric_format(name, metric->max).string);
    } else {
        html_metric(to, name, typical_figure(result, name));
    }
}

void write_count_table(report_page *page, const report_subject *subject) {
    const side_array *sides = &subject->sides;
    text *to = &page->body;
    string_array names = {0};
    for (size_t i = 0; i < sides->count; i++) {
        list_metrics(page, sides->items[i].result, true, &names);
    }
    if (names.count == 0) {
        return;
    }
    ARRAY_SORT(&names, by_display_order);
    bool alone = page->why_no_plots || !any_side_has(sides, "latency_ns");
    write_fold(to, alone && page->model->subjects.count <= 12, "Counts and other metrics",
               names.count);
    html_table(to, "whole", "Metric");
    for (size_t i = 0; i < sides->count; i++) {
        html_heading(to, sides->items[i].label, true);
        if (i > 0 && sides->items[i - 1].earlier) {
            html_heading(to, "Change", true);
        }
    }
    html_rows(to);
    for (size_t row = 0; row < names.count; row++) {
        const char *name = names.items[row];
        html(to, "<tr><th>%s <small>%s</small></th>", metric_label(name),
             string_equal(metric_label(name), name) ? "" : name);
        for (size_t i = 0; i < sides->count; i++) {
            write_figure(to, sides->items[i].result, name);
            if (i > 0 && sides->items[i - 1].earlier) {
                bool alike = model_timed_alike(page->model) || !string_ends_with(name, "_ns");
                write_change_cell(to, name,
                                  alike ? typical_figure(sides->items[i - 1].result, name) : NAN,
                                  typical_figure(sides->items[i].result, name));
            }
        }
        html(to, "</tr>\n");
    }
    html_table_end(to);
    html(to, "</details>\n");
    ARRAY_FREE(&names);
}

void write_result_table(report_page *page, const report_subject *subject) {
    text *to = &page->body;
    bool has_more = false;
    string_array names = {0};
    for (size_t i = 0; i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        has_more |=
            result->range || !key_values_equal(&result->params, &subject->results.items[0]->params);
        list_metrics(page, result, false, &names);
    }
    if (has_more) {
        ARRAY_SORT(&names, by_display_order);
        write_fold(to, !subject->is_suite, "Every result and range", subject->results.count);
        html(to, "<p class=\"aside\">Figures are of the median instance. A metric that is zero "
                 "throughout is left out.</p>");
        html_table(to, "pinned", "Result|>Instances");
        for (size_t i = 0; i < names.count; i++) {
            html_heading(to, metric_label(names.items[i]), true);
        }
        html_rows(to);
        for (size_t row = 0; row < subject->results.count && row < MOST_TABLE_ROWS; row++) {
            const run_result *result = subject->results.items[row];
            const char *title = model_title(page->model, result);
            size_t prefix = strlen(result->subject);
            html(to, "<tr><th>");
            html_name(to, title[prefix] == '/' ? title + prefix + 1 : title);
            html(to, "</th>");
            html_metric(to, "kernels", (double)result->instances);
            for (size_t i = 0; i < names.count; i++) {
                write_figure(to, result, names.items[i]);
            }
            html(to, "</tr>\n");
        }
        html_table_end(to);
        write_left_out(to, subject->results.count, MOST_TABLE_ROWS, "show --json");
        html(to, "</details>\n");
    }
    ARRAY_FREE(&names);
}
