#include "cli/run_json.h"
#include "cli/terminal.h"
#include "cli/trends.h"

static json_t *suspect_json(const night_finding *finding) {
    return json_pack("{so so ss so so so so}", "name", json_from_string(finding->result->name),
                     "params", cli_params_json(&finding->result->params), "metric", finding->metric,
                     "value", json_from_number(finding->value), "usual",
                     json_from_number(finding->limit.usual), "screen",
                     json_from_number(finding->limit.screen), "last_good",
                     json_from_string(finding->last_good ? finding->last_good->commit : NULL));
}

static void print_suspect(const char *commit, const run_record *run, const run_result *result) {
    text line = {0};
    text_format(&line, "%s %s", commit ? commit : "-", result->name);
    if (result->variant && run->size) {
        text_format(&line, " --device=%s --size=%s", run->device_kind, run->size);
    }
    for (size_t i = 0; result->variant && i < result->params.count; i++) {
        text_format(&line, " --set=%s=%s", result->params.items[i].key,
                    result->params.items[i].value);
    }
    terminal_line(TONE_PLAIN, "%s", text_string(&line));
    text_free(&line);
}

status cli_print_suspects(const run_record *run, const night_verdict *verdict, bool as_json,
                          failure *why) {
    const run_record *good = night_last_good(verdict);
    const char *commit = good ? good->commit : NULL;
    json_t *suspects = as_json ? json_array() : NULL;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const night_finding *finding = &verdict->findings.items[i];
        if (night_wants_pairs(finding) && as_json) {
            json_array_append_new(suspects, suspect_json(finding));
        } else if (night_wants_pairs(finding)) {
            print_suspect(commit, run, finding->result);
        }
    }
    return as_json ? terminal_json(json_pack("{so so}", "last_good", json_from_string(commit),
                                             "suspects", suspects),
                                   why)
                   : STATUS_OK;
}
