/* One row for each metric of each result. */
#include <math.h>

#include "base/timestamp.h"
#include "export/export.h"

static const char header[] = "run,created,label,commit,branch,group,device_kind,device_name,size,"
                             "complete,traced,name,params,rank,state,instances,metric,value,min,"
                             "median,max\r\n";

/* A spreadsheet runs a cell that starts like a formula, so that gets an apostrophe before it. One
 * set to split at semicolons would start a cell there, so they are quoted too. */
static void append_text(text *out, const char *string) {
    text clean = {0};
    text_append_printable(&clean, string ? string : "");
    const char *cell = text_string(&clean);
    char first = cell[strspn(cell, " ")];
    bool quoted = strpbrk(cell, ",;\"");
    text_append(out, quoted ? ",\"" : ",");
    text_append(out, first && strchr("=+-@", first) ? "'" : "");
    for (; *cell; cell++) {
        text_append_bytes(out, cell, 1);
        text_append(out, *cell == '"' ? "\"" : "");
    }
    text_append(out, quoted ? "\"" : "");
    out->exhausted |= clean.exhausted;
    text_free(&clean);
}

static void append_number(text *out, bool known, double value) {
    text_append(out, ",");
    if (known && isfinite(value)) {
        text_format(out, "%.15g", value);
    }
}

static void append_result(text *out, const run_record *run, const run_result *result) {
    text_format(out, "%lld,%s", (long long)run->id, timestamp_iso(run->created_ms).string);
    const char *words[] = {run->label,       run->commit,      run->branch, run->group,
                           run->device_kind, run->device_name, run->size};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        append_text(out, words[i]);
    }
    text_format(out, ",%d,%d", run->complete, run->traced);
    append_text(out, result->name);
    text params = {0};
    for (size_t i = 0; i < result->params.count; i++) {
        text_format(&params, "%s%s=%s", i ? " " : "", result->params.items[i].key,
                    result->params.items[i].value);
    }
    append_text(out, text_string(&params));
    out->exhausted |= params.exhausted;
    text_free(&params);
    append_number(out, result->rank != NO_RANK, result->rank);
    text_format(out, ",%s,%lld", result_state_name(result->state), (long long)result->instances);
}

status export_csv(const run_record *run, text *out, failure *why) {
    text_append(out, out->length == 0 ? header : "");
    text start = {0};
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        text_clear(&start);
        append_result(&start, run, result);
        if (result->metrics.count == 0) {
            text_format(out, "%s,,,,,\r\n", text_string(&start));
        }
        for (size_t m = 0; m < result->metrics.count; m++) {
            const result_metric *metric = &result->metrics.items[m];
            text_append(out, text_string(&start));
            append_text(out, metric->name);
            append_number(out, true, metric->value);
            append_number(out, metric->per_instance, metric->min);
            append_number(out, metric->per_instance, metric->median);
            append_number(out, metric->per_instance, metric->max);
            text_append(out, "\r\n");
        }
    }
    bool exhausted = start.exhausted;
    text_free(&start);
    return exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
