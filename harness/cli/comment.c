#include "cli/comment.h"

#include <stdio.h>

#include "ab/revision/paths.h"
#include "base/interrupt.h"
#include "cli/terminal.h"

status cli_check_markdown(const cli_args *args, failure *why) {
    const char *path = cli_value(args, "markdown");
    if (path && (string_equal(path, "-") || path_is_folder(path))) {
        return FAIL(why, STATUS_BAD_INPUT, "--markdown needs a file, which %s is not", path);
    }
    return STATUS_OK;
}

/* Nobody asked for this file, so it must not change the exit status. */
static void append_step_summary(const text *page) {
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    if (!path || !*path) {
        return;
    }
    FILE *file = fopen(path, "ae");
    bool written = file && fprintf(file, "\n%s", text_string(page)) >= 0;
    if (!file || fclose(file) != 0 || !written) {
        terminal_warning("cannot append to GITHUB_STEP_SUMMARY, %s", path);
    }
}

status cli_write_markdown(const cli_args *args, text *page, failure *why) {
    const char *path = cli_value(args, "markdown");
    status written = page->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
    if (written == STATUS_OK && !interrupt_signal()) {
        append_step_summary(page);
        written = path ? file_write(path, page->bytes, page->length, why) : STATUS_OK;
    }
    text_free(page);
    return written;
}
