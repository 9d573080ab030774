#include "cli/csv_input.h"

#include "base/files.h"
#include "cli/terminal.h"

const cli_option cli_csv_options[] = {
    {"decimal-mark", "MARK", "'.' or ',', for a CSV file whose numbers read both ways"},
    {0},
};

status cli_read_csv(const cli_args *args, const char *path, csv_request request, csv_table *table,
                    failure *why) {
    *table = (csv_table){0};
    const char *mark = cli_value(args, "decimal-mark");
    if (mark && !string_equal(mark, ".") && !string_equal(mark, ",")) {
        return FAIL(why, STATUS_BAD_INPUT, "--decimal-mark takes '.' or ',', not '%s'", mark);
    }
    if (mark) {
        request.decimal_mark = mark[0];
    }
    const char *name = string_equal(path, "-") ? "standard input" : path;
    text content = {0};
    status outcome = file_read(path, CSV_LARGEST_BYTES, &content, why);
    if (outcome == STATUS_OK) {
        outcome = csv_parse(text_string(&content), content.length, &request, table, why);
        if (outcome != STATUS_OK) {
            failure_prefix(why, "%s", name);
        }
    }
    text_free(&content);
    for (size_t i = 0; outcome == STATUS_OK && i < COUNT_OF(table->warnings); i++) {
        if (table->warnings[i].message[0]) {
            terminal_warning("%s: %s", name, table->warnings[i].message);
        }
    }
    return outcome;
}

status cli_refuse_options(const cli_args *args, const char *const *names, const char *mode,
                          failure *why) {
    for (; *names; names++) {
        if (cli_flag(args, *names)) {
            return FAIL(why, STATUS_BAD_INPUT, "--%s has no meaning %s", *names, mode);
        }
    }
    return STATUS_OK;
}
