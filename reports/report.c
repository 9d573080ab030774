#include "reports/report.h"

#include "base/interrupt.h"
#include "reports/page/document.h"
#include "reports/page/output.h"

static const char gnuplot_is_missing[] =
    "gnuplot was not found, so this report has tables and no plots. On Debian or Ubuntu: "
    "apt-get install gnuplot-nox";

static status publish(const report_request *request, const report_page *page,
                      report_written *written, failure *why) {
    size_t files = request->single_file ? 0 : page->plots.count;
    written->plot_count = page->plots.count;
    for (size_t i = 0; i < files; i++) {
        const char *name =
            pool_copy(&written->strings, output_picture_name(&page->plots.items[i]).string);
        if (!name || !ARRAY_APPEND(&written->pictures, name)) {
            return FAIL_MEMORY(why);
        }
    }
    text document = {0};
    status outcome = page_finish(page, request->single_file, &document, why);
    if (outcome == STATUS_OK) {
        outcome = output_write(request->page_path, &document, page->plots.items, files, why);
    }
    text_free(&document);
    return outcome;
}

static status write_with(const report_request *request, report_model *model, report_page *page,
                         report_written *written, failure *why) {
    TRY(output_may_replace(request->page_path, why));
    if (!request->no_plots && !gnuplot_installed()) {
        written->warning = gnuplot_is_missing;
    }
    TRY(model_build(&request->input, model, why));
    TRY(page_write(model, request->no_plots ? "" : written->warning, page, why));
    /* Only from here on is there anything to clean up. */
    interrupt_catch();
    TRY(gnuplot_draw(page->plots.items, page->plots.count, why));
    return publish(request, page, written, why);
}

status report_write(const report_request *request, report_written *written, failure *why) {
    report_model model = {0};
    report_page page = {0};
    status outcome = write_with(request, &model, &page, written, why);
    page_free(&page);
    model_free(&model);
    return outcome;
}

void report_written_free(report_written *written) {
    ARRAY_FREE(&written->pictures);
    pool_free(&written->strings);
}
