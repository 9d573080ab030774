#include "reports/model/wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/timestamp.h"
#include "reports/plot/shorten.h"
#include "result/metric.h"

const char *metric_label(const char *metric) {
    const metric_info *known = metric_find(metric);
    return known ? known->label : metric;
}

short_text count_phrase(const char *metric, double count) {
    const char *label = metric_label(metric);
    int length = (int)strlen(label);
    const char *ending = "";
    if (count == 1 && string_ends_with(label, "ies")) {
        length -= 3;
        ending = "y";
    } else if (count == 1 && string_ends_with(label, "s")) {
        length -= 1;
    }
    short_text phrase;
    snprintf(phrase.string, sizeof phrase.string, "%.24s %.*s%s", units_count(count).string,
             length < 20 ? length : 20, label, ending);
    return phrase;
}

short_text plural(size_t count, const char *noun) {
    short_text phrase;
    snprintf(phrase.string, sizeof phrase.string, "%.24s %.20s%s",
             units_count((double)count).string, noun, count == 1 ? "" : "s");
    return phrase;
}

short_text date_of(int64_t unix_ms) {
    short_text date = timestamp_brief(unix_ms);
    date.string[strcspn(date.string, " ")] = '\0';
    return date;
}

static short_text bounded(const char *string) {
    short_text name;
    text shortened = {0};
    size_t characters = 24;
    do {
        text_clear(&shortened);
        shorten_middle(&shortened, string, characters--);
    } while (shortened.length >= sizeof name.string);
    memcpy(name.string, text_string(&shortened), shortened.length + 1);
    text_free(&shortened);
    return name;
}

short_text commit_short(const char *commit) {
    size_t digits = strspn(commit, "0123456789abcdef");
    if (digits < 12 || commit[digits] != '\0') {
        return bounded(commit);
    }
    short_text name;
    snprintf(name.string, sizeof name.string, "%.7s", commit);
    return name;
}

short_text night_name(const run_record *night) {
    if (night->commit || night->label) {
        return night->commit ? commit_short(night->commit) : bounded(night->label);
    }
    short_text name;
    snprintf(name.string, sizeof name.string, "run %" PRId64, night->id);
    return name;
}

short_text change_phrase(const char *metric, double before, double after) {
    const metric_info *known = metric_find(metric);
    bool relative = before > 0 && after >= 0 && !(known && known->unit == UNIT_COUNT);
    short_text phrase;
    if (relative && after > 0 && after * 3 <= before) {
        short_text factor = units_factor(before / after);
        snprintf(phrase.string, sizeof phrase.string, "÷%.*s", (int)strcspn(factor.string, "×"),
                 factor.string);
        return phrase;
    }
    if (relative) {
        return after >= 3 * before ? units_factor(after / before)
                                   : units_change(after / before - 1);
    }
    snprintf(phrase.string, sizeof phrase.string, "%s%.40s", after < before ? "-" : "+",
             metric_format(metric, fabs(after - before)).string);
    return phrase;
}
