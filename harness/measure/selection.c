#include "measure/selection.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "measure/python_file.h"

#define ENTRY(name) name,
const char *const builtin_python_suites[] = {
#include "python_suites.inc"
    NULL};

static bool is_builtin_python(const char *name) {
    const char *const *known = builtin_python_suites;
    while (*known && !string_equal(*known, name)) {
        known++;
    }
    return *known != NULL;
}

static bool is_python_file(const char *name) {
    return string_ends_with(name, ".py") || is_builtin_python(name);
}

static status find_python_file(const char **name, pool *strings, failure *why) {
    file_path folder;
    if (is_builtin_python(*name)) {
        TRY(path_installed("lib/kgate/suites", &folder, why));
        *name = pool_format(strings, "%s/%s.py", folder.string, *name);
    }
    return *name ? STATUS_OK : FAIL_MEMORY(why);
}

static bool only_python(const string_array *names) {
    bool only = names->count > 0;
    for (size_t i = 0; i < names->count; i++) {
        only &= is_python_file(names->items[i]);
    }
    return only;
}

/* A driver or a framework can take long to start, and that is no step of a suite. */
static worker_watch patient(const suite_request *request) {
    double asked_s = request->watch.timeout_s;
    return (worker_watch){asked_s > DEFAULT_TIMEOUT_S ? asked_s : DEFAULT_TIMEOUT_S,
                          request->watch.show};
}

static status add_named(const suite_request *request, const char *name, suite_selection *chosen,
                        failure *why) {
    if (is_python_file(name)) {
        TRY(find_python_file(&name, &chosen->strings, why));
        python_file file = {request->python ? request->python : "python3", name};
        worker_watch watch = patient(request);
        return python_file_load(&file, chosen->runner.device.choice, &watch, &chosen->strings,
                                &chosen->suites, why);
    }
    const kg_suite *suite;
    TRY(suite_find(name, &suite, why));
    return ARRAY_APPEND(&chosen->suites, suite) ? STATUS_OK : FAIL_MEMORY(why);
}

static status drop_repeats(suite_array *suites, failure *why) {
    size_t kept = 0;
    for (size_t i = 0; i < suites->count; i++) {
        const kg_suite *suite = suites->items[i];
        size_t same = 0;
        while (same < kept && !string_equal(suites->items[same]->name, suite->name)) {
            same++;
        }
        if (same == kept) {
            suites->items[kept++] = suite;
        } else if (suites->items[same] != suite) {
            return FAIL(why, STATUS_BAD_INPUT, "two of the suites are named %s", suite->name);
        }
    }
    suites->count = kept;
    return STATUS_OK;
}

status selection_find(const suite_request *request, suite_selection *chosen, failure *why) {
    for (size_t i = 0; request->names.count == 0 && builtin_suites[i]; i++) {
        TRY(add_named(request, builtin_suites[i]->name, chosen, why));
    }
    for (size_t i = 0; i < request->names.count; i++) {
        TRY(add_named(request, request->names.items[i], chosen, why));
    }
    return drop_repeats(&chosen->suites, why);
}

/* Only an operand may be a path: a data file never causes code to be loaded. */
static status keep_suite_of_file(const suite_request *request, suite_array *suites, failure *why) {
    const char *name = tensor_file_metadata(request->file, "suite");
    bool has_output = false;
    for (size_t i = 0; i < request->file->tensors.count; i++) {
        has_output |= string_starts_with(request->file->tensors.items[i]->name, "out.");
    }
    if (!name || !has_output) {
        return FAIL(why, STATUS_BAD_INPUT, "%s",
                    name ? "it has no out.* tensor to check" : "its metadata names no suite");
    }
    for (size_t i = 0; i < suites->count; i++) {
        if (string_equal(suites->items[i]->name, name)) {
            suites->items[0] = suites->items[i];
            suites->count = 1;
            return python_suite_of(suites->items[0])
                       ? FAIL(why, STATUS_BAD_INPUT, "%s is in Python, and makes its own inputs",
                              name)
                       : STATUS_OK;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "it is for the suite '%s', which is %s", name,
                request->names.count ? "not among those named" : "not built in: name its .so too");
}

static status add_variant(suite_selection *chosen, const char *name, failure *why) {
    bool known = false;
    for (size_t i = 0; i < chosen->suites.count; i++) {
        known |= suite_variant_index(chosen->suites.items[i], name) >= 0;
    }
    if (!known) {
        return FAIL(why, STATUS_BAD_INPUT, "no chosen suite has the variant '%s'; see kgate list",
                    name);
    }
    return ARRAY_APPEND(&chosen->runner.variants, name) ? STATUS_OK : FAIL_MEMORY(why);
}

static status choose_suites(const suite_request *request, suite_selection *chosen, failure *why) {
    TRY(selection_find(request, chosen, why));
    chosen->request.file = request->file;
    if (request->file) {
        TRY(keep_suite_of_file(request, &chosen->suites, why));
    }
    for (size_t i = 0; i < request->variants.count; i++) {
        char *rest = pool_copy(&chosen->strings, request->variants.items[i]);
        if (!rest) {
            return FAIL_MEMORY(why);
        }
        while (rest) {
            TRY(add_variant(chosen, strsep(&rest, ","), why));
        }
    }
    for (size_t i = 0; i < request->settings.count; i++) {
        if (!ARRAY_APPEND(&chosen->request.settings, request->settings.items[i])) {
            return FAIL_MEMORY(why);
        }
    }
    return plan_check_settings(&chosen->suites, &chosen->request.settings, why);
}

static status choose_dry_gpu(const suite_request *request, const char *typed, suite_runner *runner,
                             failure *why) {
    if (!only_python(&request->names)) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "a dry run takes only suites in Python; --device cpu counts a C suite's work");
    }
    if (!request->may_be_dry) {
        return FAIL(why, STATUS_BAD_INPUT, "a dry run has no outputs or times; use cpu or cuda");
    }
    TRY(dry_settings_read(typed, 1, request->values, &runner->dry, why));
    snprintf(runner->device.name, sizeof runner->device.name, "%s", runner->dry.gpu->name);
    return STATUS_OK;
}

/* Without a GPU, "auto" takes what counts the most: the CPU for C, and a dry run for Python. */
static status choose_device(const suite_request *request, suite_runner *runner, failure *why) {
    const char *typed = request->device ? request->device : "auto";
    worker_watch watch = patient(request);
    if (dry_is_meant(typed)) {
        return choose_dry_gpu(request, typed, runner, why);
    }
    int64_t index = 0;
    bool automatic = string_equal(typed, "auto");
    bool names_gpu =
        automatic || string_equal(typed, "cuda") ||
        (string_starts_with(typed, "cuda:") && string_to_integer(typed + strlen("cuda:"), &index) &&
         index == (uint8_t)index);
    if (!names_gpu || !only_python(&request->names)) {
        return survey_device(typed, request->strict, &watch, &runner->device, why);
    }
    failure no_gpu;
    if (python_survey_gpu((int)index, &watch, &runner->device, &no_gpu) == STATUS_OK) {
        return STATUS_OK;
    }
    TRY(interrupt_check(why));
    if (!automatic) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot use the cuda device: %s", no_gpu.message);
    }
    TRY(request->may_be_dry ? choose_dry_gpu(request, "dry", runner, why)
                            : survey_device("cpu", false, &watch, &runner->device, why));
    runner->device.no_gpu = no_gpu;
    return STATUS_OK;
}

status selection_begin(const suite_request *request, suite_selection *chosen, failure *why) {
    suite_runner *runner = &chosen->runner;
    const char *size = request->size;
    TRY(size ? suite_size_read(size, &chosen->request.size, why) : STATUS_OK);
    runner->watch = request->watch;
    interrupt_catch();
    /* A Python suite is called to learn its variants, and needs its device for that. */
    bool device_first = only_python(&request->names);
    TRY(device_first ? choose_device(request, runner, why) : STATUS_OK);
    TRY(choose_suites(request, chosen, why));
    TRY(device_first ? STATUS_OK : choose_device(request, runner, why));
    if (request->values && !runner->dry.gpu) {
        return FAIL(why, STATUS_BAD_INPUT, "--values needs --device dry");
    }
    bool like_gpu = runner->device.choice.cuda || runner->dry.gpu;
    if (!size) {
        chosen->request.size = request->full_on_gpu && like_gpu ? SIZE_FULL : SIZE_SMOKE;
    }
    runner->size = suite_size_names[chosen->request.size];
    return STATUS_OK;
}

static bool has_wanted_variant(const suite_runner *runner, const kg_suite *suite) {
    bool wanted = runner->variants.count == 0;
    for (size_t i = 0; i < runner->variants.count; i++) {
        wanted |= suite_variant_index(suite, runner->variants.items[i]) >= 0;
    }
    return wanted;
}

status selection_plan(suite_selection *chosen, failure *why) {
    for (size_t i = 0; i < chosen->suites.count; i++) {
        if (has_wanted_variant(&chosen->runner, chosen->suites.items[i])) {
            TRY(plan_add_suite(&chosen->plan, chosen->suites.items[i], &chosen->request, why));
        }
    }
    return runner_validate(&chosen->runner, &chosen->plan, why);
}

status selection_plan_second_modes(suite_selection *chosen, failure *why) {
    string_array *settings = &chosen->request.settings;
    for (size_t i = 0; i < chosen->suites.count; i++) {
        const kg_suite *suite = chosen->suites.items[i];
        const char *also = suite->verify_also;
        const char *key = also ? pool_copy_bytes(&chosen->strings, also, strcspn(also, "=")) : NULL;
        if (!key || plan_sets(settings, suite, key)) {
            continue;
        }
        if (!ARRAY_APPEND(settings, also)) {
            return FAIL_MEMORY(why);
        }
        status outcome = plan_add_suite(&chosen->plan, suite, &chosen->request, why);
        settings->count--;
        TRY(outcome);
    }
    return STATUS_OK;
}

void selection_free(suite_selection *chosen) {
    ARRAY_FREE(&chosen->suites);
    ARRAY_FREE(&chosen->request.settings);
    ARRAY_FREE(&chosen->runner.variants);
    plan_free(&chosen->plan);
    pool_free(&chosen->strings);
}
