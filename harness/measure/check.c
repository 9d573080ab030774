/* Checks each variant's outputs. Every test asks whether an error is within its limit, never
 * whether it exceeds it, so that NaN fails. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/units.h"
#include "measure/accuracy.h"
#include "measure/pass.h"

/* A few wrong elements vanish in the relative L2 of a large tensor, so each is bounded too. */
#define ELEMENT_SLACK 20

typedef struct {
    kg_case *c;
    case_report *report;
    size_t variant;
    bool repeated; /* it was checked in a pass that another variant's failure ended */
    tensor_list kept[MOST_VARIANTS]; /* outputs that a later variant must agree with */
} checker;

static const char *variant_name(const checker *work, size_t variant) {
    return work->c->data->spec->suite->variants[variant].name;
}

static kg_tolerance tolerance_of(const checker *work, size_t variant, const char *output) {
    const case_data *data = work->c->data;
    const kg_suite *suite = data->spec->suite;
    return suite->tolerance ? suite->tolerance(data->state, variant_name(work, variant), output)
                            : (kg_tolerance){0};
}

static void mark_wrong(const checker *work, const failure *why) {
    pass_mark(work->report, work->variant, RESULT_WRONG, why);
}

static bool image_within(kg_case *c, const kg_tensor *actual, const kg_tensor *expected,
                         kg_tolerance tolerance, output_check *check, failure *fault) {
    bool fits = false;
    c->outcome =
        accuracy_ssim(actual, expected, tolerance.image_range, &fits, &check->ssim, &c->why);
    failure_set(fault, "PSNR %.1f dB and SSIM %.4f, where the least allowed are %g and %g",
                check->psnr_db, check->ssim, tolerance.psnr_db, tolerance.ssim);
    return check->psnr_db >= tolerance.psnr_db && (!fits || check->ssim >= tolerance.ssim);
}

static bool within(kg_case *c, const kg_tensor *actual, const kg_tensor *expected,
                   kg_tolerance tolerance, double element_limit, output_check *check,
                   failure *fault) {
    if (!shape_equal(actual->shape, expected->shape)) {
        failure_set(fault, "its shape is %s, not %s", shape_format(actual->shape).string,
                    shape_format(expected->shape).string);
        return false;
    }
    tensor_distance distance = accuracy_distance(actual, expected);
    check->rel_l2 = distance.rel_l2;
    bool image_passes = true;
    if (tolerance.image_range > 0) {
        check->psnr_db = accuracy_psnr_db(distance.mean_square_error, tolerance.image_range);
        image_passes = image_within(c, actual, expected, tolerance, check, fault);
    }
    if (distance.rel_l2 <= tolerance.rel_l2 && distance.worst_error <= element_limit) {
        return image_passes;
    }
    double got = kg_tensor_get(actual, distance.worst_index);
    double wanted = kg_tensor_get(expected, distance.worst_index);
    failure_set(fault, "element %" PRId64 " is %s, not %s (relative L2 %.3g, limit %.3g)",
                distance.worst_index, isnan(got) ? "NaN" : units_real(got).string,
                isnan(wanted) ? "NaN" : units_real(wanted).string, fabs(distance.rel_l2),
                tolerance.rel_l2);
    return false;
}

static output_check compare(const checker *work, const kg_tensor *actual, const kg_tensor *expected,
                            const char *against, kg_tolerance tolerance, double element_limit) {
    output_check check = {.variant = (int)work->variant,
                          .rel_l2 = NAN,
                          .limit = tolerance.rel_l2,
                          .psnr_db = NAN,
                          .ssim = NAN};
    snprintf(check.output, sizeof check.output, "%s", actual->name);
    snprintf(check.against, sizeof check.against, "%s", against);
    failure fault;
    check.passed = within(work->c, actual, expected, tolerance, element_limit, &check, &fault);
    if (!check.passed) {
        failure_prefix(&fault, "wrong output: %s differs from %s", actual->name, against);
        mark_wrong(work, &fault);
    }
    if ((!work->repeated || !check.passed) && work->report->check_count < MOST_CHECKS) {
        work->report->checks[work->report->check_count++] = check;
    }
    return check;
}

static void compare_with_file(const checker *work, const kg_tensor *actual,
                              const kg_tensor *expected, kg_tolerance tolerance) {
    if (!shape_equal(actual->shape, expected->shape)) {
        kg_reject(work->c, "%s has the shape %s, but the inputs give %s", expected->name,
                  shape_format(expected->shape).string, shape_format(actual->shape).string);
        return;
    }
    /* Integers and 16-bit floats are results, to be matched exactly; wider ones are references. */
    bool reference = expected->dtype == KG_F32 || expected->dtype == KG_F64;
    tolerance = reference || expected->dtype != actual->dtype ? tolerance : (kg_tolerance){0};
    compare(work, actual, expected, expected->name, tolerance, ELEMENT_SLACK * tolerance.rel_l2);
}

static void check_output(const checker *work, const kg_tensor *actual) {
    const case_data *data = work->c->data;
    kg_tolerance tolerance = tolerance_of(work, work->variant, actual->name);
    const kg_tensor *common = case_expected(work->c, NULL, actual->name);
    const kg_tensor *own = case_expected(work->c, variant_name(work, work->variant), actual->name);
    if (common && data->spec->file) {
        compare_with_file(work, actual, common, tolerance);
    } else if (common) {
        const char *against = data->reference_name ? data->reference_name : "the reference";
        output_check check =
            compare(work, actual, common, against, tolerance, ELEMENT_SLACK * tolerance.rel_l2);
        if (common == data->expected.items[0]) {
            variant_report *outcome = &work->report->variants[work->variant];
            outcome->rel_l2 = check.rel_l2;
            outcome->psnr_db = check.psnr_db;
            outcome->ssim = check.ssim;
        }
    }
    if (own) {
        compare_with_file(work, actual, own, tolerance);
    }
    int peer = tolerance.peer ? suite_variant_index(data->spec->suite, tolerance.peer) : -1;
    if (tolerance.peer && (peer < 0 || peer >= (int)work->variant)) {
        kg_reject(work->c, "its tolerance names '%s', which is no earlier variant", tolerance.peer);
        return;
    }
    const kg_tensor *theirs = peer >= 0 ? tensor_list_find(&work->kept[peer], actual->name) : NULL;
    if (theirs) {
        /* One flipped rounding is far more than a peer limit, so elements get no bound here. */
        tolerance.rel_l2 = tolerance.peer_rel_l2;
        compare(work, actual, theirs, tolerance.peer, tolerance, INFINITY);
    }
}

static bool needed_later(const checker *work, const char *output) {
    for (size_t later = work->variant + 1; variant_name(work, later); later++) {
        if (pass_includes(work->report, later) &&
            string_equal(tolerance_of(work, later, output).peer,
                         variant_name(work, work->variant))) {
            return true;
        }
    }
    return false;
}

static void judge_outputs(checker *work) {
    case_data *data = work->c->data;
    const kg_tensor *first = data->expected.count > 0 ? data->expected.items[0] : NULL;
    if (first ? !tensor_list_find(&data->outputs, first->name) : data->outputs.count == 0) {
        failure fault;
        failure_set(&fault, "wrong output: it never calls kg_output%s%s", first ? " for " : "",
                    first ? first->name : "");
        mark_wrong(work, &fault);
    }
    for (size_t i = 0; kg_ok(work->c) && i < data->outputs.count; i++) {
        check_output(work, data->outputs.items[i]);
    }
    /* A tolerance may look in the list, so it is emptied before any output is freed. */
    size_t count = data->outputs.count;
    data->outputs.count = 0;
    /* A wrong variant is no yardstick: its peers are judged by the reference alone. */
    for (size_t i = 0; i < count; i++) {
        kg_tensor *output = data->outputs.items[i];
        if (!pass_includes(work->report, work->variant) || !needed_later(work, output->name)) {
            tensor_free(output);
        } else if (!ARRAY_APPEND(&work->kept[work->variant], output)) {
            tensor_free(output);
            case_fail(work->c, STATUS_UNAVAILABLE, "out of memory");
        }
    }
}

static void check_variant(checker *work) {
    kg_case *c = work->c;
    if (c->data->output_outlives_iteration) {
        case_tear_down(c);
        pass_set_up(c, work->report);
    }
    variant_report *outcome = &work->report->variants[work->variant];
    outcome->rel_l2 = outcome->psnr_db = outcome->ssim = NAN;
    work->repeated = outcome->checked;
    c->data->capture = CAPTURE_OUTPUTS;
    c->device->poisoning = true;
    pass_iterate(c, work->report, work->variant, "checking");
    c->device->poisoning = false;
    c->data->capture = CAPTURE_NOTHING;
    if (kg_ok(c)) {
        judge_outputs(work);
        outcome->checked = true;
    }
}

static void compute_reference(kg_case *c, case_report *report) {
    case_data *data = c->data;
    worker_step(&report->progress, NO_VARIANT, "computing the reference of %s",
                data->spec->suite->name);
    data->capture = CAPTURE_EXPECTED;
    data->loans_before_iteration = c->device->arena.loans;
    data->spec->suite->reference(c, data->state);
    data->capture = CAPTURE_NOTHING;
    kg_wait(c);
    if (data->expected.count == 0) {
        case_fail(c, STATUS_UNAVAILABLE, "its reference hook gives no expected output");
    }
    if (kg_ok(c)) {
        arena_trim(&c->device->arena);
    }
}

void pass_check_variants(kg_case *c, case_report *report) {
    checker work = {.c = c, .report = report};
    if (!c->data->spec->file) {
        compute_reference(c, report);
    }
    for (; kg_ok(c) && variant_name(&work, work.variant); work.variant++) {
        if (pass_includes(report, work.variant)) {
            check_variant(&work);
        }
    }
    for (size_t i = 0; i < MOST_VARIANTS; i++) {
        tensor_list_free(&work.kept[i]);
    }
    tensor_list_free(&c->data->expected);
}
