/* The top of the page: the verdict, what ran where, and each problem with its age and cause. */
#include "base/timestamp.h"
#include "reports/page/sections.h"

enum { MOST_OPEN_PROBLEMS = 2, MOST_CHECKS_SHOWN = 3, MOST_WARNINGS_SHOWN = 3 };
enum { FEWEST_SPARKLINE_NIGHTS = 5 };

bool was_judged(const report_model *model) {
    return !model->in.gate->nothing_checked;
}

/* Fewer kernels are also other kernels, and it is the count that matters. */
static change_kind kind_of(const result_change *change) {
    for (size_t i = 0; change->kind == CHANGE_OTHER && i < change->metrics.count; i++) {
        if (change->metrics.items[i].kind == CHANGE_BETTER) {
            return CHANGE_BETTER;
        }
    }
    return change->kind;
}

/* Of the results that both runs have. */
static size_t changes_of_kind(const run_changes *changes, change_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        count += change->before && change->after && kind_of(change) == kind;
    }
    return count;
}

/* Only paired samples can speak of time; two separate runs are compared by their counts. */
static const char *comparison_headline(const report_model *model) {
    static const char *const timed[] = {[PAIRED_INCONCLUSIVE] = "Inconclusive",
                                        [PAIRED_FASTER] = "B is faster",
                                        [PAIRED_SLOWER] = "B is slower",
                                        [PAIRED_SAME] = "B is as fast as A"};
    const report_side *lead = model->subjects.count == 1 ? model->subjects.items[0].lead : NULL;
    if (lead && !model->subjects.items[0].is_suite && model_speedup(model, lead).paired) {
        return timed[lead->result->against_baseline.verdict];
    }
    const run_changes *changes = &model->changes;
    return changes->compared == 0                        ? "Nothing to compare"
           : changes_of_kind(changes, CHANGE_WORSE) > 0  ? "B has worse counts"
           : changes_of_kind(changes, CHANGE_BETTER) > 0 ? "B has better counts"
                                                         : "No count is better or worse";
}

const char *verdict_headline(const report_model *model) {
    static const char *const headlines[] = {[GATE_FAIL] = "Gate failed",
                                            [GATE_UNKNOWN] = "Gate could not judge",
                                            [GATE_PASS] = "Gate passed"};
    return was_judged(model)   ? headlines[model->in.gate->verdict]
           : model->in.against ? comparison_headline(model)
                               : "Not gated";
}

static void write_run_line(report_page *page, const run_record *run, const char *side) {
    text *to = &page->body;
    html(to, "<ul class=\"facts\">");
    if (side) {
        html(to, "<li><b>%s</b></li>", side);
    }
    const device_note *note = device_note_of(run);
    if (note) {
        html(to, "<li><span class=\"tag\" title=\"%s\">%s</span></li>", note->meaning, note->tag);
    }
    const char *what = key_values_find(&run->settings, "ab.command");
    if (!what && side && run->subjects.count == 1) {
        what = run->subjects.items[0].name;
    }
    if (what) {
        html(to, "<li>");
        html_name(to, what);
        html(to, "</li>");
    }
    html(to, "<li>%s</li>", describe_device(page, run));
    if (run->commit) {
        html(to, "<li>commit ");
        write_night(to, &(run_record){.commit = run->commit, .dirty = run->dirty});
        html(to, "%s%s</li>", run->branch ? " on " : "", run->branch);
    }
    html(to, "<li>%s</li><li>%s UTC</li></ul>\n", describe_run(page, run),
         timestamp_brief(run->created_ms).string);
}

static void write_comparison_line(report_page *page) {
    static const struct {
        change_kind kind;
        const char *phrase;
    } kinds[] = {{CHANGE_WORSE, "with a worse count"},
                 {CHANGE_BETTER, "with a better one and none worse"},
                 {CHANGE_OTHER, "with other kernels or metrics"}};
    const run_changes *changes = &page->model->changes;
    text *to = &page->body;
    html(to, "<p>");
    if (was_judged(page->model)) {
        html(to, "<b>%s.</b> ", comparison_headline(page->model));
    }
    html(to, "<a href=\"#changes\">%s in common</a>", plural(changes->compared, "result").string);
    const char *separator = ": ";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t count = changes_of_kind(changes, kinds[i].kind);
        if (count > 0) {
            html(to, "%s<b>%zu</b> %s", separator, count, kinds[i].phrase);
            separator = ", ";
        }
    }
    html(to, ".</p>");
}

static void write_header(report_page *page) {
    static const char *const marks[] = {[GATE_FAIL] = "✕", [GATE_UNKNOWN] = "?", [GATE_PASS] = "✓"};
    const report_model *model = page->model;
    const gate_outcome *gate = model->in.gate;
    text *to = &page->body;
    bool judged = was_judged(model);
    html(to, "<header class=\"verdict %s\"><i aria-hidden=\"true\">%s</i><div><h1>%s</h1>",
         judged ? gate_verdict_name(gate->verdict) : "none", judged ? marks[gate->verdict] : "–",
         verdict_headline(model));
    text summary = {0};
    gate_append_summary(gate, &summary);
    html(to, "<a class=\"tally\" href=\"#checks\">%s</a>",
         judged              ? text_string(&summary)
         : model->in.against ? "not gated: no rule applies"
                             : "no rule applies to this run");
    text_free(&summary);
    if (model->in.against) {
        write_comparison_line(page);
        write_run_line(page, model->in.against, "A");
    }
    write_run_line(page, model->in.run, model->in.against ? "B" : NULL);
    html(to, "</div></header>\n");
}

static void write_since(report_page *page, const report_problem *problem) {
    text *to = &page->body;
    const run_record *bad = problem->first_bad;
    const run_record *good = problem->last_good;
    if (!bad && !good) {
        html(to, "<dt>Since</dt><dd class=\"faint\">%s</dd>",
             page->model->history.trends.count == 0 ? "Unknown: the store has no earlier night."
                                                    : "Unknown: its history shows no step.");
        return;
    }
    html(to, "<dt>Since</dt><dd>");
    if (problem->from_the_start) {
        html(to, "the first stored night, ");
    }
    if (bad) {
        write_night(to, bad);
        html(to, bad == &page->model->history.tonight ? ", this run. " : ", %s. ",
             date_of(bad->created_ms).string);
    }
    if (good) {
        html(to, "Last good: ");
        write_night(to, good);
        html(to, ", %s. ", date_of(good->created_ms).string);
    }
    if (bad && good && bad->commit && string_equal(bad->commit, good->commit) && !bad->dirty) {
        html(to, "The commit is the same, so look at the machine. ");
    }
    if (problem->trend && problem->trend->series->points.count >= FEWEST_SPARKLINE_NIGHTS) {
        html(to, "<a href=\"#history\" aria-label=\"History\">");
        write_sparkline(to, problem->trend);
        html(to, "</a>");
    }
    html(to, "</dd>");
}

static void write_causes(text *to, const report_problem *problem) {

    for (size_t i = 0; i < problem->causes.count; i++) {
        const report_cause *cause = &problem->causes.items[i];
        if (i == 0) {
            html(to, "<dt>Likely cause</dt>");
        }
        html(to, "<dd class=\"cause\"><span class=\"faint\">%s</span> ", cause->kind);
        if (cause->name) {
            (cause->is_kernel ? html_kernel : html_name)(to, cause->name);
        }
        html(to, " <span>%s</span></dd>", cause->detail);
    }
}

static void write_other_checks(text *to, const report_problem *problem) {
    size_t count = problem->checks.count;
    for (size_t i = 1; i < count && i < MOST_CHECKS_SHOWN; i++) {
        const gate_check *check = problem->checks.items[i];
        html(to, i == 1 ? "<dt>Also</dt><dd>" : "<dd>");
        if (!string_equal(check->title, problem->checks.items[0]->title)) {
            html(to, "<span class=\"faint\">%s:</span> ", check->title);
        }
        html(to, "%s</dd>", check->message);
    }
    if (count > MOST_CHECKS_SHOWN) {
        html(to, "<dd><a href=\"#checks\">and %zu more</a></dd>", count - MOST_CHECKS_SHOWN);
    }
}

static void write_problem(report_page *page, const report_problem *problem, bool open) {
    text *to = &page->body;
    const gate_check *first = problem->checks.items[0];
    html(to, "<details class=\"problem %s\"%s><summary>", check_state_name(problem->state),
         open ? " open" : "");
    write_state(to, problem->state);
    html(to, " <span><b>%s:</b> %s", problem->title, first->message);
    if (problem->first_bad && !problem->from_the_start) {
        html(to, " <small class=\"since\">since %s</small>", night_name(problem->first_bad).string);
    }
    html(to, "</span></summary><dl>");
    if (problem->result && (problem->state == CHECK_FAIL || problem->last_good)) {
        write_since(page, problem);
    }
    write_causes(to, problem);
    write_other_checks(to, problem);
    if (first->reason || first->file) {
        html(to, "<dt>Rule</dt><dd>%s ", first->reason);
        if (first->file) {
            html(to, "<small>%s:%d</small>", first->file, first->line);
        }
        html(to, "</dd>");
    }
    for (size_t i = 0; i < problem->checks.count; i++) {
        if (problem->checks.items[i]->accept) {
            html(to, "<dt>If intended</dt><dd><code class=\"command\">%s</code></dd>",
                 problem->checks.items[i]->accept);
            break;
        }
    }
    html(to, "</dl></details>\n");
}

static bool is_in_a_problem(const report_model *model, const char *warning) {
    for (size_t i = 0; i < model->problems.count && i < MODEL_MOST_EXPLAINED; i++) {
        if (strstr(model->problems.items[i].checks.items[0]->message, warning)) {
            return true;
        }
    }
    return false;
}

static void write_notes(report_page *page) {
    const report_model *model = page->model;
    const string_array *lists[] = {&model->changes.warnings, &model->in.run->warnings};
    text *to = &page->body;
    if (model->in.against && model->in.against->id == model->in.run->id) {
        html(to, "<p class=\"note\">A and B are the same run.</p>\n");
    }
    if (model->ranks.partial) {
        html(to,
             "<p class=\"aside\">This page shows the total and %zu ranks, those with a problem "
             "first. <code>kgate show --json</code> has every rank.</p>\n",
             model->ranks.count);
    }
    if (page->why_no_plots && *page->why_no_plots) {
        html(to, "<p class=\"note\">%s</p>\n", page->why_no_plots);
    }
    for (size_t i = 0; !was_judged(model) && !model->in.against && i < model->in.gate->notes.count;
         i++) {
        html(to, "<p class=\"aside\">%s</p>\n", model->in.gate->notes.items[i]);
    }
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count && i < MOST_WARNINGS_SHOWN; i++) {
            if (!is_in_a_problem(model, lists[list]->items[i])) {
                html(to, "<p class=\"note\">%s</p>\n", lists[list]->items[i]);
            }
        }
    }
    if (model->in.run->warnings.count > MOST_WARNINGS_SHOWN) {
        html(to, "<p class=\"note\"><a href=\"#about\">All %zu warnings</a></p>\n",
             model->in.run->warnings.count);
    }
}

void write_verdict(report_page *page) {
    const report_model *model = page->model;
    write_header(page);
    size_t count = was_judged(model) ? model->problems.count : 0;
    for (size_t i = 0; i < count && i < MODEL_MOST_EXPLAINED; i++) {
        const report_problem *problem = &model->problems.items[i];
        bool has_news = problem->state == CHECK_FAIL || (i == 0 && problem->last_good);
        write_problem(page, problem, has_news && i < MOST_OPEN_PROBLEMS);
    }
    if (count > MODEL_MOST_EXPLAINED) {
        html(&page->body,
             "<p class=\"note\"><a href=\"#checks\">%zu more, among the checks</a></p>\n",
             count - MODEL_MOST_EXPLAINED);
    }
    write_notes(page);
}
