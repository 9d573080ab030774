#include "cli/suites.h"
#include "cli/table.h"

static const char *or_empty(const char *string) {
    return string ? string : "";
}

static json_t *suite_json(const kg_suite *suite) {
    json_t *variants = json_array();
    json_t *params = json_array();
    for (const kg_variant *variant = suite->variants; variant->name; variant++) {
        json_array_append_new(variants, json_pack("{s:s, s:o}", "name", variant->name, "summary",
                                                  json_from_string(variant->summary)));
    }
    for (const kg_param *param = suite->params; param && param->name; param++) {
        json_t *entry = json_pack("{s:s}", "name", param->name);
        for (suite_size size = SIZE_SMOKE; size < SIZE_COUNT; size++) {
            json_object_set_new(entry, suite_size_names[size],
                                json_from_string(suite_default(suite, param, size)));
        }
        json_object_set_new(entry, "help", json_from_string(param->help));
        json_array_append_new(params, entry);
    }
    return json_pack("{s:s, s:o, s:o, s:[sss], s:o}", "name", suite->name, "summary",
                     json_from_string(suite->summary), "variants", variants, "sizes", "smoke",
                     "medium", "full", "params", params);
}

static void print_overview(const suite_array *suites) {
    for (size_t i = 0; i < suites->count; i++) {
        const kg_suite *suite = suites->items[i];
        terminal_print(TONE_STRONG, "%-14s", suite->name);
        terminal_line(TONE_PLAIN, "%s", or_empty(suite->summary));
        terminal_print(TONE_FAINT, "%-14svariants: ", "");
        for (const kg_variant *variant = suite->variants; variant->name; variant++) {
            terminal_print(TONE_PLAIN, "%s%s", variant->name, variant[1].name ? ", " : "");
        }
        terminal_line(TONE_PLAIN, "%s", "");
    }
    terminal_print(TONE_PLAIN, "\nIn PyTorch, run when named: ");
    for (const char *const *name = builtin_python_suites; *name; name++) {
        terminal_print(TONE_STRONG, "%s%s", *name, name[1] ? ", " : "\n");
    }
    terminal_line(TONE_PLAIN,
                  "Sizes: smoke, medium, full. kgate list SUITE shows their parameters.");
}

static status print_details(const kg_suite *suite, failure *why) {
    terminal_print(TONE_STRONG, "%s", suite->name);
    terminal_line(TONE_PLAIN, "%s%s", suite->summary ? ": " : "", or_empty(suite->summary));
    terminal_line(TONE_PLAIN, "%s", "");
    text_table variants = {0};
    table_add_column(&variants, "variant", ALIGN_LEFT);
    table_add_column(&variants, "what it does", ALIGN_LEFT);
    for (const kg_variant *variant = suite->variants; variant->name; variant++) {
        table_add(&variants, TONE_PLAIN, "%s", variant->name);
        table_add(&variants, TONE_PLAIN, "%s", or_empty(variant->summary));
    }
    TRY(table_print(&variants, why));
    if (suite_param_count(suite) == 0) {
        return STATUS_OK;
    }
    terminal_line(TONE_PLAIN, "%s", "");
    text_table params = {0};
    table_add_column(&params, "parameter", ALIGN_LEFT);
    for (suite_size size = SIZE_SMOKE; size < SIZE_COUNT; size++) {
        table_add_column(&params, suite_size_names[size], ALIGN_LEFT);
    }
    table_add_column(&params, "meaning", ALIGN_LEFT);
    for (const kg_param *param = suite->params; param->name; param++) {
        table_add(&params, TONE_PLAIN, "%s", param->name);
        for (suite_size size = SIZE_SMOKE; size < SIZE_COUNT; size++) {
            table_add(&params, TONE_PLAIN, "%s", suite_default(suite, param, size));
        }
        table_add(&params, TONE_PLAIN, "%s%s%s", or_empty(param->help), param->choices ? ": " : "",
                  or_empty(param->choices));
    }
    return table_print(&params, why);
}

static status print_suites(const cli_args *args, const suite_array *suites, failure *why) {
    if (cli_flag(args, "json")) {
        json_t *list = json_array();
        for (size_t i = 0; i < suites->count; i++) {
            json_array_append_new(list, suite_json(suites->items[i]));
        }
        return terminal_json(json_pack("{s:o}", "suites", list), why);
    }
    if (args->operands.count == 0) {
        print_overview(suites);
        return STATUS_OK;
    }
    for (size_t i = 0; i < suites->count; i++) {
        if (i > 0) {
            terminal_line(TONE_PLAIN, "%s", "");
        }
        TRY(print_details(suites->items[i], why));
    }
    return STATUS_OK;
}

static status list(cli_args *args, failure *why) {
    suite_request request;
    suite_selection chosen = {0};
    status outcome = cli_read_suite_request(args, &request, why);
    outcome = outcome == STATUS_OK ? selection_find(&request, &chosen, why) : outcome;
    outcome = outcome == STATUS_OK ? print_suites(args, &chosen.suites, why) : outcome;
    selection_free(&chosen);
    cli_free_suite_request(&request);
    return outcome;
}

const cli_command list_command = {
    .name = "list",
    .section = CLI_INSPECT,
    .operands = "[SUITE...]",
    .summary = "list suites, variants and sizes",
    .details = "With a SUITE, a Python file or your own suite's .so, it shows the parameters too.",
    .options = {cli_python_options},
    .most_operands = CLI_ANY_NUMBER,
    .run = list,
};
