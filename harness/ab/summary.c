#include "ab/summary.h"

#include "ab/moves.h"
#include "gate/formats.h"

void ab_append_verdict(const pairing *pairs, text *line) {
    double ratio = pairs->comparison.ratio;
    switch (pairs->comparison.verdict) {
    case PAIRED_SLOWER:
        text_format(line, "B is slower than A: %s as long", units_factor(ratio).string);
        break;
    case PAIRED_FASTER:
        text_format(line, "B is faster than A: %s as fast", units_factor(1 / ratio).string);
        break;
    case PAIRED_SAME:
        text_append(line, "B is the same as A, within 1%");
        break;
    case PAIRED_INCONCLUSIVE:
        text_append(line, "inconclusive: these pairs show neither a change nor its absence");
        if (pairs->least_factor > 0) {
            text_format(line, "; with one process a side, a change must clearly exceed %.0f%%",
                        100 * (pairs->least_factor - 1));
        }
        break;
    }
}

static void append_factor(text *line, const char *before, double ratio) {
    int decimals = ratio < 0.001 ? 6 : ratio < 0.1 ? 4 : ratio < 10 ? 3 : 1;
    text_format(line, "%s%.*f", before, decimals, ratio);
}

void ab_append_ratio(const pairing *pairs, text *line) {
    const paired_comparison *comparison = &pairs->comparison;
    append_factor(line, "B/A ", comparison->ratio);
    if (pairing_can_judge(pairs)) {
        append_factor(line, ", between ", comparison->low);
        append_factor(line, " and ", comparison->high);
    }
    text_format(line, " (%zu pair%s%s)", comparison->pairs, comparison->pairs == 1 ? "" : "s",
                pairs->state == PAIRING_LARGE_EFFECT  ? ", called early"
                : pairs->state == PAIRING_OUT_OF_TIME ? ", out of time"
                                                      : "");
}

static void append_paragraph(text *page, const char *words) {
    text_append(page, "\n");
    markdown_append_text(page, words);
    text_append(page, "\n");
}

void ab_append_markdown(const ab_request *request, const ab_outcome *outcome, const char *stop,
                        text *page) {
    text_append(page, "### kgate ab: ");
    if (stop) {
        text_append(page, "no verdict\n");
        append_paragraph(page, stop);
        return;
    }
    ab_append_verdict(&outcome->pairs, page);
    text_append(page, "\n\n");
    markdown_append_text(page, outcome->name);
    text_append(page, request->range ? "/" : "");
    markdown_append_text(page, request->range ? request->range : "");
    text_append(page, ": ");
    ab_append_ratio(&outcome->pairs, page);
    text_append(page, "\n\n| Side | What ran | Commit | Median time |\n|---|---|---|--:|\n");
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        const run_record *run = &outcome->runs[side];
        text_format(page, "| %s | ", ab_side_name(side));
        markdown_append_text(page, request->operands[side]);
        text_append(page, " | ");
        markdown_append_text(page, run->commit ? run->commit : "");
        text_format(page, "%s | %s |\n", run->dirty ? ", with changes" : "",
                    units_duration(pairing_median_ns(&outcome->pairs, side)).string);
    }
    text_append(page, "\n");
    moves_append_markdown(&outcome->changes, "", page);
    if (outcome->fault.message[0]) {
        append_paragraph(page, outcome->fault.message);
    }
}
