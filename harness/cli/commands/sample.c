#include "base/units.h"
#include "cli/suites.h"
#include "cli/terminal.h"
#include "measure/session.h"

static status take_sample(const cli_args *args, suite_request *request, suite_selection *chosen,
                          failure *why) {
    TRY(cli_read_suite_request(args, request, why));
    const char *typed = args->operands.items[0];
    const char *slash = strrchr(typed, '/');
    if (!slash) {
        return FAIL(why, STATUS_BAD_INPUT, "name one variant, as SUITE/VARIANT");
    }
    const char *suite = pool_copy_bytes(&chosen->strings, typed, (size_t)(slash - typed));
    if (!suite || !ARRAY_APPEND(&request->variants, slash + 1)) {
        return FAIL_MEMORY(why);
    }
    request->names = (string_array){&suite, 1, 1};
    request->full_on_gpu = true;
    double total_ns = 0;
    TRY(selection_begin(request, chosen, why));
    TRY(session_sample(chosen, &total_ns, why));
    const char *kind = runner_device_kind(&chosen->runner);
    if (cli_flag(args, "json")) {
        return terminal_json(json_pack("{s:o, s:{s:s, s:o}}", "latency_ns",
                                       json_from_number(total_ns), "device", "kind", kind, "name",
                                       json_from_string(chosen->runner.device.name)),
                             why);
    }
    terminal_line(TONE_PLAIN, "%s on %s", units_duration(total_ns).string, kind);
    return STATUS_OK;
}

static status sample(cli_args *args, failure *why) {
    suite_request request = {0};
    suite_selection chosen = {0};
    status outcome = take_sample(args, &request, &chosen, why);
    selection_free(&chosen);
    cli_free_suite_request(&request);
    return outcome;
}

const cli_command sample_command = {
    .name = "sample",
    .section = CLI_MEASURE,
    .operands = "SUITE/VARIANT",
    .summary = "time one variant once, unchecked, as ab --suite does",
    .details = "It prints the median of 7 warmed-up iterations, summed over the cases if the\n"
               "parameters make several. It checks no output and stores nothing.",
    .options = {cli_suite_options},
    .fewest_operands = 1,
    .most_operands = 1,
    .run = sample,
};
