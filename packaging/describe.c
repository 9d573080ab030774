/* Writes the man page, the bash completion or docs/commands.md from the table of commands, so that
 * none of them can drift from --help. */
#include <stdio.h>

#include "base/text.h"
#include "base/version.h"
#include "cli/command.h"
#include "measure/registry.h"

typedef struct {
    const char *name;
    void (*begin)(void);
    void (*command)(const cli_command *command);
    void (*option)(const cli_option *option);
    const char *after_command, *end;
} manual_form;

static void each_option(const cli_option *option, void (*write)(const cli_option *)) {
    for (; option && option->name; option++) {
        write(option);
    }
}

static void roff_text(const char *string) {
    fputs("\\&", stdout);
    for (; *string; string++) {
        if (*string == '-' || *string == '\\') {
            fputs(*string == '-' ? "\\-" : "\\e", stdout);
        } else if (*string == '\n') {
            fputs("\n\\&", stdout);
        } else {
            putchar(*string);
        }
    }
}

static void man_option(const cli_option *option) {
    fputs(".TP\n\\fB\\-\\-", stdout);
    roff_text(option->name);
    fputs("\\fR \\fI", stdout);
    roff_text(option->value ? option->value : "");
    puts("\\fR");
    roff_text(option->help);
    puts(option->repeats ? "; may repeat" : "");
}

static void man_begin(void) {
    puts(".TH KGATE 1 \"\" \"kgate " KGATE_VERSION "\"\n.SH NAME\n"
         "kgate \\- count what GPU code does, and fail the build when it gets worse\n"
         ".SH SYNOPSIS\n.B kgate\n.I COMMAND\n.RI [ OPTION ...]\n.RI [ OPERAND ...]\n"
         ".SH DESCRIPTION\n"
         "kgate records kernel counts, copies, slow convolution fallbacks and latency from its\n"
         "suites, from any CUDA program or from a profiler's trace. It stores them in SQLite,\n"
         "reports them and gates on rules. Every command takes these options:");
    each_option(cli_common_options, man_option);
    puts(".SH COMMANDS");
}

static void man_command(const cli_command *command) {
    printf(".SS kgate %s ", command->name);
    roff_text(command->operands);
    putchar('\n');
    roff_text(command->summary);
    if (command->details) {
        puts("\n.PP\n.nf");
        roff_text(command->details);
        fputs("\n.fi", stdout);
    }
    putchar('\n');
}

static void bash_option(const cli_option *option) {
    printf(" --%s", option->name);
}

static void bash_begin(void) {
    fputs("# Bash completion for kgate.\n_kgate() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
          "    local commands='",
          stdout);
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("%s ", (*command)->name);
    }
    fputs("'\n    local suites='", stdout);
    for (const kg_suite *const *suite = builtin_suites; *suite; suite++) {
        printf("%s ", (*suite)->name);
    }
    fputs("'\n    local options='", stdout);
    each_option(cli_common_options, bash_option);
    puts("'\n    case ${COMP_WORDS[1]} in");
}

static void bash_command(const cli_command *command) {
    bool takes_suites = strstr(command->operands, "SUITE") != NULL;
    printf("    %s) %soptions+='", command->name, takes_suites ? "words=$suites " : "");
}

static const char bash_end[] = "    esac\n"
                               "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n"
                               "    --device) words='auto cpu cuda dry' ;;\n"
                               "    --size) words='smoke full' ;;\n"
                               "    --db | --tensors | --trace-out) words= ;;\n"
                               "    esac\n"
                               "    [[ $word == -* ]] && words=$options\n"
                               "    ((COMP_CWORD == 1)) && words=\"$commands --help --version\"\n"
                               "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                               "}\n"
                               "complete -o default -F _kgate kgate\n";

static const manual_form forms[] = {
    {"man", man_begin, man_command, man_option, "",
     ".SH EXIT STATUS\n0 done or passed; 1 a gate or an output check failed; 2 bad usage or "
     "input;\n"
     "3 could not measure or could not judge.\n"
     ".SH SEE ALSO\nThe manual, in share/doc/kgate under the same prefix as this page.\n"},
    {"bash", bash_begin, bash_command, bash_option, "' ;;\n", bash_end},
};

static void write_manual(const manual_form *form) {
    form->begin();
    for (cli_section section = CLI_MEASURE; section <= CLI_MAINTAIN; section++) {
        for (const cli_command *const *command = cli_commands; *command; command++) {
            if ((*command)->section != section) {
                continue;
            }
            form->command(*command);
            for (size_t group = 0; group < CLI_OPTION_GROUPS; group++) {
                each_option((*command)->options[group], form->option);
            }
            fputs(form->after_command, stdout);
        }
    }
    fputs(form->end, stdout);
}

static void markdown_text(const char *string) {
    for (; *string; string++) {
        printf(strchr("*<$|", *string) ? "\\%c" : "%c", *string);
    }
}

static void markdown_option(const cli_option *option) {
    printf(" `--%s`", option->name);
}

static void markdown_command(const cli_command *command) {
    printf("- `kgate %s%s%s`: ", command->name, *command->operands ? " " : "", command->operands);
    markdown_text(command->summary);
    putchar('.');
    for (size_t group = 0; group < CLI_OPTION_GROUPS; group++) {
        each_option(command->options[group], markdown_option);
    }
    putchar('\n');
}

static void write_markdown(void) {
    static const char *const headings[] = {"Measure", "Judge", "Inspect", "Maintain"};
    puts(
        "# Commands\n\n<!-- `make docs` writes this page from the table of commands. -->\n\n"
        "`kgate COMMAND --help` and `man kgate` explain each option. Options may follow operands.\n"
        "Every command takes `--json`, and `--db FILE` (else `KGATE_DB`, else `kgate.db`). "
        "Results\n"
        "go to standard output; progress and warnings go to standard error.\n\n"
        "The exit status is **0** for done or passed, **1** when a gate or an output check "
        "failed,\n"
        "**2** for bad usage or input, and **3** when kgate could not measure or judge. A breach\n"
        "outranks \"could not judge\". Warnings never change the status.");
    for (cli_section section = CLI_MEASURE; section <= CLI_MAINTAIN; section++) {
        printf("\n## %s\n\n", headings[section]);
        for (const cli_command *const *command = cli_commands; *command; command++) {
            if ((*command)->section == section) {
                markdown_command(*command);
            }
        }
    }
}

int main(int argc, char **argv) {
    if (argc == 2 && string_equal(argv[1], "markdown")) {
        write_markdown();
        return fflush(stdout) != 0;
    }
    for (size_t i = 0; argc == 2 && i < COUNT_OF(forms); i++) {
        if (string_equal(argv[1], forms[i].name)) {
            write_manual(&forms[i]);
            return fflush(stdout) != 0;
        }
    }
    fputs("usage: describe man|bash|markdown\n", stderr);
    return STATUS_BAD_INPUT;
}
