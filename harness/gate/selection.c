#include "gate/selection.h"

#include <ctype.h>
#include <strings.h>

#include "result/identity.h"
#include "result/order.h"

/* Whether the first level of `pattern` can stand for the `length` bytes of `name`. */
static bool level_admits(const char *pattern, const char *name, size_t length) {
    char *level = strndup(pattern, strcspn(pattern, "/"));
    char *whole = strndup(name, length);
    char *crossing = level ? strstr(level, "**") : NULL;
    if (crossing) {
        crossing[1] = '\0';
    }
    bool admits = !level || !whole || glob_match(level, whole);
    free(level);
    free(whole);
    return admits;
}

bool run_view_asked_for_variant(const run_view *view, const char *variant) {
    for (const char *at = view->variants; at && *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ", ");
        if (level_admits(variant, at, length)) {
            return true;
        }
        at += length;
    }
    return !view->variants;
}

static bool device_name_matches(const char *pattern, const char *name) {
    text lower[2] = {{0}};
    text_append(&lower[0], pattern);
    text_append_utf8(&lower[1], name);
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < lower[side].length; i++) {
            lower[side].bytes[i] = (char)tolower((unsigned char)lower[side].bytes[i]);
        }
    }
    bool matches = glob_match(text_string(&lower[0]), text_string(&lower[1]));
    text_free(&lower[0]);
    text_free(&lower[1]);
    return matches;
}

static bool passes_device(const gate_rule *rule, const run_record *run, text *cause) {
    if (rule->device && !string_equal(rule->device, run->device_kind)) {
        text_format(cause, "for device %s", rule->device);
    } else if (rule->device_name &&
               !(run->device_name && device_name_matches(rule->device_name, run->device_name))) {
        text_format(cause, "for the device named %s", rule->device_name);
    } else {
        return true;
    }
    return false;
}

static bool same_param_value(const char *wanted, const char *value) {
    double a = 0;
    double b = 0;
    return value && (strcasecmp(wanted, value) == 0 ||
                     (string_to_real(wanted, &a) && string_to_real(value, &b) && a == b));
}

static bool passes_params(const gate_rule *rule, const run_result *result) {
    bool passes = !(rule->default_params && result->custom_params);
    for (size_t i = 0; passes && i < rule->params.count; i++) {
        const key_value *wanted = &rule->params.items[i];
        passes = same_param_value(wanted->value, key_values_find(&result->params, wanted->key));
    }
    return passes;
}

/* A suite and a workload may share a name. Only a suite has a size. */
static bool covers_kind(const gate_rule *rule, const view_subject *subject) {
    return subject->suite ? !(rule->accepted && !rule->size) : !rule->claim;
}

static void append_as_one_level(text *name, const char *part, bool flattened) {
    size_t start = name->length;
    text_append_utf8(name, part);
    for (size_t i = start; flattened && i < name->length; i++) {
        name->bytes[i] = (char)(name->bytes[i] == '/' ? '\n' : name->bytes[i]);
    }
}

/* A slash within a workload's or a range's own name may be spelled out, but starts no level. */
static bool pattern_fits(const char *pattern, const run_view *view, size_t index) {
    const run_result *result = &view->run->results.items[index];
    bool fits = glob_match_levels(pattern, view->results[index].name);
    bool slashed = strchr(result->subject, '/') || (result->range && strchr(result->range, '/'));
    for (unsigned form = 1; slashed && !fits && form < 4; form++) {
        text name = {0};
        append_as_one_level(&name, result->subject, form & 1U);
        text_format(&name, "%s%s%s", result->variant ? "/" : "",
                    result->variant ? result->variant : "", result->range ? "/" : "");
        append_as_one_level(&name, result->range ? result->range : "", form & 2U);
        fits = glob_match_levels(pattern, text_string(&name));
        text_free(&name);
    }
    return fits;
}

static bool is_pattern(const gate_rule *rule) {
    return !rule->literal && strchr(rule->match, '*');
}

/* The results that the rule names, whatever its filters. */
static bool find_named(const gate_rule *rule, const run_view *view, rule_selection *selection) {
    bool pattern = is_pattern(rule);
    for (size_t i = pattern ? 0 : run_view_first_named(view, rule->match);
         i < view->run->results.count; i = pattern ? i + 1 : view->results[i].namesake) {
        if ((!pattern || pattern_fits(rule->match, view, i)) &&
            view->run->results.items[i].state != RESULT_SKIPPED &&
            covers_kind(rule, run_view_subject(view, i)) && !ARRAY_APPEND(&selection->results, i)) {
            return false;
        }
    }
    return true;
}

static bool spells_out(const gate_rule *rule, const view_subject *subject) {
    size_t length = strlen(subject->name);
    return string_starts_with(rule->match, subject->name) &&
           (rule->match[length] == '/' || rule->match[length] == '\0');
}

static bool concerns(const gate_rule *rule, const view_subject *subject) {
    bool starred = !rule->literal && rule->match[strcspn(rule->match, "*/")] == '*';
    return covers_kind(rule, subject) &&
           (spells_out(rule, subject) ||
            (starred && level_admits(rule->match, subject->name, strlen(subject->name))));
}

/* What a run holds of the suites or workloads that a rule concerns. */
typedef struct {
    bool asked, spelled_out, suite, named, ran, skipped, broken;
    bool params_pass, has_defaults, has_keys, near_key;
} rule_survey;

static rule_survey survey_run(const gate_rule *rule, const run_view *view, bool named) {
    bool filters = rule->default_params || rule->params.count > 0;
    rule_survey survey = {.named = named, .params_pass = !filters, .has_keys = !filters};
    for (size_t i = 0; i < view->subjects.count; i++) {
        const view_subject *subject = &view->subjects.items[i];
        if (concerns(rule, subject)) {
            survey.asked = true;
            survey.spelled_out |= spells_out(rule, subject);
            survey.suite |= subject->suite;
            survey.ran |= subject->ran;
            survey.skipped |= subject->skipped;
            survey.broken |= subject->broken;
        }
    }
    for (size_t i = 0; filters && survey.asked && i < view->run->results.count; i++) {
        const run_result *result = &view->run->results.items[i];
        bool concerned = concerns(rule, run_view_subject(view, i));
        bool has_keys = concerned;
        for (size_t j = 0; j < rule->params.count; j++) {
            const char *key = rule->params.items[j].key;
            bool has_key = key_values_find(&result->params, key) != NULL;
            has_keys &= has_key;
            for (size_t k = 0; concerned && !has_key && k < result->params.count; k++) {
                survey.near_key |=
                    strlen(key) > 3 && string_resembles(key, result->params.items[k].key);
            }
        }
        survey.has_keys |= has_keys;
        survey.has_defaults |= concerned && !result->custom_params;
        survey.params_pass |= concerned && passes_params(rule, result);
    }
    return survey;
}

/* Whether the run was never meant to hold what the rule is about. */
static bool is_out_of_scope(const gate_rule *rule, const run_view *view, const rule_survey *survey,
                            text *cause) {
    int subject_length = (int)strcspn(rule->match, "/");
    const char *variant = strchr(rule->match, '/');
    if (survey->broken && !survey->named) {
        text_format(cause, "part of %.*s gave no results", subject_length, rule->match);
    } else if (rule->by_default && !survey->named &&
               strspn(rule->match, "*") == (size_t)subject_length && !rule->literal) {
        text_append(cause, "the run has no such result");
    } else if (rule->by_default && !survey->asked) {
        text_format(cause, "the run did not ask for %s%.*s", rule->claim ? "the suite " : "",
                    subject_length, rule->match);
    } else if (rule->by_default && survey->suite && variant &&
               !run_view_asked_for_variant(view, variant + 1)) {
        text_format(cause, "the run asked only for variant %s", view->variants);
    } else {
        return false;
    }
    return true;
}

static rule_reach reach_by_params(const gate_rule *rule, const run_view *view,
                                  const rule_survey *survey, text *cause) {
    if (!survey->has_keys && (survey->spelled_out || (survey->near_key && survey->named))) {
        text_format(cause, "its params name a parameter that the %s does not have",
                    survey->suite ? "suite" : "workload");
        return RULE_MATCHES_NOTHING;
    }
    bool defaults_moved =
        rule->accepted && rule->default_params && survey->has_defaults && !view->has_set;
    text_append(cause, defaults_moved ? "the suite no longer has these default parameters"
                       : rule->default_params && !survey->has_defaults ? "for default parameters"
                                                                       : "for other parameters");
    return defaults_moved ? RULE_MATCHES_NOTHING : RULE_NOT_APPLICABLE;
}

static rule_reach explain_absence(const gate_rule *rule, const run_view *view, bool named,
                                  text *cause) {
    rule_survey survey = survey_run(rule, view, named);
    if (survey.skipped && !survey.ran) {
        text_format(cause, "%.*s was skipped", (int)strcspn(rule->match, "/"), rule->match);
        return RULE_SKIPPED;
    }
    if (is_out_of_scope(rule, view, &survey, cause)) {
        return RULE_NOT_APPLICABLE;
    }
    if (survey.ran && !survey.params_pass) {
        return reach_by_params(rule, view, &survey, cause);
    }
    text_append(cause, view->run->results.count == 0 ? "the run has no results"
                       : !named                      ? "the run has no result of this name"
                                : "no result of this name has these parameters and this rank");
    /* Nobody mistyped an accepted rule. */
    for (size_t i = 0; !named && !rule->accepted && i < view->run->results.count; i++) {
        if (string_resembles(rule->match, view->results[i].name)) {
            text_format(cause, "; did you mean %s?", view->results[i].name);
            break;
        }
    }
    return RULE_MATCHES_NOTHING;
}

/* Keeps the results that pass the rule's filters, and names the first of its ranks that none has.
 */
static bool filter_results(const gate_rule *rule, const run_record *run,
                           rule_selection *selection) {
    int *ranks = calloc(selection->results.count + 1, sizeof *ranks);
    size_t kept = 0;
    bool params_pass = false;
    for (size_t i = 0; ranks && i < selection->results.count; i++) {
        const run_result *result = &run->results.items[selection->results.items[i]];
        params_pass |= passes_params(rule, result);
        if (passes_params(rule, result) && rule_takes_rank(rule, result->rank)) {
            ranks[kept] = result->rank;
            selection->results.items[kept++] = selection->results.items[i];
        }
    }
    selection->results.count = kept;
    if (!ranks) {
        return false;
    }
    qsort(ranks, kept, sizeof *ranks, int_order);
    for (size_t i = 0; params_pass && i < rule->ranks.count && selection->cause.length == 0; i++) {
        int rank = rule->ranks.items[i].first;
        while (rank <= rule->ranks.items[i].last &&
               bsearch(&rank, ranks, kept, sizeof *ranks, int_order)) {
            rank++;
        }
        if (rank == NO_RANK) {
            text_append(&selection->cause, "the run has no result without a rank");
        } else if (rank <= rule->ranks.items[i].last) {
            text_format(&selection->cause, "the run has no rank %d", rank);
        }
    }
    free(ranks);
    return true;
}

static rule_reach reach_of_other_run(const gate_rule *rule, const run_view *view,
                                     rule_selection *selection) {
    const view_subject *named =
        selection->results.count > 0 ? run_view_subject(view, selection->results.items[0]) : NULL;
    if (!passes_device(rule, view->run, &selection->cause)) {
        selection->subject = named ? (size_t)(named - view->subjects.items) : 0;
        return named ? RULE_FOR_OTHER_DEVICE : RULE_NOT_APPLICABLE;
    }
    if (!rule->size || string_equal(rule->size, view->run->size)) {
        return RULE_APPLIES;
    }
    if (named && !named->suite && !rule->accepted &&
        (spells_out(rule, named) || !string_ends_with(rule->match, "*"))) {
        text_format(&selection->cause, "it is for size %s, and a workload has no size", rule->size);
        return RULE_MATCHES_NOTHING;
    }
    text_format(&selection->cause, "for size %s", rule->size);
    return RULE_NOT_APPLICABLE;
}

status rule_select(const gate_rule *rule, const run_view *view, rule_selection *selection,
                   failure *why) {
    selection->results.count = 0;
    text_clear(&selection->cause);
    if (!find_named(rule, view, selection)) {
        return FAIL_MEMORY(why);
    }
    bool named = selection->results.count > 0;
    selection->reach = reach_of_other_run(rule, view, selection);
    if (selection->reach != RULE_APPLIES) {
        selection->results.count = 0;
    } else if (!filter_results(rule, view->run, selection)) {
        return FAIL_MEMORY(why);
    } else if (selection->results.count == 0) {
        selection->reach = selection->cause.length > 0
                               ? RULE_MATCHES_NOTHING
                               : explain_absence(rule, view, named, &selection->cause);
    }
    return selection->cause.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

void rule_selection_free(rule_selection *selection) {
    ARRAY_FREE(&selection->results);
    text_free(&selection->cause);
}

bool rule_counted_otherwise(const gate_rule *rule, const run_view *view, size_t result) {
    run_subject then = run_view_subject(view, result)->subject;
    then.counting = rule->counted_with;
    run_identity accepted = identity_of(view->run, &then);
    run_identity now = identity_of(view->run, &run_view_subject(view, result)->subject);
    return (rule->accepted || rule->claim || rule->counted_with) &&
           identity_differences(&accepted, &now);
}

const char *counting_shown(const char *options) {
    return options && *options ? options : "no options";
}
