#include "cli/judging.h"

const cli_option cli_judging_options[] = {
    {"rules", "FILE", "judge by this rule file, not by the default ones", true},
    {"against", "RUN", "the run that max_increase and max_decrease compare with", false},
    {"history", NULL, "also judge the run against the store's earlier nights", false},
    {"branch", "NAME", "with --history: take only this branch's nights", false},
    {"confirm", "RUN", "with --history: a second run; a suspect figure fails if it agrees", false},
    {0},
};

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
                            .store = store,
                            .history = cli_flag(args, "history"),
                            .branch = cli_value(args, "branch"),
                            .store_path = cli_value(args, "db")};
    if (!request.history && (request.branch || cli_flag(args, "confirm"))) {
        return FAIL(why, STATUS_BAD_INPUT, "--%s needs --history",
                    request.branch ? "branch" : "confirm");
    }
    run_record against = {0};
    run_record confirm = {0};
    status judged = load_other(args, "against", store, run, &against, &request.against, why);
    if (judged == STATUS_OK) {
        judged = load_other(args, "confirm", store, run, &confirm, &request.confirm, why);
    }
    for (size_t i = 0; judged == STATUS_OK && cli_value_at(args, "rules", i); i++) {
        if (!ARRAY_APPEND(&request.rule_files, cli_value_at(args, "rules", i))) {
            judged = FAIL_MEMORY(why);
        }
    }
    if (judged == STATUS_OK) {
        judged = gate_judge(&request, outcome, why);
    }
    ARRAY_FREE(&request.rule_files);
    run_free(&against);
    run_free(&confirm);
    return judged;
}
