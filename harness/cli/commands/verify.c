#include <math.h>

#include "cli/suites.h"
#include "cli/table.h"
#include "measure/verification.h"

static const cli_option options[] = {
    {"tensors", "FILE", "a safetensors file with inputs (in.*) and expected outputs (out.*)",
     false},
    {0},
};

static json_t *entry_json(const verify_entry *entry) {
    return json_pack("{s:s, s:s, s:o, s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "name", entry->name,
                     "setting", entry->setting, "output", json_from_string(entry->output),
                     "against", json_from_string(entry->against), "state",
                     result_state_name(entry->state), "message", json_from_string(entry->message),
                     "rel_l2", json_from_number(entry->rel_l2), "limit",
                     json_from_number(entry->limit), "psnr_db", json_from_number(entry->psnr_db),
                     "ssim", json_from_number(entry->ssim));
}

static const char *verdict_name(status verdict) {
    if (verdict == STATUS_OK) {
        return "pass";
    }
    return verdict == STATUS_FAILED ? "fail" : "unknown";
}

static status print_json(const surveyed_device *device, const verification *found, failure *why) {
    json_t *checks = json_array();
    json_t *skipped = json_array();
    for (size_t i = 0; i < found->entries.count; i++) {
        const verify_entry *entry = &found->entries.items[i];
        json_array_append_new(entry->state == RESULT_SKIPPED ? skipped : checks, entry_json(entry));
    }
    return terminal_json(json_pack("{s:s, s:{s:s, s:o}, s:o, s:o}", "verdict",
                                   verdict_name(verification_status(found)), "device", "kind",
                                   device->choice.cuda ? "cuda" : "cpu", "name",
                                   json_from_string(device->name), "checks", checks, "skipped",
                                   skipped),
                         why);
}

static void add_row(text_table *table, const verify_entry *entry) {
    table_add(table, TONE_PLAIN, "%s %s", entry->name, entry->setting);
    table_add(table, TONE_PLAIN, "%s", entry->output);
    table_add(table, TONE_PLAIN, "%s", entry->against);
    if (isnan(entry->limit)) {
        table_add(table, TONE_PLAIN, "%s", "");
    } else {
        table_add(table, TONE_PLAIN, "%.2g", fabs(entry->rel_l2));
    }
    table_add(table, TONE_PLAIN, entry->limit > 0 ? "%.2g" : "exact", entry->limit);
    table_add(table, entry->state == RESULT_OK ? TONE_GOOD : TONE_BAD, "%s",
              result_state_name(entry->state));
}

static status print_text(const surveyed_device *device, const verification *found, failure *why) {
    static const char *const headings[] = {"variant", "output", "against", "rel. L2", "limit", ""};
    text_table table = {0};
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        table_add_column(&table, headings[i], i == 3 || i == 4 ? ALIGN_RIGHT : ALIGN_LEFT);
    }
    size_t passed = 0;
    size_t checks = 0;
    for (size_t i = 0; i < found->entries.count; i++) {
        const verify_entry *entry = &found->entries.items[i];
        passed += entry->state == RESULT_OK;
        checks += entry->state != RESULT_SKIPPED;
        if (entry->output) {
            add_row(&table, entry);
        }
    }
    TRY(table_print(&table, why));
    for (size_t i = 0; i < found->entries.count; i++) {
        const verify_entry *entry = &found->entries.items[i];
        bool skipped = entry->state == RESULT_SKIPPED;
        if (entry->state != RESULT_OK && entry->message) {
            terminal_line(skipped ? TONE_FAINT : TONE_BAD, "%s%s%s%s: %s",
                          skipped ? "skipped " : "", entry->name, *entry->setting ? " " : "",
                          entry->setting,
                          skipped && entry->against ? entry->against : entry->message);
        }
    }
    status verdict = verification_status(found);
    terminal_line(verdict == STATUS_OK ? TONE_GOOD : TONE_BAD, "%s: %zu of %zu checks on %s (%s)",
                  verdict_name(verdict), passed, checks, device->choice.cuda ? "cuda" : "cpu",
                  device->name);
    return STATUS_OK;
}

static status blame(const char *path, status outcome, failure *why) {
    if (path && outcome == STATUS_BAD_INPUT) {
        failure_prefix(why, "%s", path);
    }
    return outcome;
}

static status verify_suites(const cli_args *args, suite_request *request, tensor_file *file,
                            suite_selection *chosen, verification *found, failure *why) {
    const char *path = cli_value(args, "tensors");
    TRY(cli_read_suite_request(args, request, why));
    if (path) {
        TRY(tensor_file_read(path, file, why));
        request->file = file;
    }
    TRY(blame(path, selection_begin(request, chosen, why), why));
    TRY(blame(path, selection_plan(chosen, why), why));
    TRY(selection_plan_second_modes(chosen, why));
    TRY(blame(path, verify_plan(&chosen->runner, &chosen->plan, found, why), why));
    TRY((cli_flag(args, "json") ? print_json : print_text)(&chosen->runner.device, found, why));
    why->message[0] = '\0';
    return verification_status(found);
}

static status verify(cli_args *args, failure *why) {
    tensor_file file = {0};
    suite_request request = {0};
    suite_selection chosen = {0};
    verification found = {0};
    status outcome = verify_suites(args, &request, &file, &chosen, &found, why);
    verification_free(&found);
    selection_free(&chosen);
    cli_free_suite_request(&request);
    tensor_file_free(&file);
    return outcome;
}

const cli_command verify_command = {
    .name = "verify",
    .section = CLI_MEASURE,
    .operands = "[SUITE...]",
    .summary = "check the variants' outputs, and store nothing",
    .details =
        "Each variant is compared with its suite's float64 reference, at the smoke size unless\n"
        "--size says otherwise. With --tensors, the file's metadata names the suite and its\n"
        "parameters, and the file's outputs take the reference's place.",
    .options = {options, cli_suite_options, cli_variant_options},
    .most_operands = CLI_ANY_NUMBER,
    .run = verify,
};
