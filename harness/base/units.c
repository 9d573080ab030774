#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

short_text units_real(double value) {
    short_text out;
    snprintf(out.string, sizeof out.string,
             fabs(value) >= 1e4 && fabs(value) < 1e9 ? "%.0f" : "%.4g", value);
    return out;
}

short_text units_count(double count) {
    if (!(fabs(count) < 1e18)) {
        return units_real(count);
    }
    char digits[32];
    /* The median of an even number of counts may end in a half. */
    snprintf(digits, sizeof digits, count == floor(count) ? "%.0f" : "%.1f", fabs(count));
    size_t whole = strcspn(digits, ".");
    short_text out = {{0}};
    size_t length = 0;
    if (count < 0) {
        out.string[length++] = '-';
    }
    for (size_t i = 0; digits[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0) {
            out.string[length++] = ',';
        }
        out.string[length++] = digits[i];
    }
    return out;
}

/* Three significant digits, or all the whole ones. */
static short_text with_suffix(double value, const char *suffix) {
    short_text out;
    if (!(fabs(value) < 99.95)) {
        snprintf(out.string, sizeof out.string, "%.32s%s", units_count(round(value)).string,
                 suffix);
    } else {
        snprintf(out.string, sizeof out.string, fabs(value) < 9.995 ? "%.2f%s" : "%.1f%s", value,
                 suffix);
    }
    return out;
}

static short_text scaled(double value, double step, const char *const *suffixes) {
    if (fabs(value) < 999.5) {
        short_text out;
        snprintf(out.string, sizeof out.string, "%.0f%s", value, suffixes[0]);
        return out;
    }
    while (fabs(value) >= 999.5 && suffixes[1]) {
        value /= step;
        suffixes++;
    }
    return with_suffix(value, suffixes[0]);
}

short_text units_duration(double ns) {
    return scaled(ns, 1000, (const char *const[]){" ns", " µs", " ms", " s", NULL});
}

short_text units_bytes(double bytes) {
    return scaled(bytes, 1024, (const char *const[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

short_text units_factor(double factor) {
    short_text out;
    if (factor > 0 && factor < 0.1) {
        snprintf(out.string, sizeof out.string, "%.2g×", factor);
        return out;
    }
    return with_suffix(factor, "×");
}

short_text units_change(double fraction) {
    short_text out;
    snprintf(out.string, sizeof out.string, fabs(fraction) < 10 ? "%+.1f%%" : "%+.6g%%",
             fabs(fraction) < 10 ? fraction * 100 : round(fraction * 100));
    return out;
}
