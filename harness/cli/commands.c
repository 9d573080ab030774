/* The table of commands. The build lists the files of cli/commands/ in commands.inc. */
#include "cli/command.h"

#define ENTRY(name) extern const cli_command name##_command;
#include "commands.inc"
#undef ENTRY

const cli_command *const cli_commands[] = {
#define ENTRY(name) &name##_command,
#include "commands.inc"
#undef ENTRY
    NULL,
};
