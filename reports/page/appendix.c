/* The end of the page: every check, and all that is known about the run. */
#include "base/timestamp.h"
#include "reports/page/sections.h"

static void write_place(text *to, const char *file, int line) {
    if (file) {
        html(to, "<small>%s:%d</small>", file, line);
    }
}

static void write_unapplied(text *to, const gate_outcome *gate) {
    write_fold(to, false, "Rules that do not apply to this run", gate->unapplied.count);
    html_table(to, "stacked", "Match|Why not|Rule");
    html_rows(to);
    for (size_t i = 0; i < gate->unapplied.count; i++) {
        const gate_unapplied *rule = &gate->unapplied.items[i];
        html(to, "<tr><th>%s</th><td class=\"prose\">%s</td><td>", rule->match, rule->why);
        write_place(to, rule->file, rule->line);
        html(to, "</td></tr>\n");
    }
    html_table_end(to);
    html(to, "</details>\n");
}

void write_checks(report_page *page) {
    const gate_outcome *gate = page->model->in.gate;
    text *to = &page->body;
    html(to, "<section id=\"checks\"><h2>Checks</h2>\n");
    for (size_t i = 0; i < gate->notes.count; i++) {
        html(to, "<p class=\"note\">%s</p>\n", gate->notes.items[i]);
    }
    if (gate->checks.count > 0) {
        html_table(to, "stacked", "Result|State|Found|Rule");
        html_rows(to);
    }
    size_t shown = 0;
    for (size_t i = 0; i < gate->checks.count && shown < MOST_TABLE_ROWS; i++) {
        const gate_check *check = &gate->checks.items[i];
        if (!ranks_show(&page->model->ranks, model_result_at(page->model, check->result))) {
            continue;
        }
        shown++;
        html(to, "<tr><th>");
        html_name(to, check->title);
        html(to, "</th>");
        write_state_cell(to, check->state);
        html(to, "<td class=\"prose\">%s</td><td title=\"%s\">", check->message, check->reason);
        write_place(to, check->file, check->line);
        html(to, "</td></tr>\n");
    }
    if (gate->checks.count > 0) {
        html_table_end(to);
    }
    write_left_out(to, gate->checks.count, shown, "gate --json");
    if (gate->unapplied.count > 0) {
        write_unapplied(to, gate);
    }
    html(to, "</section>\n");
}

static void write_fact(text *to, const char *key, const char *value) {
    if (value) {
        html(to, "<dt>%s</dt><dd>%s</dd>", key, value);
    }
}

static void write_pairs(text *to, const key_values *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        write_fact(to, pairs->items[i].key, pairs->items[i].value);
    }
}

static void write_run(report_page *page, const run_record *run, const char *side) {
    text *to = &page->body;
    html(to, "<div><h3>%s%s</h3><dl>", side, describe_run(page, run));
    write_fact(to, "command", page_format(page, "kgate %s", run->source));
    write_fact(to, "time", timestamp_iso(run->created_ms).string);
    write_fact(to, "commit", run->commit);
    write_fact(to, "working tree", run->dirty ? "had uncommitted changes" : NULL);
    write_fact(to, "branch", run->branch);
    write_fact(to, "group", run->group);
    write_fact(to, "device", run->device_kind);
    write_fact(to, "device name", run->device_name);
    write_fact(to, "size", run->size);
    write_fact(to, "latency", run->traced ? "taken under a tracer" : "taken without a tracer");
    write_fact(to, "complete", run->complete ? "yes" : "no");
    write_fact(to, "uuid", run->uuid);
    write_pairs(to, &run->tags);
    write_pairs(to, &run->settings);
    write_pairs(to, &run->environment);
    for (size_t i = 0; i < run->warnings.count; i++) {
        write_fact(to, "warning", run->warnings.items[i]);
    }
    html(to, "</dl></div>\n");
}

void write_about(report_page *page) {
    const report_input *in = &page->model->in;
    html(&page->body, "<section id=\"about\"><h2>Run</h2><div class=\"runs\">\n");
    if (in->against) {
        write_run(page, in->against, "A: ");
    }
    write_run(page, in->run, in->against ? "B: " : "");
    html(&page->body, "</div></section>\n");
}
