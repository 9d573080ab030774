#include "measure/registry.h"

#include <ctype.h>
#include <dlfcn.h>

#include "base/array.h"
#include "base/files.h"

/* The build lists the folders of suites/ in suites.inc. */
#define ENTRY(name)                                                                                \
    extern const kg_suite name##_suite;                                                            \
    extern const char *const name##_medium[] __attribute__((weak));
#include "suites.inc"
#undef ENTRY

const kg_suite *const builtin_suites[] = {
#define ENTRY(name) &name##_suite,
#include "suites.inc"
#undef ENTRY
    NULL,
};

const char *const suite_size_names[SIZE_COUNT] = {"smoke", "medium", "full"};

typedef struct {
    const kg_suite *suite;
    const char *const *settings;
} medium_size;

static const medium_size builtin_mediums[] = {
#define ENTRY(name) {&name##_suite, name##_medium},
#include "suites.inc"
#undef ENTRY
};
static ARRAY(medium_size) loaded_mediums;

status suite_size_read(const char *name, suite_size *size, failure *why) {
    for (*size = SIZE_SMOKE; *size < SIZE_COUNT; ++*size) {
        if (string_equal(name, suite_size_names[*size])) {
            return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "--size must be smoke, medium or full, not '%s'", name);
}

/* NULL unless the setting is this parameter's. */
static const char *value_in(const char *setting, const kg_param *param) {
    size_t length = strlen(param->name);
    return string_starts_with(setting, param->name) && setting[length] == '=' ? setting + length + 1
                                                                              : NULL;
}

static const char *const *medium_of(const kg_suite *suite) {
    for (size_t i = 0; i < COUNT_OF(builtin_mediums); i++) {
        if (builtin_mediums[i].suite == suite) {
            return builtin_mediums[i].settings;
        }
    }
    for (size_t i = loaded_mediums.count; i-- > 0;) {
        if (loaded_mediums.items[i].suite == suite) {
            return loaded_mediums.items[i].settings;
        }
    }
    return NULL;
}

const char *suite_default(const kg_suite *suite, const kg_param *param, suite_size size) {
    for (const char *const *at = size == SIZE_MEDIUM ? medium_of(suite) : NULL; at && *at; at++) {
        if (value_in(*at, param)) {
            return value_in(*at, param);
        }
    }
    return size == SIZE_SMOKE ? param->smoke : param->full;
}

status suite_set_medium(const kg_suite *suite, const char *const *settings, failure *why) {
    for (const char *const *at = settings; at && *at; at++) {
        const kg_param *param = suite->params;
        while (param && param->name && !value_in(*at, param)) {
            param++;
        }
        if (!param || !param->name) {
            return FAIL(why, STATUS_BAD_INPUT,
                        "'%s' in kgate_medium is not KEY=VALUE for one of its parameters", *at);
        }
    }
    medium_size medium = {suite, settings};
    return ARRAY_APPEND(&loaded_mediums, medium) ? STATUS_OK : FAIL_MEMORY(why);
}

size_t suite_variant_count(const kg_suite *suite) {
    size_t count = 0;
    while (suite->variants && suite->variants[count].name) {
        count++;
    }
    return count;
}

size_t suite_param_count(const kg_suite *suite) {
    size_t count = 0;
    while (suite->params && suite->params[count].name) {
        count++;
    }
    return count;
}

int suite_variant_index(const kg_suite *suite, const char *name) {
    for (int i = 0; suite->variants && suite->variants[i].name; i++) {
        if (string_equal(suite->variants[i].name, name)) {
            return i;
        }
    }
    return -1;
}

int suite_param_index(const kg_suite *suite, const char *name) {
    for (int i = 0; suite->params && suite->params[i].name; i++) {
        if (string_equal(suite->params[i].name, name)) {
            return i;
        }
    }
    return -1;
}

/* Names are parts of result names, rule patterns and --set, so they hold none of their marks. */
static status check_name(const char *what, const char *name, failure *why) {
    enum { LONGEST = 63 };
    bool valid = name && *name && strlen(name) <= LONGEST;
    for (const char *at = name; valid && *at; at++) {
        valid = isalnum((unsigned char)*at) || *at == '-' || *at == '_';
    }
    if (!valid) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "the %s's name '%s' must be 1 to %d letters, digits, '-' or '_'", what,
                    name ? name : "", LONGEST);
    }
    return STATUS_OK;
}

static status check_variants(const kg_suite *suite, failure *why) {
    size_t count = suite_variant_count(suite);
    if (count == 0 || !string_equal(suite->variants[0].name, "baseline")) {
        return FAIL(why, STATUS_BAD_INPUT, "the first of its variants must be 'baseline'");
    }
    if (count > MOST_VARIANTS) {
        return FAIL(why, STATUS_BAD_INPUT, "it has more than %d variants", MOST_VARIANTS);
    }
    for (size_t i = 0; i < count; i++) {
        const kg_variant *variant = &suite->variants[i];
        TRY(check_name("variant", variant->name, why));
        if (suite_variant_index(suite, variant->name) != (int)i) {
            return FAIL(why, STATUS_BAD_INPUT, "two variants are named %s", variant->name);
        }
        if (!variant->run) {
            return FAIL(why, STATUS_BAD_INPUT, "the variant %s has no run hook", variant->name);
        }
    }
    return STATUS_OK;
}

static status check_params(const kg_suite *suite, failure *why) {
    size_t count = suite_param_count(suite);
    if (count > MOST_PARAMS) {
        return FAIL(why, STATUS_BAD_INPUT, "it has more than %d parameters", MOST_PARAMS);
    }
    for (size_t i = 0; i < count; i++) {
        const kg_param *param = &suite->params[i];
        TRY(check_name("parameter", param->name, why));
        if (suite_param_index(suite, param->name) != (int)i) {
            return FAIL(why, STATUS_BAD_INPUT, "two parameters are named %s", param->name);
        }
        if (!param->smoke || !param->full) {
            return FAIL(why, STATUS_BAD_INPUT, "the parameter %s needs a smoke and a full value",
                        param->name);
        }
        if (param->type == KG_PARAM_CHOICE && !param->choices) {
            return FAIL(why, STATUS_BAD_INPUT, "the parameter %s has no choices", param->name);
        }
    }
    return STATUS_OK;
}

status suite_validate(const kg_suite *suite, failure *why) {
    if (suite->interface_version != KG_INTERFACE_VERSION) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "its interface_version is %d, and this kgate has version %d; set it to "
                    "KG_INTERFACE_VERSION and rebuild against this kgate.h",
                    suite->interface_version, KG_INTERFACE_VERSION);
    }
    TRY(check_name("suite", suite->name, why));
    if (!suite->setup || !suite->reference) {
        return FAIL(why, STATUS_BAD_INPUT, "it has no %s hook",
                    suite->setup ? "reference" : "setup");
    }
    TRY(check_variants(suite, why));
    return check_params(suite, why);
}

static const kg_suite *find_builtin(const char *name, bool (*matches)(const char *, const char *)) {
    const kg_suite *const *suite = builtin_suites;
    while (*suite && !matches(name, (*suite)->name)) {
        suite++;
    }
    return *suite;
}

status suite_validate_own(const kg_suite *suite, failure *why) {
    TRY(suite_validate(suite, why));
    return find_builtin(suite->name, string_equal)
               ? FAIL(why, STATUS_BAD_INPUT, "%s is the name of a built-in suite", suite->name)
               : STATUS_OK;
}

static status load_shared(const char *name, const kg_suite **suite, failure *why) {
    file_path path;
    /* Without a slash, dlopen would search the system's libraries. */
    TRY(path_format(&path, why, "%s%s", strchr(name, '/') ? "" : "./", name));
    void *library = dlopen(path.string, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot load the suite %s", dlerror());
    }
    *suite = dlsym(library, "kgate_suite");
    status outcome = *suite ? suite_validate_own(*suite, why)
                            : FAIL(why, STATUS_BAD_INPUT, "it does not define kgate_suite");
    if (outcome == STATUS_OK) {
        outcome = suite_set_medium(*suite, dlsym(library, "kgate_medium"), why);
    }
    if (outcome != STATUS_OK) {
        failure_prefix(why, "%s", name);
    }
    return outcome;
}

status suite_find(const char *name, const kg_suite **suite, failure *why) {
    if (strchr(name, '/') || string_ends_with(name, ".so")) {
        return load_shared(name, suite, why);
    }
    *suite = find_builtin(name, string_equal);
    if (*suite) {
        return suite_validate(*suite, why);
    }
    const kg_suite *near = find_builtin(name, string_resembles);
    if (near) {
        return FAIL(why, STATUS_BAD_INPUT, "there is no suite '%s'; did you mean %s?", name,
                    near->name);
    }
    return FAIL(why, STATUS_BAD_INPUT, "there is no suite '%s'; see kgate list", name);
}
