/* Printing and judging observations. */
#include <math.h>
#include <stdio.h>

#include "base/units.h"
#include "probes/probe.h"

void probe_note(const char *format, ...) {
    failure line;
    va_list values;
    va_start(values, format);
    failure_set_list(&line, format, values);
    va_end(values);
    printf("        %s\n", line.message);
}

void probe_skip(probe *p, const char *reason) {
    probe_note("%s", reason);
    p->skipped = true;
}

static KG_PRINTF(5, 0) void report(probe *p, const char *verdict, const char *expected,
                                   const char *observed, const char *format, va_list values) {
    failure what;
    failure_set_list(&what, format, values);
    printf("  %-5s %s: expected %s, observed %s\n", verdict, what.message, expected, observed);
    p->failures += string_equal(verdict, "FAIL");
}

static short_text number(double value) {
    short_text written = {"nothing"};
    if (!isnan(value)) {
        snprintf(written.string, sizeof written.string, "%.10g", value);
    }
    return written;
}

void expect_equal(probe *p, double expected, double observed, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(p, observed == expected ? "ok" : "FAIL", number(expected).string,
           number(observed).string, format, values);
    va_end(values);
}

void expect_between(probe *p, double low, double high, double observed, const char *format, ...) {
    char expected[128];
    snprintf(expected, sizeof expected, "%s %s%s", number(low).string,
             isinf(high) ? "or more" : "to ", isinf(high) ? "" : number(high).string);
    va_list values;
    va_start(values, format);
    report(p, observed >= low && observed <= high ? "ok" : "FAIL", expected,
           number(observed).string, format, values);
    va_end(values);
}

void expect_time(probe *p, double low_ns, double high_ns, double observed_ns, const char *format,
                 ...) {
    char expected[128];
    snprintf(expected, sizeof expected, "%s to %s", units_duration(low_ns).string,
             units_duration(high_ns).string);
    bool holds = observed_ns >= low_ns && observed_ns <= high_ns;
    const char *verdict = p->options.untimed ? "-" : holds ? "ok" : "FAIL";
    va_list values;
    va_start(values, format);
    report(p, verdict, expected, units_duration(observed_ns).string, format, values);
    va_end(values);
}
