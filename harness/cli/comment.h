/* --markdown FILE, for the commands that write a pull-request comment. */
#ifndef KGATE_CLI_COMMENT_H
#define KGATE_CLI_COMMENT_H

#include "base/text.h"
#include "cli/command.h"

/* Before any work: refuses a file that cannot take it. */
status cli_check_markdown(const cli_args *args, failure *why);
/* Also appends it to GITHUB_STEP_SUMMARY, and frees it. After a signal it writes nothing. */
status cli_write_markdown(const cli_args *args, text *page, failure *why);

#endif
