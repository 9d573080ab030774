#include "doctor/doctor.h"

#include "base/interrupt.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/terminal.h"

static const cli_option options[] = {
    {"gpu", NULL, "also exit with 3 unless every suite can run and be traced on a GPU"},
    {0},
};

static const struct {
    const char *name;
    text_tone tone;
} states[] = {
    [PART_OK] = {"ok", TONE_GOOD},
    [PART_MISSING] = {"missing", TONE_WARNING},
    [PART_BROKEN] = {"broken", TONE_BAD},
};

typedef struct {
    bool broken, gpu_ready;
} readiness;

static readiness judge(const machine_report *report) {
    readiness found = {.gpu_ready = true};
    for (size_t i = 0; i < report->count; i++) {
        const machine_part *part = &report->parts[i];
        found.broken |= part->state == PART_BROKEN;
        found.gpu_ready &= part->state == PART_OK || (!part->for_gpu && part->state != PART_BROKEN);
    }
    return found;
}

static status print_json(const machine_report *report, readiness found, failure *why) {
    json_t *parts = json_array();
    for (size_t i = 0; i < report->count; i++) {
        const machine_part *part = &report->parts[i];
        json_array_append_new(parts, json_pack("{s:s, s:s, s:o, s:o}", "name", part->name, "state",
                                               states[part->state].name, "detail",
                                               json_from_string(part->detail.message), "remedy",
                                               json_from_string(part->remedy)));
    }
    return terminal_json(json_pack("{s:s, s:b, s:b, s:o}", "version", KGATE_VERSION, "healthy",
                                   !found.broken, "gpu_ready", found.gpu_ready, "parts", parts),
                         why);
}

/* No table: it would shorten the paths and reasons that the reader came for. */
static void print_text(const machine_report *report, readiness found) {
    for (size_t i = 0; i < report->count; i++) {
        const machine_part *part = &report->parts[i];
        terminal_print(states[part->state].tone, "%-9s", states[part->state].name);
        terminal_line(TONE_PLAIN, "%-17s%s", part->name, part->detail.message);
        if (part->remedy) {
            terminal_line(TONE_STRONG, "%-26s%s", "", part->remedy);
        }
    }
    terminal_line(found.broken ? TONE_BAD : TONE_GOOD, "kgate " KGATE_VERSION " %s",
                  found.broken ? "needs what is broken mended"
                  : found.gpu_ready
                      ? "is ready for the GPU and the CPU"
                      : "is ready for the CPU and dry runs; a GPU needs what is missing");
}

static status doctor(cli_args *args, failure *why) {
    machine_report *report = NULL;
    interrupt_catch();
    status outcome = doctor_examine(cli_store_path(args), &report, why);
    if (outcome == STATUS_OK) {
        readiness found = judge(report);
        if (cli_flag(args, "json")) {
            outcome = print_json(report, found, why);
        } else {
            print_text(report, found);
        }
        if (found.broken || (cli_flag(args, "gpu") && !found.gpu_ready)) {
            outcome = status_worse(outcome, STATUS_UNAVAILABLE);
        }
    }
    doctor_free(report);
    return outcome;
}

const cli_command doctor_command = {
    .name = "doctor",
    .section = CLI_MAINTAIN,
    .operands = "",
    .summary = "say what this machine has and lacks, and how to mend it",
    .details =
        "A part is ok, missing (kgate works without it, with less) or broken. The exit status\n"
        "is 3 when something is broken, and otherwise 0. With a GPU, cuBLAS, cuDNN and CUPTI\n"
        "each do a little real work. Nothing is changed.",
    .options = {options},
    .run = doctor,
};
