/* Finds the command, runs it, and turns its status into the exit status. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/help.h"
#include "cli/terminal.h"

static status find_command(const char *name, const cli_command **found, failure *why) {
    const cli_command *near = NULL;
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (string_equal(name, (*command)->name)) {
            *found = *command;
            return STATUS_OK;
        }
        if (!near && string_resembles(name, (*command)->name)) {
            near = *command;
        }
    }
    if (near) {
        return FAIL(why, STATUS_BAD_INPUT, "there is no command '%s'; did you mean %s?", name,
                    near->name);
    }
    return FAIL(why, STATUS_BAD_INPUT, "there is no command '%s'; see kgate --help", name);
}

static bool asks_for_help(const char *word) {
    return string_equal(word, "--help") || string_equal(word, "-h") || string_equal(word, "help");
}

/* Options that every command takes may come before the command's name: moves that name first. */
static void hoist_command(int count, char **words) {
    int at = 0;
    while (at < count && (string_equal(words[at], "--json") || string_equal(words[at], "--db") ||
                          string_starts_with(words[at], "--db="))) {
        at += string_equal(words[at], "--db") ? 2 : 1;
    }
    if (at < count) {
        char *name = words[at];
        memmove(&words[1], &words[0], (size_t)at * sizeof *words);
        words[0] = name;
    }
}

static status dispatch(int count, char **words, cli_args *args, failure *why) {
    if (count == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "no command given; see kgate --help");
    }
    hoist_command(count, words);
    if (string_equal(words[0], "--version")) {
        puts("kgate " KGATE_VERSION);
        return STATUS_OK;
    }
    bool help = asks_for_help(words[0]);
    if (help && count == 1) {
        help_print_overview();
        return STATUS_OK;
    }
    const cli_command *command = NULL;
    TRY(find_command(words[help ? 1 : 0], &command, why));
    if (!help) {
        TRY(cli_parse(command, count - 1, words + 1, args, why));
    }
    if (help || cli_flag(args, "help")) {
        help_print_command(command);
        return STATUS_OK;
    }
    return command->run(args, why);
}

/* git bisect takes 2 for a bad commit, and 128 for a reason to stop. */
static int exit_status(status outcome, int count, char **words) {
    enum { ABORT_BISECTION = 128 };
    for (int i = 0; outcome == STATUS_BAD_INPUT && i < count; i++) {
        if (string_equal(words[i], "--bisect") && string_equal(words[0], "gate")) {
            return ABORT_BISECTION;
        }
    }
    return (int)outcome;
}

int main(int argc, char **argv) {
    failure why = {{0}};
    cli_args args = {0};
    status outcome = dispatch(argc - 1, argv + 1, &args, &why);
    cli_args_free(&args);
    if ((fflush(stdout) != 0 || ferror(stdout)) && outcome == STATUS_OK) {
        outcome = FAIL(&why, STATUS_UNAVAILABLE, "cannot write the output: %s", strerror(errno));
    }
    if (outcome != STATUS_OK && why.message[0]) {
        terminal_note("%s", why.message);
    }
    if (interrupt_signal()) {
        interrupt_release();
        raise(interrupt_signal());
    }
    return args.exit_code ? args.exit_code : exit_status(outcome, argc - 1, argv + 1);
}
