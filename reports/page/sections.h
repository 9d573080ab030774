/* The parts of the page, in order, and the small pieces that they share. */
#ifndef KGATE_REPORTS_PAGE_SECTIONS_H
#define KGATE_REPORTS_PAGE_SECTIONS_H

#include "reports/page/page.h"

/* A table that would be longer ends with write_left_out(). */
enum { MOST_TABLE_ROWS = 1000 };

void write_verdict(report_page *page);
void write_summary(report_page *page);
void write_changes(report_page *page);
void write_waterfalls(report_page *page);
void write_recent_steps(report_page *page);
void write_subjects(report_page *page);
void write_history(report_page *page);
void write_checks(report_page *page);
void write_about(report_page *page);

/* The parts of a subject's section. */
void write_speed_table(report_page *page, const report_subject *subject);
void write_count_table(report_page *page, const report_subject *subject);
void write_result_table(report_page *page, const report_subject *subject);
void write_kernel_tables(report_page *page, const report_subject *subject);
void write_origin_tables(report_page *page, const report_subject *subject);
void write_account_table(report_page *page, const report_subject *subject);
void write_unknown_reads(report_page *page, const report_subject *subject);
void write_peer_table(report_page *page, const report_subject *subject);
void write_findings(report_page *page, const report_subject *subject);
/* NULL when the subject has no finding. */
const run_finding *costliest_finding(const report_model *model, const report_subject *subject);

/* "Gate failed", and so on. */
const char *verdict_headline(const report_model *model);
/* Whether any rule or earlier night was applied, or the run has a fault of its own. */
bool was_judged(const report_model *model);

/* A mark and a word, so that colour is never the only sign. CHECK_STATES is "no checks". */
void write_state(text *to, check_state state);
void write_state_cell(text *to, check_state state);
/* "1.84× (1.80–1.88)", with a word unless it is plainly faster. */
void write_speedup_cell(text *to, speedup gain);
void write_time_and_share(text *to, double time_ns, double total_ns);
/* From one figure to another, as "+20.0%". */
void write_change_cell(text *to, const char *metric, double from, double to_value);
/* The commit, with the whole hash at hand, or else the label or id. */
void write_night(text *to, const run_record *night);
void write_sparkline(text *to, const report_trend *trend);
/* Opens a part that the reader can fold, and that `</details>` ends. */
void write_fold(text *to, bool open, const char *heading, size_t count);
/* Says how many of `rows` a table left out, if any, and which command lists them all. */
void write_left_out(text *to, size_t rows, size_t shown, const char *command);
/* "H100 · size full". */
const char *describe_device(report_page *page, const run_record *run);
/* "run 7 (nightly)". */
const char *describe_run(report_page *page, const run_record *run);

#endif
