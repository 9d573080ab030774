#include "reports/page/html.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/demangle.h"
#include "reports/plot/shorten.h"
#include "result/metric.h"

/* A little over what a kernel's short name has, which would otherwise be cut twice. */
enum { LONGEST_NAME = 104 };

static void append_escaped(text *to, const char *string) {
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    text clean = {0};
    text_append_printable(&clean, string);
    for (const char *at = text_string(&clean); *at;) {
        size_t plain = strcspn(at, special);
        text_append_bytes(to, at, plain);
        at += plain;
        if (*at) {
            text_append(to, entities[strchr(special, *at++) - special]);
        }
    }
    to->exhausted |= clean.exhausted;
    text_free(&clean);
}

void html(text *to, const char *markup, ...) {
    va_list values;
    va_start(values, markup);
    for (const char *percent; (percent = strchr(markup, '%'));) {
        text_append_bytes(to, markup, (size_t)(percent - markup));
        size_t length = strspn(percent + 1, ".0123456789z") + 2;
        char conversion[16];
        snprintf(conversion, sizeof conversion, "%.*s", (int)length, percent);
        markup = percent + length;
        if (string_equal(conversion, "%s")) {
            const char *string = va_arg(values, const char *);
            append_escaped(to, string ? string : "");
        } else if (string_equal(conversion, "%%")) {
            text_append(to, "%");
        } else if (string_equal(conversion, "%d")) {
            text_format(to, "%d", va_arg(values, int));
        } else if (string_equal(conversion, "%zu")) {
            text_format(to, "%zu", va_arg(values, size_t));
        } else {
            assert(strchr("fg", markup[-1]));
            text_format(to, conversion, va_arg(values, double));
        }
    }
    text_append(to, markup);
    va_end(values);
}

static void append_name(text *to, const char *brief, const char *whole) {
    text shown = {0};
    text all = {0};
    shorten_middle(&shown, brief, LONGEST_NAME);
    text_append_printable(&all, whole);
    if (string_equal(text_string(&shown), text_string(&all))) {
        html(to, "<span class=\"name\">%s</span>", whole);
    } else {
        html(to, "<details class=\"name\"><summary>%s</summary><code>%s</code></details>",
             text_string(&shown), whole);
    }
    to->exhausted |= shown.exhausted || all.exhausted;
    text_free(&shown);
    text_free(&all);
}

void html_name(text *to, const char *name) {
    append_name(to, name, name);
}

void html_kernel(text *to, const char *name) {
    text brief = {0};
    text whole = {0};
    demangle_append_short(&brief, name);
    demangle_append(&whole, name);
    append_name(to, text_string(brief.length > 0 ? &brief : &whole), text_string(&whole));
    to->exhausted |= brief.exhausted || whole.exhausted;
    text_free(&brief);
    text_free(&whole);
}

void html_heading(text *to, const char *heading, bool over_numbers) {
    html(to, over_numbers ? "<th class=\"n\">%s</th>" : "<th>%s</th>", heading);
}

void html_table(text *to, const char *classes, const char *headings) {
    html(to, "<div class=\"table\"><table class=\"%s\"><thead><tr>", classes);
    while (*headings) {
        bool over_numbers = *headings == '>';
        headings += over_numbers;
        size_t length = strcspn(headings, "|");
        char heading[64];
        snprintf(heading, sizeof heading, "%.*s", (int)length, headings);
        html_heading(to, heading, over_numbers);
        headings += length + (headings[length] == '|');
    }
}

void html_rows(text *to) {
    html(to, "</tr></thead><tbody>\n");
}

void html_table_end(text *to) {
    html(to, "</tbody></table></div>\n");
}

void html_number(text *to, double value, const char *shown) {
    if (isnan(value)) {
        html(to, "<td class=\"n faint\" data-v=\"\" title=\"not measured\">–</td>");
    } else {
        html(to, "<td class=\"n\" data-v=\"%.12g\">%s</td>", fmax(-1e300, fmin(value, 1e300)),
             shown);
    }
}

void html_metric(text *to, const char *metric, double value) {
    html_number(to, value, metric_format(metric, value).string);
}
