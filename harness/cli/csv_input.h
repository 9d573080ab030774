/* What every command that reads a CSV file shares. */
#ifndef KGATE_CLI_CSV_INPUT_H
#define KGATE_CLI_CSV_INPUT_H

#include "cli/command.h"
#include "csv/csv.h"

/* --decimal-mark. */
extern const cli_option cli_csv_options[];

/* Reads a file, or standard input for "-", and prints its warnings. The caller frees `table`, also
 * after a failure. */
status cli_read_csv(const cli_args *args, const char *path, csv_request request, csv_table *table,
                    failure *why);
/* Refuses any of the NULL-terminated options, which do not go with `mode`, such as "with --csv". */
status cli_refuse_options(const cli_args *args, const char *const *names, const char *mode,
                          failure *why);

#endif
