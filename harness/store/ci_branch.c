#include "store/ci_branch.h"

#include <jansson.h>

#include "base/array.h"
#include "base/text.h"

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool variables_differ(const char *a, const char *b) {
    return variable(a) && variable(b) && !string_equal(variable(a), variable(b));
}

static bool github_names_a_fork(void) {
    const char *path = variable("GITHUB_EVENT_PATH");
    json_t *event = path ? json_load_file(path, 0, NULL) : NULL;
    json_t *request = json_object_get(event, "pull_request");
    json_t *from = json_object_get(json_object_get(request, "head"), "repo");
    json_t *into = json_object_get(json_object_get(request, "base"), "repo");
    bool fork =
        into && !json_equal(json_object_get(from, "full_name"), json_object_get(into, "full_name"));
    json_decref(event);
    return fork;
}

static bool gitlab_names_a_fork(void) {
    return variables_differ("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", "CI_MERGE_REQUEST_PROJECT_ID");
}

static const struct {
    const char *branch;
    const char *target;         /* optional: the branch that a pull request goes into */
    bool (*names_a_fork)(void); /* optional */
} services[] = {
    {"GITHUB_HEAD_REF", "GITHUB_BASE_REF", github_names_a_fork},
    {"GITHUB_REF_NAME"},
    {"CI_COMMIT_REF_NAME", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", gitlab_names_a_fork},
    {"BUILDKITE_BRANCH", "BUILDKITE_PULL_REQUEST_BASE_BRANCH"},
};

const char *ci_branch(const char *checked_out, pool *strings) {
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        const char *branch = variable(services[i].branch);
        if (!branch || (checked_out && !string_equal(checked_out, branch))) {
            continue;
        }
        /* Only from a fork can a branch go into one of its own name. */
        bool fork = (services[i].target && string_equal(branch, variable(services[i].target))) ||
                    (services[i].names_a_fork && services[i].names_a_fork());
        return pool_format(strings, "%s%s", fork ? "fork:" : "", branch);
    }
    return checked_out;
}
