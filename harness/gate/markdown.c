#include <ctype.h>

#include "gate/formats.h"

/* At most about 60 KB, which also fits a pull request's comment. */
enum { MOST_ROWS = 50, MOST_ROW_BYTES = 40000, LONGEST_TEXT = 400, MOST_COMMANDS = 5 };

static bool is_markup(const char *start, const char *at) {
    bool in_word = at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    /* GitHub makes links of "www." and "://", and emoji of ":name:". */
    bool starts_link = *at == '.' && at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    return strchr("\\`*[]<>|~&$#@!", *at) || (*at == '_' && !in_word) || starts_link ||
           (*at == ':' && !strchr(" :0123456789", at[1]) && (at == start || at[-1] != ':'));
}

void markdown_append_text(text *page, const char *string) {
    text clean = {0};
    text_append_printable(&clean, string);
    const char *start = text_string(&clean);
    const char *at = start;
    for (; *at && (at - start < LONGEST_TEXT || (*at & 0xc0) == 0x80); at++) {
        if (*at == '<' || *at == '&') {
            text_append(page, *at == '<' ? "&lt;" : "&amp;");
        } else {
            text_append(page, is_markup(start, at) ? "\\" : "");
            text_append_bytes(page, at, 1);
        }
    }
    text_append(page, *at ? "…" : "");
    page->exhausted |= clean.exhausted;
    text_free(&clean);
}

static void append_detail(text *page, const char *label, const char *value) {
    if (value && *value) {
        text_format(page, "<br>%s: ", label);
        markdown_append_text(page, value);
    }
}

static void append_row(text *page, const gate_check *check) {
    static const char *const labels[] = {"**fail**", "**unknown**", "warn"};
    text_format(page, "| %s | ", labels[check->state]);
    text line = {0};
    gate_append_title(check, &line);
    markdown_append_text(page, text_string(&line));
    text_append(page, " | ");
    markdown_append_text(page, check->message);
    for (size_t i = 0; i < CHECK_DETAILS; i++) {
        text_clear(&line);
        const char *label = gate_append_detail(check, i, &line);
        append_detail(page, label, text_string(&line));
    }
    text_clear(&line);
    if (check->file) {
        text_format(&line, "%s:%d", check->file, check->line);
    }
    text_append(page, " | ");
    markdown_append_text(page, text_string(&line));
    text_append(page, " |\n");
    text_free(&line);
}

static void append_table(text *page, const gate_outcome *outcome) {
    size_t rows = outcome->checks.count - outcome->counts[CHECK_PASS];
    if (rows == 0) {
        return;
    }
    text_append(page, "\n| Check | Result | Finding | Rule |\n|---|---|---|---|\n");
    size_t start = page->length;
    size_t shown = 0;
    for (size_t written = 0;
         shown < rows && written < MOST_ROWS && page->length - start < MOST_ROW_BYTES; shown++) {
        if (!outcome->checks.items[shown].repeats) {
            append_row(page, &outcome->checks.items[shown]);
            written++;
        }
    }
    if (shown < rows) {
        text_format(page, "\n%zu more are left out; `kgate gate --verbose` lists them all.\n",
                    rows - shown);
    }
}

static void append_commands(text *page, const gate_outcome *outcome) {
    const char *listed[MOST_COMMANDS];
    size_t count = 0;
    for (size_t i = 0; i < outcome->checks.count && count < MOST_COMMANDS; i++) {
        const char *command = outcome->checks.items[i].accept;
        for (size_t j = 0; j < count; j++) {
            command = string_equal(command, listed[j]) ? NULL : command;
        }
        if (command) {
            /* An indented block, since no text can end one. */
            text_append(page, count == 0 ? "\nIf this is intended:\n\n    " : "    ");
            text_append_printable(page, command);
            text_append(page, "\n");
            listed[count++] = command;
        }
    }
}

void gate_append_markdown(const gate_outcome *outcome, const run_record *run, text *page) {
    text_format(page, "### kgate: %s\n\n", gate_verdict_name(outcome->verdict));
    text line = {0};
    gate_append_run_name(run, &line);
    text_append(&line, ": ");
    gate_append_summary(outcome, &line);
    if (outcome->unapplied.count > 0) {
        text_format(&line, ", %zu not applicable", outcome->unapplied.count);
    }
    markdown_append_text(page, text_string(&line));
    text_append(page, "\n");
    text_free(&line);
    append_table(page, outcome);
    append_commands(page, outcome);
    for (size_t i = 0; i < outcome->notes.count && i < MOST_COMMANDS; i++) {
        text_append(page, "\nNote: ");
        markdown_append_text(page, outcome->notes.items[i]);
        text_append(page, "\n");
    }
}
