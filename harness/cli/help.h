#ifndef KGATE_CLI_HELP_H
#define KGATE_CLI_HELP_H

#include "cli/command.h"

void help_print_overview(void);
void help_print_command(const cli_command *command);

#endif
