#include "cli/suites.h"

#include "base/interrupt.h"
#include "cli/terminal.h"

#define DEFAULT_TIMEOUT_S 300

const cli_option cli_suite_options[] = {
    {"device", "D", "auto (the default: a GPU if there is one), cpu, cuda or cuda:N", false},
    {"size", "smoke|full", "the suites' default parameters", false},
    {"set", "[SUITE.]KEY=VALUE", "a parameter; a list such as 1,5,20 gives a case for each", true},
    {"strict", NULL, "on the CPU, also check memory use and ordering ($KGATE_STRICT=1)", false},
    {"timeout", "TIME", "give up on a step that takes longer (default 5m)", false},
    {0},
};

const cli_option cli_variant_options[] = {
    {"variant", "NAME[,NAME...]", "only these variants", true},
    {0},
};

static status add_suite(suite_array *suites, const kg_suite *suite, failure *why) {
    for (size_t i = 0; i < suites->count; i++) {
        if (suites->items[i] == suite) {
            return STATUS_OK;
        }
        if (string_equal(suites->items[i]->name, suite->name)) {
            return FAIL(why, STATUS_BAD_INPUT, "two of the suites are named %s", suite->name);
        }
    }
    return ARRAY_APPEND(suites, suite) ? STATUS_OK : FAIL_MEMORY(why);
}

status cli_find_suites(const string_array *names, suite_array *suites, failure *why) {
    for (size_t i = 0; names->count == 0 && builtin_suites[i]; i++) {
        TRY(add_suite(suites, builtin_suites[i], why));
    }
    for (size_t i = 0; i < names->count; i++) {
        const kg_suite *suite;
        TRY(suite_find(names->items[i], &suite, why));
        TRY(add_suite(suites, suite, why));
    }
    return STATUS_OK;
}

static status add_variant(cli_suites *chosen, const char *name, failure *why) {
    for (size_t i = 0; i < chosen->suites.count; i++) {
        if (suite_variant_index(chosen->suites.items[i], name) >= 0) {
            return ARRAY_APPEND(&chosen->runner.variants, name) ? STATUS_OK : FAIL_MEMORY(why);
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "no chosen suite has the variant '%s'; see kgate list",
                name);
}

static status read_lists(const cli_args *args, cli_suites *chosen, failure *why) {
    const char *value;
    for (size_t i = 0; (value = cli_value_at(args, "variant", i)) != NULL; i++) {
        char *rest = pool_copy(&chosen->strings, value);
        if (!rest) {
            return FAIL_MEMORY(why);
        }
        while (rest) {
            TRY(add_variant(chosen, strsep(&rest, ","), why));
        }
    }
    for (size_t i = 0; (value = cli_value_at(args, "set", i)) != NULL; i++) {
        if (!ARRAY_APPEND(&chosen->request.settings, value)) {
            return FAIL_MEMORY(why);
        }
    }
    return plan_check_settings(&chosen->suites, &chosen->request.settings, why);
}

static void show_activity(const char *activity) {
    terminal_progress("%s", activity);
}

status cli_suites_begin(const cli_args *args, bool full_on_gpu, cli_suites *chosen, failure *why) {
    suite_runner *runner = &chosen->runner;
    const char *size = cli_value(args, "size");
    if (size && !string_equal(size, "smoke") && !string_equal(size, "full")) {
        return FAIL(why, STATUS_BAD_INPUT, "--size must be smoke or full, not '%s'", size);
    }
    runner->watch = (worker_watch){DEFAULT_TIMEOUT_S, show_activity};
    TRY(cli_seconds(args, "timeout", &runner->watch.timeout_s, why));
    TRY(read_lists(args, chosen, why));

    interrupt_catch();
    const char *device = cli_value(args, "device");
    bool strict = cli_flag(args, "strict") || string_equal(getenv("KGATE_STRICT"), "1");
    /* A driver can take long to start, and that is no step of a suite. */
    worker_watch patient = {DEFAULT_TIMEOUT_S, show_activity};
    TRY(survey_device(device ? device : "auto", strict, &patient, &runner->device, why));
    chosen->request.full =
        size ? string_equal(size, "full") : full_on_gpu && runner->device.choice.cuda;
    runner->size = chosen->request.full ? "full" : "smoke";
    return STATUS_OK;
}

static bool has_wanted_variant(const suite_runner *runner, const kg_suite *suite) {
    bool wanted = runner->variants.count == 0;
    for (size_t i = 0; i < runner->variants.count; i++) {
        wanted |= suite_variant_index(suite, runner->variants.items[i]) >= 0;
    }
    return wanted;
}

status cli_suites_plan(cli_suites *chosen, failure *why) {
    for (size_t i = 0; i < chosen->suites.count; i++) {
        if (has_wanted_variant(&chosen->runner, chosen->suites.items[i])) {
            TRY(plan_add_suite(&chosen->plan, chosen->suites.items[i], &chosen->request, why));
        }
    }
    return runner_validate(&chosen->runner, &chosen->plan, why);
}

void cli_suites_free(cli_suites *chosen) {
    ARRAY_FREE(&chosen->suites);
    ARRAY_FREE(&chosen->request.settings);
    ARRAY_FREE(&chosen->runner.variants);
    plan_free(&chosen->plan);
    pool_free(&chosen->strings);
}
