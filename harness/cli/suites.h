/* What the commands that run suites share: choosing suites, a device and parameters. */
#ifndef KGATE_CLI_SUITES_H
#define KGATE_CLI_SUITES_H

#include "cli/command.h"
#include "measure/runner.h"

/* --device, --size, --set, --strict and --timeout. */
extern const cli_option cli_suite_options[];
extern const cli_option cli_variant_options[];

/* A zeroed one is empty, and the caller frees it, also after a failure. */
typedef struct {
    suite_array suites;
    plan_request request;
    case_plan plan;
    suite_runner runner;
    pool strings;
} cli_suites;

/* The named suites, or all the built-in ones when there are no names. */
status cli_find_suites(const string_array *names, suite_array *suites, failure *why);
/* Once `suites` is filled: reads the options, and opens the device to see that it works. Without
 * --size, the size is full on a GPU if `full_on_gpu`, and otherwise smoke. */
status cli_suites_begin(const cli_args *args, bool full_on_gpu, cli_suites *chosen, failure *why);
/* Adds every suite's cases to the plan, and validates them. */
status cli_suites_plan(cli_suites *chosen, failure *why);
void cli_suites_free(cli_suites *chosen);

#endif
