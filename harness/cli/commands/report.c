#include "reports/report.h"
#include <stdio.h>

#include "base/files.h"
#include "cli/judging.h"
#include "cli/terminal.h"

static const cli_option options[] = {
    {"out", "DIR", "where to write (default: reports/out)"},
    {"single-file", NULL, "one page with its plots inside; --out may then name a .html file"},
    {"no-plots", NULL, "write the tables alone, without gnuplot"},
    {0},
};

typedef struct {
    run_record *run, *against; /* the second is optional */
    gate_outcome gate;
    report_written written;
} report_job;

static status find_page_path(const cli_args *args, file_path *path, failure *why) {
    const char *out = cli_value(args, "out") ? cli_value(args, "out") : "reports/out";
    if (!string_ends_with(out, ".html")) {
        return path_format(path, why, "%s%sindex.html", out, string_ends_with(out, "/") ? "" : "/");
    }
    if (!cli_flag(args, "single-file")) {
        return FAIL(why, STATUS_BAD_INPUT, "--out %s names a page, which needs --single-file", out);
    }
    return path_format(path, why, "%s", out);
}

/* Side B of `ab` is compared with its side A, unless that was pruned. */
static status load_against(cli_args *args, report_job *job, failure *why) {
    const char *reference = cli_value(args, "against");
    if (reference) {
        return cli_load(args, reference, job->run, &job->against, why);
    }
    const char *other = key_values_find(&job->run->settings, "ab.other");
    if (other && string_equal(key_values_find(&job->run->settings, "ab.side"), "b")) {
        char uuid[64];
        failure absent;
        snprintf(uuid, sizeof uuid, "uuid:%s", other);
        if (cli_load(args, uuid, NULL, &job->against, &absent) != STATUS_OK) {
            terminal_warning("side A is left out: %s", absent.message);
            job->against = NULL;
        }
    }
    return STATUS_OK;
}

static status print_json(const report_job *job, const char *page_path, failure *why) {
    return terminal_json(json_pack("{sI so ss so so}", "run", (json_int_t)job->run->id, "against",
                                   job->against ? json_integer(job->against->id) : json_null(),
                                   "verdict", gate_verdict_name(job->gate.verdict), "page",
                                   json_from_string(page_path), "plots",
                                   json_from_strings(&job->written.pictures)),
                         why);
}

static status write_report(cli_args *args, report_job *job, failure *why) {
    file_path page;
    TRY(find_page_path(args, &page, why));
    TRY(cli_load(args, cli_operand(args, 0, "latest"), NULL, &job->run, why));
    TRY(cli_judge(args, job->run, &job->gate, why));
    TRY(load_against(args, job, why));
    report_request request = {
        .input = {.store = args->store,
                  .run = job->run,
                  .against = job->against,
                  .gate = &job->gate,
                  .branch = cli_value(args, "branch")},
        .page_path = page.string,
        .single_file = cli_flag(args, "single-file"),
        .no_plots = cli_flag(args, "no-plots"),
    };
    TRY(report_write(&request, &job->written, why));
    if (job->written.warning) {
        terminal_warning("%s", job->written.warning);
    }
    if (cli_flag(args, "json")) {
        return print_json(job, page.string, why);
    }
    size_t plots = job->written.plot_count;
    terminal_line(TONE_PLAIN, "wrote %s with %zu plot%s", page.string, plots,
                  plots == 1 ? "" : "s");
    return STATUS_OK;
}

static status report(cli_args *args, failure *why) {
    report_job job = {0};
    status outcome = write_report(args, &job, why);
    report_written_free(&job.written);
    gate_outcome_free(&job.gate);
    return outcome;
}

const cli_command report_command = {
    .name = "report",
    .section = CLI_INSPECT,
    .operands = "[RUN]",
    .summary = "write a run as an HTML page with plots",
    .details =
        "The page shows the verdict that `kgate gate` gives with the same options, each suite\n"
        "or workload, and their history. With --against it compares the two runs as well.\n"
        "It works offline. Writing it exits 0 whatever the verdict.",
    .options = {options, cli_judging_options},
    .most_operands = 1,
    .run = report,
};
