/* A command is one file, cli/commands/NAME.c, that defines `const cli_command NAME_command`. */
#ifndef KGATE_CLI_COMMAND_H
#define KGATE_CLI_COMMAND_H

#include "store/store.h"

/* Arrays of these end with a zeroed entry. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* its placeholder in the help; NULL for a flag */
    const char *help;
    bool repeats;
    bool output; /* it names a file that is written */
} cli_option;

typedef struct {
    const cli_option *option;
    const char *value;
} cli_given;

/* Its strings are the program's arguments, so they live for ever. */
typedef struct {
    ARRAY(cli_given) options;
    string_array operands;
    const char *const *program; /* the words after "--", NULL-terminated; or NULL */
    int exit_code;              /* nonzero replaces the status, for callers such as git bisect */
    run_store *store;           /* once it is opened */
    ARRAY(run_record *) loaded;
} cli_args;

enum { CLI_ANY_NUMBER = -1, CLI_OPTION_GROUPS = 5 };

typedef enum { CLI_MEASURE, CLI_JUDGE, CLI_INSPECT, CLI_MAINTAIN } cli_section;

typedef struct {
    const char *name;
    cli_section section;
    const char *operands; /* "[SUITE...]" */
    const char *summary;
    const char *details; /* optional: paragraphs and examples for --help and the man page */
    const cli_option *options[CLI_OPTION_GROUPS]; /* besides --db, --json and --help */
    int fewest_operands, most_operands;
    bool takes_program;
    /* `main` prints the message, if there is one, and exits with the status. */
    status (*run)(cli_args *args, failure *why);
} cli_command;

/* NULL-terminated. */
extern const cli_command *const cli_commands[];
extern const cli_option cli_common_options[];

/* The caller frees `args`, also after a failure. */
status cli_parse(const cli_command *command, int count, char **words, cli_args *args, failure *why);
void cli_args_free(cli_args *args);

bool cli_flag(const cli_args *args, const char *name);
/* NULL when not given. */
const char *cli_value(const cli_args *args, const char *name);
/* The index-th value of an option that repeats, or NULL. */
const char *cli_value_at(const cli_args *args, const char *name, size_t index);
/* Appends each of its values. */
status cli_values(const cli_args *args, const char *name, string_array *values, failure *why);
/* These two leave `value` alone when the option is not given. */
status cli_integer(const cli_args *args, const char *name, int64_t min, int64_t max, int64_t *value,
                   failure *why);
/* A positive duration: "90", "90s", "500ms", "5m" or "2h". */
status cli_seconds(const cli_args *args, const char *name, double *value, failure *why);
/* The operand at `index`, or `otherwise`. */
const char *cli_operand(const cli_args *args, size_t index, const char *otherwise);
/* --db, else $KGATE_DB, else kgate.db. */
const char *cli_store_path(const cli_args *args);
/* Opens `args->store`, unless it is open. That, and each run that is loaded, lasts as long as
 * `args`. */
status cli_open_store(cli_args *args, store_mode mode, failure *why);
/* As store_load(). */
status cli_load(cli_args *args, const char *reference, const run_record *like, run_record **run,
                failure *why);

#endif
