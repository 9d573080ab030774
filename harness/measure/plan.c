#include "measure/plan.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

enum { MOST_CASES = 1024, NAME_BYTES = 160 };

typedef struct {
    char suite[NAME_BYTES]; /* empty for any suite */
    char key[NAME_BYTES];
    const char *values;
} setting;

static bool split_setting(const char *typed, setting *parts) {
    const char *equals = strchr(typed, '=');
    if (!equals || equals == typed || equals[1] == '\0') {
        return false;
    }
    const char *dot = memchr(typed, '.', (size_t)(equals - typed));
    const char *key = dot ? dot + 1 : typed;
    snprintf(parts->suite, sizeof parts->suite, "%.*s", dot ? (int)(dot - typed) : 0, typed);
    snprintf(parts->key, sizeof parts->key, "%.*s", (int)(equals - key), key);
    parts->values = equals + 1;
    return true;
}

static bool reaches(const setting *parts, const kg_suite *suite) {
    return parts->suite[0] == '\0' || string_equal(parts->suite, suite->name);
}

/* A setting that names the suite outranks one that does not. */
static const char *find_setting(const string_array *settings, const kg_suite *suite,
                                const char *key) {
    const char *values = NULL;
    for (size_t i = 0; i < settings->count; i++) {
        setting parts;
        if (split_setting(settings->items[i], &parts) && reaches(&parts, suite) &&
            string_equal(parts.key, key) && (!values || parts.suite[0])) {
            values = parts.values;
        }
    }
    return values;
}

bool plan_sets(const string_array *settings, const kg_suite *suite, const char *key) {
    return find_setting(settings, suite, key) != NULL;
}

static status check_setting(const suite_array *suites, const char *typed, failure *why) {
    setting parts;
    if (!split_setting(typed, &parts)) {
        return FAIL(why, STATUS_BAD_INPUT, "--set needs KEY=VALUE, not '%s'", typed);
    }
    const char *near = NULL;
    for (size_t i = 0; i < suites->count; i++) {
        const kg_suite *suite = suites->items[i];
        for (size_t j = 0; reaches(&parts, suite) && j < suite_param_count(suite); j++) {
            if (string_equal(parts.key, suite->params[j].name)) {
                return STATUS_OK;
            }
            near =
                string_resembles(parts.key, suite->params[j].name) ? suite->params[j].name : near;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "--set %s: no chosen suite has the parameter '%.*s'; %s%s%s",
                typed, (int)(parts.values - 1 - typed), typed,
                near ? "did you mean " : "see kgate list SUITE", near ? near : "", near ? "?" : "");
}

status plan_check_settings(const suite_array *suites, const string_array *settings, failure *why) {
    for (size_t i = 0; i < settings->count; i++) {
        const char *typed = settings->items[i];
        TRY(check_setting(suites, typed, why));
        size_t key_length = strcspn(typed, "=");
        for (size_t j = 0; j < i; j++) {
            if (strncmp(settings->items[j], typed, key_length + 1) == 0) {
                return FAIL(
                    why, STATUS_BAD_INPUT,
                    "--set gives %.*s twice; for several values write one list, as in k=1,5",
                    (int)key_length, typed);
            }
        }
    }
    return STATUS_OK;
}

/* Cuts the next part off `*rest`, without the spaces around it. NULL after the last. */
static char *next_part(char **rest, const char *separators) {
    char *part = strsep(rest, separators);
    if (part) {
        part += strspn(part, " ");
        for (char *end = part + strlen(part); end > part && end[-1] == ' '; end--) {
            end[-1] = '\0';
        }
    }
    return part;
}

static status spell_number(const kg_param *param, const char *typed, text *spelling, failure *why) {
    int64_t whole = 0;
    double real = 0;
    bool is_real = param->type == KG_PARAM_REAL;
    bool valid = is_real ? string_to_real(typed, &real) : string_to_integer(typed, &whole);
    real = is_real ? real : (double)whole;
    if (!valid || real < param->min || real > param->max) {
        return FAIL(why, STATUS_BAD_INPUT, "%s must be a %s from %.15g to %.15g, not '%s'",
                    param->name, is_real ? "number" : "whole number", param->min, param->max,
                    typed);
    }
    if (is_real) {
        text_format(spelling, "%.15g", real);
    } else {
        text_format(spelling, "%" PRId64, whole);
    }
    return STATUS_OK;
}

static status spell_choice(const kg_param *param, const char *typed, text *spelling, failure *why) {
    if (string_equal(param->choices, ANY_CHOICE)) {
        text_append(spelling, typed);
        return STATUS_OK;
    }
    for (const char *choice = param->choices; *choice; choice += *choice == '|') {
        size_t length = strcspn(choice, "|");
        if (length == strlen(typed) && strncasecmp(choice, typed, length) == 0) {
            text_append_bytes(spelling, choice, length);
            return STATUS_OK;
        }
        choice += length;
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s must be one of %s, not '%s'", param->name,
                param->choices, typed);
}

static status spell_value(const kg_param *param, char *typed, text *spelling, failure *why) {
    if (param->type == KG_PARAM_CHOICE) {
        return spell_choice(param, typed, spelling, why);
    }
    if (param->type != KG_PARAM_LIST) {
        return spell_number(param, typed, spelling, why);
    }
    char *rest = *typed ? typed : NULL;
    for (char *member; (member = next_part(&rest, ","));) {
        text_append(spelling, spelling->length > 0 ? "," : "");
        TRY(spell_number(param, member, spelling, why));
    }
    return STATUS_OK;
}

static bool contains(const string_array *values, const char *value) {
    for (size_t i = 0; i < values->count; i++) {
        if (string_equal(values->items[i], value)) {
            return true;
        }
    }
    return false;
}

static status parse_values(pool *strings, const kg_param *param, const char *typed,
                           string_array *values, failure *why) {
    char *rest = pool_copy(strings, typed);
    status outcome = rest ? STATUS_OK : FAIL_MEMORY(why);
    text spelling = {0};
    char *part;
    while (outcome == STATUS_OK && values->count <= MOST_CASES &&
           (part = next_part(&rest, param->type == KG_PARAM_LIST ? ";" : ",;"))) {
        text_clear(&spelling);
        outcome = spell_value(param, part, &spelling, why);
        if (outcome == STATUS_OK && !contains(values, text_string(&spelling))) {
            const char *value = pool_copy(strings, text_string(&spelling));
            bool kept = value && !spelling.exhausted && ARRAY_APPEND(values, value);
            outcome = kept ? STATUS_OK : FAIL_MEMORY(why);
        }
    }
    text_free(&spelling);
    return outcome;
}

typedef struct {
    string_array chosen, defaults;
} param_values;

static status choose_values(pool *strings, const kg_suite *suite, const kg_param *param,
                            const plan_request *request, param_values *values, failure *why) {
    const char *defaults = suite_default(suite, param, request->size);
    const char *typed = find_setting(&request->settings, suite, param->name);
    if (!typed && request->file) {
        typed = tensor_file_metadata(request->file, param->name);
    }
    TRY(parse_values(strings, param, defaults, &values->defaults, why));
    return parse_values(strings, param, typed ? typed : defaults, &values->chosen, why);
}

static status add_combinations(case_plan *plan, case_spec blank, const param_values *values,
                               failure *why) {
    size_t params = suite_param_count(blank.suite);
    size_t combinations = 1;
    for (size_t i = 0; i < params; i++) {
        combinations *= values[i].chosen.count;
        if (combinations > MOST_CASES) {
            return FAIL(why, STATUS_BAD_INPUT, "the lists make more than %d cases", MOST_CASES);
        }
    }
    for (size_t number = 0; number < combinations; number++) {
        case_spec spec = blank;
        size_t rest = number;
        for (size_t i = params; i-- > 0;) {
            spec.values[i] = values[i].chosen.items[rest % values[i].chosen.count];
            spec.custom |= !contains(&values[i].defaults, spec.values[i]);
            rest /= values[i].chosen.count;
        }
        if (!ARRAY_APPEND(&plan->cases, spec)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

status plan_add_suite(case_plan *plan, const kg_suite *suite, const plan_request *request,
                      failure *why) {
    param_values values[MOST_PARAMS] = {0};
    size_t params = suite_param_count(suite);
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < params; i++) {
        outcome = choose_values(&plan->strings, suite, &suite->params[i], request, &values[i], why);
    }
    if (outcome == STATUS_OK) {
        outcome =
            add_combinations(plan, (case_spec){.suite = suite, .file = request->file}, values, why);
    }
    for (size_t i = 0; i < params; i++) {
        ARRAY_FREE(&values[i].chosen);
        ARRAY_FREE(&values[i].defaults);
    }
    if (outcome != STATUS_OK) {
        failure_prefix(why, "%s", suite->name);
    }
    return outcome;
}

void plan_free(case_plan *plan) {
    pool_free(&plan->strings);
    ARRAY_FREE(&plan->cases);
}
