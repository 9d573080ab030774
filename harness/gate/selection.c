#include "gate/selection.h"

#include <ctype.h>
#include <strings.h>

#include "result/counting.h"

static const char *copy_as_utf8(pool *memory, const char *string) {
    text clean = {0};
    text_append_utf8(&clean, string);
    const char *copy = clean.exhausted ? NULL : pool_copy(memory, text_string(&clean));
    text_free(&clean);
    return copy;
}

/* Its place in the view's subjects, or SIZE_MAX when out of memory. */
static size_t add_subject(run_view *view, const char *name) {
    view_subject subject = {.name = copy_as_utf8(&view->memory, name)};
    for (size_t i = 0; i < view->subjects.count; i++) {
        if (string_equal(view->subjects.items[i].name, subject.name)) {
            return i;
        }
    }
    subject.options = counting_options(&view->run->settings, name, &view->memory);
    return !view->memory.exhausted && subject.name && ARRAY_APPEND(&view->subjects, subject)
               ? view->subjects.count - 1
               : SIZE_MAX;
}

status run_view_open(const run_record *run, run_view *view, failure *why) {
    *view = (run_view){.run = run, .variants = key_values_find(&run->settings, "variant")};
    view->has_set = key_values_find(&run->settings, "set") != NULL;
    view->untimed = string_equal(key_values_find(&run->settings, "rounds"), "0");
    view->names = pool_alloc(&view->memory, run->results.count + 1, sizeof *view->names);
    view->subject_of = pool_alloc(&view->memory, run->results.count + 1, sizeof *view->subject_of);
    bool enough_memory = view->names && view->subject_of;
    for (size_t i = 0; enough_memory && i < run->subjects.count; i++) {
        enough_memory = add_subject(view, run->subjects.items[i].name) != SIZE_MAX;
    }
    for (size_t i = 0; enough_memory && i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        view->names[i] = copy_as_utf8(&view->memory, result->name);
        view->subject_of[i] = add_subject(view, result->subject);
        enough_memory = view->names[i] && view->subject_of[i] != SIZE_MAX;
        if (enough_memory && (result->variant || result->state == RESULT_SKIPPED)) {
            view->subjects.items[view->subject_of[i]].suite = true;
        }
    }
    return enough_memory ? STATUS_OK : FAIL_MEMORY(why);
}

void run_view_free(run_view *view) {
    ARRAY_FREE(&view->subjects);
    pool_free(&view->memory);
}

bool run_mixes_gpus(const run_record *run) {
    return run->group && run->size && !run->device_name && !string_equal(run->device_kind, "cpu");
}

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

bool run_view_param_varies(const run_view *view, size_t result, const key_value *param) {
    for (size_t i = 0; i < view->run->results.count; i++) {
        if (view->subject_of[i] == view->subject_of[result] &&
            !string_equal(key_values_find(&view->run->results.items[i].params, param->key),
                          param->value)) {
            return true;
        }
    }
    return false;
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

static bool passes_run_filters(const gate_rule *rule, const run_record *run, text *cause) {
    if (rule->device && !string_equal(rule->device, run->device_kind)) {
        text_format(cause, "for device %s", rule->device);
    } else if (rule->device_name &&
               !(run->device_name && device_name_matches(rule->device_name, run->device_name))) {
        text_format(cause, "for the device named %s", rule->device_name);
    } else if (rule->size && !string_equal(rule->size, run->size)) {
        text_format(cause, "for size %s", rule->size);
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

static bool passes_rank(const gate_rule *rule, const run_result *result) {
    return rule->rank == ANY_RANK || rule->rank == result->rank;
}

/* A suite and a workload may share a name. Only a suite has a size. */
static bool covers_kind(const gate_rule *rule, const view_subject *subject) {
    return subject->suite ? !(rule->accepted && !rule->size) : !rule->claim;
}

static bool names_result(const gate_rule *rule, const run_view *view, size_t result) {
    const char *name = view->names[result];
    return (rule->literal ? string_equal(rule->match, name)
                          : glob_match_levels(rule->match, name)) &&
           view->run->results.items[result].state != RESULT_SKIPPED &&
           covers_kind(rule, &view->subjects.items[view->subject_of[result]]);
}

bool rule_selects(const gate_rule *rule, const run_view *view, size_t result) {
    const run_result *candidate = &view->run->results.items[result];
    return names_result(rule, view, result) && passes_params(rule, candidate) &&
           passes_rank(rule, candidate);
}

bool rule_counted_otherwise(const gate_rule *rule, const run_view *view, size_t result) {
    return (rule->accepted || rule->claim || rule->counted_with) &&
           !string_equal(rule->counted_with ? rule->counted_with : "",
                         view->subjects.items[view->subject_of[result]].options);
}

static bool concerns(const gate_rule *rule, const view_subject *subject) {
    size_t length = strlen(subject->name);
    bool spelled_out = string_starts_with(rule->match, subject->name) &&
                       (rule->match[length] == '/' || rule->match[length] == '\0');
    bool starred = !rule->literal && rule->match[strcspn(rule->match, "*/")] == '*';
    return covers_kind(rule, subject) &&
           (spelled_out || (starred && level_admits(rule->match, subject->name, length)));
}

/* What a run holds of the suites or workloads that a rule concerns. */
typedef struct {
    bool asked, suite, named, ran, skipped, broken;
    bool params_pass, rank_passes, has_defaults, has_keys;
} rule_survey;

static void survey_result(const gate_rule *rule, const run_result *result, rule_survey *survey) {
    bool has_keys = true;
    for (size_t i = 0; i < rule->params.count; i++) {
        has_keys &= key_values_find(&result->params, rule->params.items[i].key) != NULL;
    }
    survey->has_keys |= has_keys;
    survey->has_defaults |= !result->custom_params;
    survey->params_pass |= passes_params(rule, result);
    survey->rank_passes |= passes_params(rule, result) && passes_rank(rule, result);
}

static rule_survey survey_run(const gate_rule *rule, const run_view *view) {
    rule_survey survey = {0};
    for (size_t i = 0; i < view->subjects.count; i++) {
        bool concerned = concerns(rule, &view->subjects.items[i]);
        survey.asked |= concerned;
        survey.suite |= concerned && view->subjects.items[i].suite;
    }
    for (size_t i = 0; i < view->run->results.count; i++) {
        const run_result *result = &view->run->results.items[i];
        if (survey.asked && !concerns(rule, &view->subjects.items[view->subject_of[i]])) {
            continue;
        }
        survey.named |= names_result(rule, view, i);
        survey.skipped |= survey.asked && result->state == RESULT_SKIPPED;
        survey.ran |= result->state != RESULT_SKIPPED;
        survey.broken |=
            survey.asked && (result->state == RESULT_WRONG || result->state == RESULT_ERROR);
        survey_result(rule, result, &survey);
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

static rule_reach reach_by_filters(const gate_rule *rule, const run_view *view,
                                   const rule_survey *survey, text *cause) {
    bool about_one_suite = survey->suite && !strchr(rule->match, '*');
    if (!survey->has_keys && about_one_suite) {
        text_append(cause, "its params name a parameter that the suite does not have");
        return RULE_MATCHES_NOTHING;
    }
    if (!survey->params_pass) {
        bool defaults_moved =
            rule->accepted && rule->default_params && survey->has_defaults && !view->has_set;
        text_append(cause, defaults_moved ? "the suite no longer has these default parameters"
                           : rule->default_params && !survey->has_defaults
                               ? "for default parameters"
                               : "for other parameters");
        return defaults_moved ? RULE_MATCHES_NOTHING : RULE_NOT_APPLICABLE;
    }
    if (!survey->rank_passes && rule->rank == NO_RANK) {
        text_append(cause, "for results without a rank");
        return RULE_NOT_APPLICABLE;
    }
    if (!survey->rank_passes) {
        /* A rank that was accepted and is gone is lost data. */
        text_format(cause, "%s rank %d", rule->accepted ? "the run has no" : "for", rule->rank);
        return rule->accepted ? RULE_MATCHES_NOTHING : RULE_NOT_APPLICABLE;
    }
    text_append(cause, survey->named ? "no result of this name has these parameters and this rank"
                                     : "the run has no result of this name");
    /* Nobody mistyped an accepted rule. */
    for (size_t i = 0; !survey->named && !rule->accepted && i < view->run->results.count; i++) {
        if (string_resembles(rule->match, view->names[i])) {
            text_format(cause, "; did you mean %s?", view->names[i]);
            break;
        }
    }
    return RULE_MATCHES_NOTHING;
}

rule_reach rule_reach_in(const gate_rule *rule, const run_view *view, text *cause) {
    if (!passes_run_filters(rule, view->run, cause)) {
        return RULE_NOT_APPLICABLE;
    }
    for (size_t i = 0; i < view->run->results.count; i++) {
        if (rule_selects(rule, view, i)) {
            return RULE_APPLIES;
        }
    }
    rule_survey survey = survey_run(rule, view);
    if (survey.skipped && !survey.ran) {
        text_format(cause, "%.*s was skipped", (int)strcspn(rule->match, "/"), rule->match);
        return RULE_SKIPPED;
    }
    if (is_out_of_scope(rule, view, &survey, cause)) {
        return RULE_NOT_APPLICABLE;
    }
    if (!survey.ran) {
        text_append(cause, "the run has no results");
        return RULE_MATCHES_NOTHING;
    }
    return reach_by_filters(rule, view, &survey, cause);
}
