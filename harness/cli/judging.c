#include "cli/judging.h"

const cli_option cli_judging_options[] = {
    {"rules", "FILE", "judge by this rule file, not by the default ones", true},
    {"against", "RUN", "the run for max_increase, and for counts that were never accepted", false},
    {"steps", "RANGE", "with --against: the range that traces hold any number of", false},
    {"history", NULL, "also judge the run against the store's earlier nights", false},
    {"branch", "NAME", "with --history: take only this branch's nights", false},
    {"confirm", "RUN", "with --history: a second run; a suspect figure fails if it agrees", false},
    {0},
};

status cli_values(const cli_args *args, const char *name, string_array *values, failure *why) {
    for (size_t i = 0; cli_value_at(args, name, i); i++) {
        if (!ARRAY_APPEND(values, cli_value_at(args, name, i))) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

/* Leaves `*loaded` NULL when the option is not given. */
static status load_other(const cli_args *args, const char *option, run_store *store,
                         const run_record *like, run_record *run, const run_record **loaded,
                         failure *why) {
    const char *reference = cli_value(args, option);
    if (!reference) {
        return STATUS_OK;
    }
    status outcome = store_load(store, reference, like, run, why);
    if (outcome != STATUS_OK) {
        failure_prefix(why, "--%s", option);
    }
    *loaded = run;
    return outcome;
}

status cli_judge(const cli_args *args, run_store *store, const run_record *run,
                 gate_outcome *outcome, failure *why) {
    *outcome = (gate_outcome){0};
    gate_request request = {.run = run,
                            .reference = cli_operand(args, 0, "latest"),
                            .steps = cli_value(args, "steps"),
                            .store = store,
                            .history = cli_flag(args, "history"),
                            .branch = cli_value(args, "branch"),
                            .store_path = cli_value(args, "db")};
    if (!request.history && (request.branch || cli_flag(args, "confirm"))) {
        return FAIL(why, STATUS_BAD_INPUT, "--%s needs --history",
                    request.branch ? "branch" : "confirm");
    }
    if (request.steps && !cli_flag(args, "against")) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "--steps needs --against; for accepted counts, give it to kgate accept");
    }
    run_record against = {0};
    run_record confirm = {0};
    status judged = load_other(args, "against", store, run, &against, &request.against, why);
    if (judged == STATUS_OK) {
        judged = load_other(args, "confirm", store, run, &confirm, &request.confirm, why);
    }
    if (judged == STATUS_OK) {
        judged = cli_values(args, "rules", &request.rule_files, why);
    }
    if (judged == STATUS_OK) {
        judged = gate_judge(&request, outcome, why);
    }
    ARRAY_FREE(&request.rule_files);
    run_free(&against);
    run_free(&confirm);
    return judged;
}
