/* The rules that apply when nobody names a file. */
#ifndef KGATE_GATE_DEFAULTS_H
#define KGATE_GATE_DEFAULTS_H

#include "gate/rules/rules.h"
#include "gate/view.h"

typedef struct {
    char string[128];
} baseline_path;

/* Where `accept` writes a subject's counts: for a suite the device's file, such as
 * baselines/cpu.yml or baselines/nvidia-h100-80gb-hbm3.yml, and for a workload its own. */
baseline_path accepted_file_of(const run_record *run, const view_subject *subject);

/* Adds the built-in claims, the device's file and each subject's, where those exist. */
status default_rules_read(const run_view *view, rule_set *set, failure *why);

#endif
