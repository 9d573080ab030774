#include "reports/page/document.h"

#include "base/embed.h"
#include "base/version.h"
#include "reports/page/output.h"
#include "reports/page/sections.h"

EMBED_TEXT(report_style, "reports/page/style.css");
EMBED_TEXT(report_script, "reports/page/tables.js");

enum { MOST_SUBJECT_LINKS = 8 };

static const char *brief_name(report_page *page, const run_record *run) {
    run_record night = {.id = run->id, .label = run->label, .commit = run->commit};
    return page_format(page, "%s%s", night_name(&night).string,
                       run->commit && run->dirty ? " (dirty)" : "");
}

static const char *describe_origin(report_page *page) {
    const run_record *run = page->model->in.run;
    const run_record *against = page->model->in.against;
    const char *device = describe_device(page, run);
    if (!against) {
        return page_format(page, "%s · %s", device, brief_name(page, run));
    }
    const char *other_device = describe_device(page, against);
    const char *a = brief_name(page, against);
    const char *b = brief_name(page, run);
    if (string_equal(a, b)) {
        a = describe_run(page, against);
        b = describe_run(page, run);
    }
    return string_equal(device, other_device)
               ? page_format(page, "%s · A: %s · B: %s", device, a, b)
               : page_format(page, "A: %s, %s · B: %s, %s", a, other_device, b, device);
}

static void write_navigation(report_page *page) {
    const report_model *model = page->model;
    text *to = &page->body;
    html(to, "<nav aria-label=\"Sections\"><div><a class=\"brand\" href=\"#top\">kgate</a>");
    if (model->in.against) {
        html(to, "<a href=\"#changes\">Changes</a>");
    }
    for (size_t i = 0; i < model->subjects.count && i < MOST_SUBJECT_LINKS; i++) {
        const report_subject *subject = &model->subjects.items[i];
        html(to, "<a href=\"#%s\">%s%s</a>", subject->anchor,
             subject->state == CHECK_FAIL ? "✕ " : "", subject->about->name);
    }
    html(to, "<a class=\"rest\" href=\"#history\">History</a><a href=\"#checks\">Checks</a>"
             "<a href=\"#about\">Run</a></div></nav>\n");
}

status page_write(const report_model *model, const char *why_no_plots, report_page *page,
                  failure *why) {
    *page = (report_page){.model = model, .why_no_plots = why_no_plots};
    page->origin = describe_origin(page);
    write_navigation(page);
    html(&page->body, "<main id=\"top\">\n");
    write_verdict(page);
    write_summary(page);
    write_changes(page);
    write_recent_steps(page);
    write_subjects(page);
    write_history(page);
    write_checks(page);
    write_about(page);
    html(&page->body, "</main>\n");
    return page->body.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

static void append_base64(text *to, const text *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes->length; at += 3) {
        size_t count = bytes->length - at < 3 ? bytes->length - at : 3;
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++) {
            group |= (uint32_t)(unsigned char)bytes->bytes[at + i] << (16 - 8 * i);
        }
        char encoded[] = "====";
        for (size_t i = 0; i <= count; i++) {
            encoded[i] = digits[group >> (18 - 6 * i) & 63];
        }
        text_append(to, encoded);
    }
}

static void append_figure(text *to, const plot *picture, bool embedded) {
    html(to, picture->marks.width == FRAME_WIDE ? "<figure class=\"wide\">" : "<figure>");
    if (embedded) {
        html(to, OUTPUT_PICTURE_PREFIX "data:image/png;base64,");
        append_base64(to, &picture->png);
    } else {
        picture_name name = output_picture_name(picture);
        html(to, "<a href=\"%s\">" OUTPUT_PICTURE_PREFIX "%s", name.string, name.string);
    }
    html(to, "\" width=\"%d\" height=\"%d\" alt=\"%s\">", picture->marks.width,
         picture->marks.height, picture->title);
    html(to, embedded ? "</figure>\n" : "</a></figure>\n");
}

static void append_head(const report_page *page, text *to) {
    html(to,
         "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" OUTPUT_SIGNATURE
         " " KGATE_VERSION "\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta name=\"color-scheme\" content=\"light dark\">\n"
         "<link rel=\"icon\" href=\"data:,\">\n<title>%s · %s · kgate</title>\n<style>\n",
         verdict_headline(page->model), page->origin);
    text_append(to, report_style);
    html(to, "</style>\n</head>\n<body>\n");
}

status page_finish(const report_page *page, bool embed_pictures, text *document, failure *why) {
    append_head(page, document);
    size_t written = 0;
    for (size_t i = 0; i < page->plots.count; i++) {
        size_t offset = page->plot_offsets.items[i];
        text_append_bytes(document, page->body.bytes + written, offset - written);
        append_figure(document, &page->plots.items[i], embed_pictures);
        written = offset;
    }
    text_append(document, page->body.bytes + written);
    html(document, "<script>\n");
    text_append(document, report_script);
    html(document, "</script>\n</body>\n</html>\n");
    return document->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
