/* An outcome in the forms that CI systems show. */
#ifndef KGATE_GATE_FORMATS_H
#define KGATE_GATE_FORMATS_H

#include "gate/gate.h"

/* One test case for each check, and a skipped one for each rule that did not apply. */
void gate_append_junit(const gate_outcome *outcome, const run_record *run, text *xml);
/* GitHub-flavoured Markdown: what did not pass, worst first, cut well within GitHub's 1 MiB. */
void gate_append_markdown(const gate_outcome *outcome, const run_record *run, text *page);

/* Appends "run 7 (cpu, smoke)" or "group night-12 (NVIDIA H100, full)". */
void gate_append_run_name(const run_record *run, text *name);

#endif
