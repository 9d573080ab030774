/* Where a subject's kernel time goes: by kind, and by kernel. */
#include <math.h>

#include "reports/page/sections.h"
#include "result/order.h"

static void write_kinds(report_page *page, const side_array *sides) {
    text *to = &page->body;
    kind_times *times = pool_alloc(&page->strings, sides->count, sizeof *times);
    if (!times) {
        to->exhausted = true;
        return;
    }
    bool present[KERNEL_KINDS] = {0};
    html_table(to, "whole", "Kind");
    for (size_t i = 0; i < sides->count; i++) {
        html_heading(to, sides->items[i].label, true);
        times[i] = result_kind_times(sides->items[i].result);
        for (int kind = 0; kind < KERNEL_KINDS; kind++) {
            present[kind] |= times[i].time_ns[kind] > 0;
        }
    }
    html_rows(to);
    for (int kind = 0; kind < KERNEL_KINDS; kind++) {
        if (!present[kind]) {
            continue;
        }
        html(to, "<tr><th>%s</th>", kernel_kind_label((kernel_kind)kind));
        for (size_t i = 0; i < sides->count; i++) {
            if (times[i].total_ns > 0) {
                write_time_and_share(to, times[i].time_ns[kind], times[i].total_ns);
            } else {
                html_number(to, NAN, "");
            }
        }
        html(to, "</tr>\n");
    }
    html_table_end(to);
}

/* Without times, by launches. */
static int longest_first(const void *left, const void *right) {
    const result_kernel *a = *(const result_kernel *const *)left;
    const result_kernel *b = *(const result_kernel *const *)right;
    int order = number_order((double)b->time_ns, (double)a->time_ns);
    order = order ? order : number_order((double)b->count, (double)a->count);
    return order ? order : (a > b) - (a < b);
}

static void write_kernel_rows(report_page *page, const report_side *side, bool with_label,
                              bool timed) {
    const run_result *result = side->result;
    text *to = &page->body;
    size_t count = result->kernels.count;
    const result_kernel **kernels = pool_alloc(&page->strings, count + 1, sizeof *kernels);
    to->exhausted |= !kernels;
    count = kernels ? count : 0;
    for (size_t i = 0; i < count; i++) {
        kernels[i] = &result->kernels.items[i];
    }
    if (count > 1) {
        qsort(kernels, count, sizeof *kernels, longest_first);
    }
    double instances = fmax(1, (double)result->instances);
    double total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        total_ns += (double)kernels[i]->time_ns / instances;
    }
    for (size_t i = 0; i < count; i++) {
        const result_kernel *kernel = kernels[i];
        html(to, "<tr><th>");
        html_kernel(to, kernel->name);
        html(to, "</th>");
        if (with_label) {
            html(to, "<td class=\"tight\">%s</td>", side->label);
        }
        html(to, "<td class=\"tight\">%s</td>", kernel_kind_label(kernel_kind_of(kernel->name)));
        html_metric(to, "kernels", (double)kernel->count / instances);
        if (timed) {
            write_time_and_share(to, (double)kernel->time_ns / instances, total_ns);
            html_metric(to, "kernel_time_ns",
                        kernel->count > 0 ? (double)kernel->time_ns / (double)kernel->count : NAN);
        }
        html(to, "</tr>\n");
    }
}

void write_kernel_tables(report_page *page, const report_subject *subject) {
    const side_array *sides = &subject->sides;
    text *to = &page->body;
    size_t rows = 0;
    bool timed = false;
    for (size_t i = 0; i < sides->count; i++) {
        rows += sides->items[i].result->kernels.count;
        timed |= result_find_metric(sides->items[i].result, "kernel_time_ns") != NULL;
    }
    if (rows == 0) {
        return;
    }
    write_fold(to, !subject->is_suite, "Kernels", rows);
    html(to,
         "<p class=\"aside\">Figures are of the mean instance%s. A kernel's kind is told from its "
         "name.</p>",
         timed ? ", under the tracer" : "");
    html_table(to, "stacked named",
               sides->count > 1 ? "Kernel|Of|Kind|>Launches" : "Kernel|Kind|>Launches");
    if (timed) {
        html_heading(to, "Time", true);
        html_heading(to, "Per launch", true);
    }
    html_rows(to);
    for (size_t i = 0; i < sides->count; i++) {
        write_kernel_rows(page, &sides->items[i], sides->count > 1, timed);
    }
    html_table_end(to);
    if (timed) {
        write_kinds(page, sides);
    }
    html(to, "</details>\n");
}
