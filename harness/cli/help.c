#include "cli/help.h"

#include <stdio.h>

void help_print_overview(void) {
    static const char *const sections[] = {"Measure", "Judge", "Inspect", "Maintain"};
    puts("kgate counts what GPU code really does and fails the build when it gets worse.\n\n"
         "Usage: kgate COMMAND [OPTION...] [OPERAND...]");
    for (size_t section = 0; section < COUNT_OF(sections); section++) {
        printf("\n%s:\n", sections[section]);
        for (const cli_command *const *command = cli_commands; *command; command++) {
            if ((*command)->section == section) {
                printf("  %-10s%s\n", (*command)->name, (*command)->summary);
            }
        }
    }
    puts("\nExit status: 0 done or passed; 1 a gate or an output check failed; 2 bad usage or\n"
         "input; 3 could not measure or could not judge.\n\n"
         "See kgate COMMAND --help for a command's options, and kgate --version for the release.");
}

static void print_options(const cli_option *option) {
    enum { COLUMN = 26 };
    for (; option && option->name; option++) {
        int width = printf("  --%s %s", option->name, option->value ? option->value : "");
        if (width >= COLUMN) {
            width = 0;
            putchar('\n');
        }
        printf("%*s%s%s\n", COLUMN - width, "", option->help,
               option->repeats ? "; may repeat" : "");
    }
}

void help_print_command(const cli_command *command) {
    printf("kgate %s: %s\n\nUsage: kgate %s [OPTION...] %s\n", command->name, command->summary,
           command->name, command->operands);
    if (command->details) {
        printf("\n%s\n", command->details);
    }
    puts("\nOptions:");
    for (size_t group = 0; group < CLI_OPTION_GROUPS; group++) {
        print_options(command->options[group]);
    }
    print_options(cli_common_options);
}
