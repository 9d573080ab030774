#include <inttypes.h>
#include <math.h>

#include "history/night.h"

static void append_change(text *line, const char *metric, double from, double to) {
    if (from > 0) {
        text_append(line, units_change(to / from - 1).string);
    } else {
        text_format(line, "%c%s", to < from ? '-' : '+',
                    metric_format(metric, fabs(to - from)).string);
    }
}

static void append_second_run(const night_finding *finding, const char *verdict, text *line) {
    text_format(line, "; %s by run %" PRId64 " (", verdict, finding->second_run);
    if (finding->pairs.pairs > 0) {
        text_format(line, "%s in %zu pairs with the older commit)",
                    units_change(finding->pairs.ratio - 1).string, finding->pairs.pairs);
    } else {
        text_format(line, "%s)", metric_format(finding->metric, finding->second_value).string);
    }
}

static void append_proof(const night_finding *finding, text *line) {
    if (finding->streak.nights == 0) {
        append_second_run(finding, "confirmed", line);
        return;
    }
    text_format(line, "; confirmed by %zu of the last %zu nights beyond %s, from a usual %s",
                finding->streak.beyond, finding->streak.nights,
                metric_format(finding->metric, finding->streak.threshold).string,
                metric_format(finding->metric, finding->streak.usual).string);
}

static void append_evidence(const night_finding *finding, text *line) {
    const char *metric = finding->metric;
    switch (finding->state) {
    case NIGHT_CREEPING:
        text_append(line, "; slow creep of ");
        append_change(line, metric, finding->creep.from, finding->creep.to);
        text_format(line, " over %zu nights, from %s to %s", finding->creep.nights,
                    metric_format(metric, finding->creep.from).string,
                    metric_format(metric, finding->creep.to).string);
        break;
    case NIGHT_OTHER_MIX:
        text_append(line, "; that is another mix of instances, and none does more than before");
        break;
    case NIGHT_SUSPECT:
        text_append(line,
                    "; suspect: it fails if the next night or a run given to --confirm agrees");
        break;
    case NIGHT_NOT_CONFIRMED:
        append_second_run(finding, "suspect, but not confirmed", line);
        text_append(line, finding->streak.nights > 0
                              ? "; it has stayed high, so look at the machine and its libraries"
                              : "");
        break;
    case NIGHT_UNCONFIRMABLE:
        text_format(line, "; suspect, and run %" PRId64 " has no such figure to confirm it",
                    finding->second_run);
        break;
    case NIGHT_WORSE:
        append_proof(finding, line);
        break;
    default:
        break;
    }
}

void night_append_finding(const night_finding *finding, text *line) {
    const nightly_limit *limit = &finding->limit;
    const char *metric = finding->metric;
    text_format(line, "%s is %s%s, ", metric, metric_format(metric, finding->value).string,
                figure_basis_phrase(finding->basis));
    append_change(line, metric, limit->usual, finding->value);
    text_format(line, " on the usual %s of %zu nights, with a threshold of ",
                metric_format(metric, limit->usual).string, limit->nights);
    append_change(line, metric, limit->usual, night_bound(finding));
    append_evidence(finding, line);
}
