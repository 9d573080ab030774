/* An outcome in the forms that scripts and CI systems read. */
#ifndef KGATE_GATE_FORMATS_H
#define KGATE_GATE_FORMATS_H

#include "base/json.h"
#include "gate/check.h"

/* What `gate --json` prints. The caller releases it; NULL when out of memory. */
json_t *gate_outcome_json(const gate_outcome *outcome);
/* One test case for each check, and a skipped one for each rule that did not apply. */
void gate_append_junit(const gate_outcome *outcome, const run_record *run, text *xml);
/* GitHub-flavoured Markdown: what did not pass, worst first, cut well within GitHub's 1 MiB. */
void gate_append_markdown(const gate_outcome *outcome, const run_record *run, text *page);
/* Appends a name or a message so that it stays text there, within a table too. */
void markdown_append_text(text *page, const char *string);

#endif
