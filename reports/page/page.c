#include "reports/page/page.h"

#include <stdarg.h>
#include <stdio.h>

const char *page_format(report_page *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, values);
    va_end(values);
    const char *kept = length < 0 ? NULL : pool_copy(&page->strings, formatted);
    if (length >= 0) {
        free(formatted);
    }
    page->body.exhausted |= !kept;
    return kept ? kept : "";
}

const device_note *device_note_of(const run_record *run) {
    static const device_note notes[] = {
        {"cpu", "CPU run", "Its times are not GPU times"},
        {"dry", "Dry run", "What the program asked of this GPU. No kernel ran, so it has no times"},
    };
    for (size_t i = 0; run && i < COUNT_OF(notes); i++) {
        if (string_equal(run->device_kind, notes[i].kind)) {
            return &notes[i];
        }
    }
    return NULL;
}

chart_caption page_caption(report_page *page, const char *subject, const char *topic) {
    const report_input *in = &page->model->in;
    const device_note *note = device_note_of(in->run);
    note = note ? note : device_note_of(in->against);
    return (chart_caption){
        .subject = subject, .topic = topic, .origin = page->origin, .tag = note ? note->tag : NULL};
}

void page_add_plot(report_page *page, const chart_caption *caption, canvas *marks) {
    size_t count = page->plots.count + 1;
    if (marks->height == 0 || page->why_no_plots) {
        canvas_free(marks);
    } else if (ARRAY_RESERVE(&page->plots, count) && ARRAY_RESERVE(&page->plot_offsets, count)) {
        const char *title = page_format(page, "%s%s%s", caption->subject,
                                        *caption->subject ? ": " : "", caption->topic);
        page->plots.items[page->plots.count++] = (plot){.marks = *marks, .title = title};
        page->plot_offsets.items[page->plot_offsets.count++] = page->body.length;
    } else {
        canvas_free(marks);
        page->body.exhausted = true;
    }
    *marks = (canvas){0};
}

void page_free(report_page *page) {
    for (size_t i = 0; i < page->plots.count; i++) {
        canvas_free(&page->plots.items[i].marks);
        text_free(&page->plots.items[i].png);
    }
    ARRAY_FREE(&page->plots);
    ARRAY_FREE(&page->plot_offsets);
    text_free(&page->body);
    pool_free(&page->strings);
}
