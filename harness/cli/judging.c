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

/* Leaves `*loaded` NULL when the option is not given. */
static status load_other(cli_args *args, const char *option, const run_record *like,
                         const run_record **loaded, failure *why) {
    const char *reference = cli_value(args, option);
    run_record *run = NULL;
    status outcome = reference ? cli_load(args, reference, like, &run, why) : STATUS_OK;
    if (outcome != STATUS_OK) {
        failure_prefix(why, "--%s", option);
    }
    *loaded = run;
    return outcome;
}

status cli_judge(cli_args *args, const run_record *run, gate_outcome *outcome, failure *why) {
    *outcome = (gate_outcome){0};
    gate_request request = {.run = run,
                            .reference = cli_operand(args, 0, "latest"),
                            .steps = cli_value(args, "steps"),
                            .store = args->store,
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
    TRY(load_other(args, "against", run, &request.against, why));
    TRY(load_other(args, "confirm", run, &request.confirm, why));
    status judged = cli_values(args, "rules", &request.rule_files, why);
    if (judged == STATUS_OK) {
        judged = gate_judge(&request, outcome, why);
    }
    ARRAY_FREE(&request.rule_files);
    return judged;
}
