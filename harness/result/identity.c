#include "result/identity.h"

#include "result/spelling.h"

run_identity identity_of(const run_record *run, const run_subject *subject) {
    return (run_identity){run->device_kind, run->device_name, run->size, subject};
}

static bool counted_alike(const char *a, const char *b) {
    if (string_equal(a, b)) {
        return true;
    }
    pool strings = {0};
    bool alike = string_equal(counting_canonical(a ? a : "", &strings),
                              counting_canonical(b ? b : "", &strings)) &&
                 !strings.exhausted;
    pool_free(&strings);
    return alike;
}

static unsigned subject_differences(const run_subject *a, const run_subject *b) {
    return (string_equal(a->name, b->name) && a->kind == b->kind ? 0 : IDENTITY_SUBJECT) |
           (counted_alike(a->counting, b->counting) ? 0 : IDENTITY_COUNTING) |
           (a->ranks > 0 && b->ranks > 0 && a->ranks != b->ranks ? IDENTITY_RANKS : 0);
}

unsigned identity_differences(const run_identity *a, const run_identity *b) {
    unsigned differences = string_equal(a->size, b->size) ? 0 : IDENTITY_SIZE;
    if (!string_equal(a->device_kind, b->device_kind)) {
        differences |= IDENTITY_DEVICE_KIND;
    } else if (!string_equal(a->device_name, b->device_name)) {
        differences |=
            string_equal(a->device_kind, "cpu") ? IDENTITY_CPU_NAME : IDENTITY_DEVICE_NAME;
    }
    return differences |
           (a->subject && b->subject ? subject_differences(a->subject, b->subject) : 0);
}
