/* A pair's counts in its own framework, beside those of the C suite that models it. */
#include <math.h>

#include "reports/model/peers.h"
#include "reports/page/sections.h"

static const metric_id compared[] = {
    METRIC_KERNELS,    METRIC_D2H_COPIES,          METRIC_H2D_COPIES,           METRIC_HOST_SYNCS,
    METRIC_D2D_COPIES, METRIC_SLOW_CONV_FALLBACKS, METRIC_CHANNELS_FIRST_CONVS,
};

/* A dry run counts a library's call as one kernel, and so does a C suite's device_ops. */
static const char *suite_metric(const run_record *run, metric_id metric) {
    bool calls_count_once = metric == METRIC_KERNELS && string_equal(run->device_kind, "dry");
    return metric_table[calls_count_once ? METRIC_DEVICE_OPS : metric].name;
}

static void write_move(text *to, const char *metric, const double *figures) {
    if (isnan(figures[0] + figures[1])) {
        html_number(to, NAN, "");
    } else {
        html(to, "<td class=\"n\" data-v=\"%.12g\">%s → <b>%s</b></td>", figures[1],
             metric_format(metric, figures[0]).string, metric_format(metric, figures[1]).string);
    }
}

static void write_rows(report_page *page, const report_subject *subject, const run_result *result) {
    const run_record *run = page->model->in.run;
    const run_result *pair[] = {lookup_baseline(&page->model->lookup, result), result};
    text *to = &page->body;
    for (size_t i = 0; pair[0] && i < COUNT_OF(compared); i++) {
        const char *metric = metric_table[compared[i]].name;
        double own[2];
        double modelled[2];
        for (size_t side = 0; side < 2; side++) {
            own[side] = typical_figure(pair[side], metric);
            modelled[side] = typical_figure(
                peer_counterpart(&subject->peer, subject->peer_suite, run, pair[side]),
                suite_metric(run, compared[i]));
        }
        if (fabs(own[0] - own[1]) > 0 || fabs(modelled[0] - modelled[1]) > 0) {
            html(to, "<tr><th>");
            html_name(to, model_title(page->model, result));
            html(to, "</th><td>%s</td>", metric_label(metric));
            write_move(to, metric, own);
            write_move(to, metric, modelled);
            html(to, "<td>%s</td></tr>\n",
                 isnan(own[0] + own[1] + modelled[0] + modelled[1]) ? ""
                 : own[0] == modelled[0] && own[1] == modelled[1]   ? "equal"
                                                                    : "differ");
        }
    }
}

void write_peer_table(report_page *page, const report_subject *subject) {
    text *to = &page->body;
    if (!subject->peer_suite) {
        return;
    }
    if (!subject->peer.id) {
        html(to,
             "<p class=\"aside\">The store has no run of the C suite %s to set beside it.</p>\n",
             subject->peer_suite);
        return;
    }
    html(to, "<h3>Beside the C suite <small>%s, %s, on %s</small></h3>\n", subject->peer_suite,
         describe_run(page, &subject->peer), describe_device(page, &subject->peer));
    html_table(to, "stacked named peers", "Baseline → variant|Count|>Framework|>C suite|They are");
    html_rows(to);
    for (size_t i = 0; i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        bool in_both = !result->range || peer_counterpart(&subject->peer, subject->peer_suite,
                                                          page->model->in.run, result);
        if (in_both && !string_equal(result->variant, "baseline")) {
            write_rows(page, subject, result);
        }
    }
    html_table_end(to);
    html(to, "<p class=\"aside\">Where they differ, the suite's README says why.</p>\n");
}
