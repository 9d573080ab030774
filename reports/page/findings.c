/* Known causes of slowness in a subject, costliest first. */
#include <math.h>

#include "reports/page/sections.h"

/* A finding about no result in particular goes with the first subject. */
static bool is_about(const report_model *model, const run_finding *finding,
                     const report_subject *subject) {
    const run_result *result = model_result_at(model, finding->result);
    return result ? string_equal(result->subject, subject->about->name) &&
                        ranks_show(&model->ranks, result)
                  : subject == model->subjects.items;
}

/* One that could not look comes last, and one with no estimate just before. */
static double weight(const run_finding *finding) {
    return finding->blind ? -2 : isnan(finding->cost_ns) ? -1 : finding->cost_ns;
}

static int by_cost(const void *left, const void *right) {
    const run_finding *a = *(const run_finding *const *)left;
    const run_finding *b = *(const run_finding *const *)right;
    return weight(a) != weight(b) ? (weight(a) < weight(b) ? 1 : -1) : (a > b) - (a < b);
}

const run_finding *costliest_finding(const report_model *model, const report_subject *subject) {
    const run_record *run = model->in.run;
    const run_finding *best = NULL;
    for (size_t i = 0; i < run->findings.count; i++) {
        const run_finding *finding = &run->findings.items[i];
        if (!finding->blind && is_about(model, finding, subject) &&
            (!best || weight(finding) > weight(best))) {
            best = finding;
        }
    }
    return best;
}

static void write_finding(report_page *page, const run_finding *finding) {
    const report_model *model = page->model;
    const run_result *result = model_result_at(model, finding->result);
    text *to = &page->body;
    html(to, "<tr><th><b>%s</b><br><small>%s</small></th>", finding->rule,
         result ? model_title(model, result) : NULL);
    html_metric(to, "latency_ns", finding->cost_ns);
    html(to, "<td class=\"prose\">%s", finding->evidence);
    if (finding->op || finding->source) {
        html(to, "<br><code>%s%s%s</code>", finding->op,
             finding->op && finding->source ? " at " : "", finding->source);
    }
    html(to, "</td><td class=\"prose\">%s", finding->remedy);
    if (finding->suite) {
        html(to, " <small>The suite %s shows it.</small>", finding->suite);
    }
    html(to, "</td></tr>\n");
}

void write_findings(report_page *page, const report_subject *subject) {
    const run_record *run = page->model->in.run;
    text *to = &page->body;
    ARRAY(const run_finding *) findings = {0};
    size_t found = 0;
    for (size_t i = 0; i < run->findings.count; i++) {
        if (is_about(page->model, &run->findings.items[i], subject) &&
            ARRAY_APPEND(&findings, &run->findings.items[i])) {
            found += !run->findings.items[i].blind;
        }
    }
    if (findings.count == 0) {
        return;
    }
    ARRAY_SORT(&findings, by_cost);
    write_fold(to, !subject->is_suite && found > 0, "Findings", found);
    if (found > 0) {
        html_table(to, "stacked findings", "Finding|>Estimated cost in all|Evidence|Remedy");
        html_rows(to);
        for (size_t i = 0; i < found; i++) {
            write_finding(page, findings.items[i]);
        }
        html_table_end(to);
    }
    for (size_t i = found; i < findings.count; i++) {
        html(to, "<p class=\"aside\">Could not look for %s: %s</p>\n", findings.items[i]->rule,
             findings.items[i]->evidence);
    }
    html(to, "</details>\n");
    ARRAY_FREE(&findings);
}
