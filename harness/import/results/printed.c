/* The "Serving Benchmark Result" block that vLLM and SGLang print, anywhere in a log. Each becomes
 * the object that the tool would have saved. A log may put anything before each line, so a label is
 * known by its end. */
#include <ctype.h>
#include <math.h>

#include "import/results/serving.h"

#define TITLE "Serving Benchmark Result"

enum { LONGEST_LINE = 512, SHORTEST_RULE = 10, WHOLE_RULE = 50 };

static const struct {
    const char *label, *key;
    bool any_text; /* else it must be a number */
} labels[] = {
    {"Backend", "backend", true},
    {"Traffic request rate", "request_rate", true},
    {"Request rate configured (RPS)", "request_rate"},
    {"Maximum request concurrency", "max_concurrency"},
    {"Max request concurrency", "max_concurrency", true},
    {"Max reqeuest concurrency", "max_concurrency", true},
    {"Successful requests", "completed"},
    {"Failed requests", "failed"},
    {"Total input tokens", "input_tokens"},
    {"Request throughput (req/s)", "request_throughput"},
    {"Request goodput (req/s)", "request_goodput"},
    {"Input token throughput (tok/s)", "input_throughput"},
    {"Peak output token throughput (tok/s)", "max_output_tokens_per_s"},
    {"Output token throughput (tok/s)", "output_throughput"},
    {"Total token throughput (tok/s)", "total_token_throughput"},
    {"Total throughput (tok/s)", "total_token_throughput"},
    {"Accept length", "accept_length"},
    {"Acceptance length", "spec_decode_acceptance_length"},
    {"Acceptance rate (%)", "spec_decode_acceptance_rate"},
};

/* Without colours, and with one plain space for each run of blanks between words. */
static void tidy(const char *at, const char *end, char line[LONGEST_LINE]) {
    size_t length = 0;
    bool spaced = false;
    while (at < end && length + 2 < LONGEST_LINE) {
        size_t blank = *at == ' ' || *at == '\t' ? 1 : string_starts_with(at, "\u00a0") ? 2 : 0;
        if (string_starts_with(at, "\x1b[")) {
            at += 2 + strspn(at + 2, "0123456789;");
            at += at < end;
        } else if (blank > 0) {
            spaced = length > 0;
            at += blank;
        } else {
            line[length] = ' ';
            length += spaced;
            line[length++] = *at++;
            spaced = false;
        }
    }
    line[length] = '\0';
}

/* Its capital tells a label from the end of a longer one. */
static bool ends_with_label(const char *words, const char *label) {
    size_t length = strlen(words);
    const char *tail = length >= strlen(label) ? words + length - strlen(label) : NULL;
    return tail && *tail == *label && strcasecmp(tail, label) == 0 &&
           (tail == words || !isalnum((unsigned char)tail[-1]));
}

static bool starts_statistic(const char *at) {
    return string_starts_with(at, "Mean ") || string_starts_with(at, "Median ") ||
           string_starts_with(at, "Max ") || string_starts_with(at, "Std ") ||
           (at[0] == 'P' && isdigit((unsigned char)at[1]));
}

/* Turns the end of "... Mean E2E Latency (ms)" into "mean_e2e_latency_ms". NULL for other text. */
static const char *latency_key(char *words) {
    if (!string_ends_with(words, " (ms)")) {
        return NULL;
    }
    char *unit = words + strlen(words) - strlen(" (ms)");
    char *start = unit;
    while (start > words && (isalnum((unsigned char)start[-1]) || !starts_statistic(start))) {
        start--;
    }
    if (!starts_statistic(start)) {
        return NULL;
    }
    memcpy(unit, "_ms", sizeof "_ms");
    for (char *at = start; at < unit; at++) {
        *at = (char)(isalnum((unsigned char)*at) || *at == '.' ? tolower((unsigned char)*at) : '_');
    }
    return start;
}

static status read_row(char *line, json_t *block, failure *why) {
    char *colon = strrchr(line, ':');
    if (!colon) {
        return STATUS_OK;
    }
    const char *typed = colon + 1 + (colon[1] == ' ');
    *(colon - (colon > line && colon[-1] == ' ')) = '\0';
    size_t row = 0;
    while (row < COUNT_OF(labels) && !ends_with_label(line, labels[row].label)) {
        row++;
    }
    const char *key = row < COUNT_OF(labels) ? labels[row].key : latency_key(line);
    if (!key || strcasecmp(typed, "nan") == 0 || string_equal(typed, "not set")) {
        return STATUS_OK;
    }
    double number;
    bool is_number = string_to_real(typed, &number);
    if (!is_number && !(row < COUNT_OF(labels) && labels[row].any_text) &&
        !string_equal(typed, "inf")) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is '%.40s', which is not a number as the tool prints it", key, typed);
    }
    if (json_object_get(block, key)) {
        return FAIL(why, STATUS_BAD_INPUT, "%s comes twice in one block; two logs may be mixed",
                    key);
    }
    json_object_set_new(block, key, is_number ? json_real(number) : json_string(typed));
    return STATUS_OK;
}

/* A heading has a rule on either side of its words. */
static bool closes_block(const char *line) {
    const char *rule = strstr(line, "===");
    size_t length = rule ? strspn(rule, "=") : 0;
    return rule && length >= (rule[length] ? WHOLE_RULE : SHORTEST_RULE) &&
           !strstr(rule + length, "===");
}

/* Other programs draw rules too. The tool's is of one width, and directly follows the figures, of
 * which latencies come last. */
static bool is_own_rule(const char *line, bool after_figure, json_t *block) {
    bool has_latency = false;
    for (void *at = json_object_iter(block); at; at = json_object_iter_next(block, at)) {
        has_latency |= string_ends_with(json_object_iter_key(at), "_ms");
    }
    return after_figure && has_latency && !strstr(line, " (ms)") &&
           strspn(strstr(line, "==="), "=") == WHOLE_RULE;
}

static bool ends_with_figure(const char *line) {
    const char *value = strstr(line, ": ") ? strrchr(line, ':') + 1 : "";
    double number;
    return *value == ' ' && (string_to_real(value + 1, &number) || strcasecmp(value, " nan") == 0);
}

static status add_block(import_job *job, json_t *block, bool closed, failure *why) {
    json_t *total = json_object_get(block, "total_token_throughput");
    /* Only SGLang prints its back end, and its files have another name for this. */
    if (total && json_object_get(block, "backend")) {
        json_object_set(block, "total_throughput", total);
        json_object_del(block, "total_token_throughput");
    }
    double asked = value_number(block, "completed") + fmax(value_number(block, "failed"), 0);
    if (!isfinite(asked)) {
        return FAIL(why, STATUS_BAD_INPUT, "the block has no line 'Successful requests'");
    }
    json_object_set_new(block, "num_prompts", json_real(asked));
    TRY(serving_add(job, block, why));
    if (!closed) {
        benchmark_mark(job, RESULT_INCOMPLETE,
                       "a block lacks its last line, of = signs, so it may be cut off");
    }
    return STATUS_OK;
}

static status read_lines(import_job *job, const char *at, json_t *block, size_t *number,
                         failure *why) {
    bool open = false;
    bool any = false;
    bool after_row = false;
    bool after_figure = false;
    for (const char *end = at; *at; at = end + (*end != '\0')) {
        char line[LONGEST_LINE];
        end = strchrnul(at, '\n');
        ++*number;
        /* A progress bar that was not ended may precede the title, and a terminal pads lines. */
        const char *last = end;
        while (last > at && isblank((unsigned char)last[-1])) {
            last--;
        }
        tidy(last - at > LONGEST_LINE - 3 ? last - (LONGEST_LINE - 3) : at, last, line);
        bool titled = strstr(line, "= " TITLE) || string_equal(line, TITLE);
        bool figure = *line ? ends_with_figure(line) : after_figure;
        if (open && (titled || closes_block(line))) {
            TRY(add_block(job, block, !titled && is_own_rule(line, after_figure, block), why));
            json_object_clear(block);
            open = false;
        } else if (open && *end) {
            TRY(read_row(line, block, why));
        } else if (!any && after_row && closes_block(line)) {
            return FAIL(why, STATUS_BAD_INPUT, "it ends a block whose start is missing");
        }
        after_row = *line ? strstr(line, " (ms):") != NULL : after_row;
        after_figure = figure;
        open |= titled;
        any |= titled;
    }
    return open ? add_block(job, block, false, why) : STATUS_OK;
}

static status read_printed(import_job *job, failure *why) {
    text content = {0};
    json_t *block = json_object();
    size_t line = 0;
    status outcome = block ? values_read_text(job, &content, why) : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        outcome = read_lines(job, content.bytes, block, &line, why);
    }
    if (outcome != STATUS_OK && line > 0) {
        failure_prefix(why, "line %zu", line);
    }
    json_decref(block);
    text_free(&content);
    return outcome;
}

/* The spaces may be of any kind. */
const importer printed_importer = {"their printed results", read_printed,
                                   .marks = {"Serving", "Benchmark", "Successful"}};
