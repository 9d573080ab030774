#include "cli/suites.h"

#include "cli/terminal.h"

#define PYTHON_OPTION                                                                              \
    { "python", "PROGRAM", "what runs a FILE.py (default: $KGATE_PYTHON, or else python3)", false }

const cli_option cli_suite_options[] = {
    {"device", "D", "auto (the default), cpu, cuda[:N] or, for Python, dry[:GPU] ($KGATE_DEVICE)",
     false},
    {"size", "smoke|medium|full", "the suites' default parameters", false},
    {"set", "[SUITE.]KEY=VALUE", "a parameter; a list such as 1,5,20 gives a case for each", true},
    {"strict", NULL, "on the CPU, also check memory use and ordering ($KGATE_STRICT=1)", false},
    {"timeout", "TIME", "give up on a step that takes longer (default 5m)", false},
    PYTHON_OPTION,
    {0},
};

const cli_option cli_variant_options[] = {
    {"variant", "NAME[,NAME...]", "only these variants", true},
    {0},
};

const cli_option cli_python_options[] = {PYTHON_OPTION, {0}};

static const char *value_or_variable(const cli_args *args, const char *name, const char *variable) {
    const char *inherited = getenv(variable);
    return cli_flag(args, name) || string_equal(inherited, "") ? cli_value(args, name) : inherited;
}

static void show_activity(const char *activity) {
    terminal_progress("%s", activity);
}

status cli_read_suite_request(const cli_args *args, suite_request *request, failure *why) {
    *request = (suite_request){
        .names = args->operands,
        .device = value_or_variable(args, "device", "KGATE_DEVICE"),
        .python = value_or_variable(args, "python", "KGATE_PYTHON"),
        .size = cli_value(args, "size"),
        .strict = cli_flag(args, "strict") || string_equal(getenv("KGATE_STRICT"), "1"),
        .watch = {DEFAULT_TIMEOUT_S, show_activity},
    };
    TRY(cli_seconds(args, "timeout", &request->watch.timeout_s, why));
    TRY(cli_values(args, "variant", &request->variants, why));
    return cli_values(args, "set", &request->settings, why);
}

void cli_free_suite_request(suite_request *request) {
    ARRAY_FREE(&request->variants);
    ARRAY_FREE(&request->settings);
}
