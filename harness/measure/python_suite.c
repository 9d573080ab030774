#include "measure/python_suite.h"

#include <math.h>

#include "base/json.h"
#include "base/text.h"

/* The relative L2 error that another order of the same arithmetic stays within. */
static const double tolerance_by_dtype[KG_U8 + 1] = {
    [KG_F64] = 1e-12, [KG_F32] = 1e-5, [KG_F16] = 2e-3, [KG_BF16] = 1.6e-2};

typedef struct {
    case_data data; /* first, so that the hooks find the rest */
    const python_suite *suite;
    case_report *report;
    python_link link;
} python_case;

static json_t *ask(kg_case *c, json_t *request) {
    python_case *own = (python_case *)c->data;
    json_t *reply = NULL;
    if (kg_ok(c)) {
        c->outcome = python_ask(&own->link, request, &reply, &c->why);
    } else {
        json_decref(request);
    }
    return reply;
}

json_t *python_set_up_request(const case_spec *spec) {
    json_t *params = json_object();
    json_t *variants = json_array();
    for (size_t i = 0; i < suite_param_count(spec->suite); i++) {
        json_put(params, spec->suite->params[i].name, json_from_string(spec->values[i]));
    }
    for (const kg_variant *variant = spec->suite->variants; variant->name; variant++) {
        json_array_append_new(variants, json_string(variant->name));
    }
    return json_pack("{s:s, s:s, s:o, s:o}", "do", "set_up", "suite", spec->suite->name, "params",
                     params, "variants", variants);
}

void python_note_facts(const json_t *reply, case_report *report) {
    json_t *facts = json_object_get(reply, "facts");
    const char *key;
    json_t *value;
    report->fact_count = facts ? 0 : report->fact_count;
    json_object_foreach(facts, key, value) {
        pass_keep_fact(report, key, json_string_value(value));
    }
}

static void *set_up(kg_case *c) {
    python_case *own = (python_case *)c->data;
    json_t *reply = ask(c, python_set_up_request(c->data->spec));
    python_note_facts(reply, own->report);
    json_decref(reply);
    return own;
}

/* A variant may change its inputs, or return a tensor that another filled, so each that is checked
 * gets a set-up of its own. */
static void take_outputs(kg_case *c, const char *variant, tensor_list *outputs) {
    python_case *own = (python_case *)c->data;
    json_t *reply = ask(c, json_pack("{s:s, s:s}", "do", "outputs", "variant", variant));
    if (reply) {
        c->outcome = python_read_outputs(&own->link, reply, outputs, &c->why);
    }
    json_decref(reply);
    c->data->output_outlives_iteration = true;
}

static void compute_reference(kg_case *c, void *state) {
    const python_case *own = state;
    const char *variant = own->suite->has_reference ? "reference" : "baseline";
    const tensor_list *expected = &c->data->expected;
    take_outputs(c, variant, &c->data->expected);
    if (!kg_ok(c)) {
        failure_prefix(&c->why, "nothing can be checked without %s", variant);
    } else if (expected->count == 0) {
        case_fail(c, STATUS_UNAVAILABLE, "%s returns no output, so nothing can be checked",
                  variant);
    }
    for (size_t i = 0; kg_ok(c) && i < own->suite->tolerance_count; i++) {
        const char *output = own->suite->tolerances[i].output;
        if (*output && !tensor_list_find(expected, output)) {
            kg_reject(c, "its tolerance names '%s', but %s has no such output; its first is '%s'",
                      output, variant, expected->items[0]->name);
        }
    }
}

static void check_variant(kg_case *c, const char *variant) {
    const case_data *data = c->data;
    take_outputs(c, variant, &c->data->outputs);
    for (size_t i = 0; kg_ok(c) && i < data->expected.count; i++) {
        if (!tensor_list_find(&data->outputs, data->expected.items[i]->name)) {
            kg_wrong(c, "wrong output: it does not return '%s', which %s does",
                     data->expected.items[i]->name, data->reference_name);
        }
    }
}

static void run_variant(kg_case *c, void *state) {
    const python_case *own = state;
    const char *variant = own->suite->suite.variants[own->report->progress.variant].name;
    if (kg_checking(c)) {
        check_variant(c, variant);
        return;
    }
    json_t *reply = ask(c, json_pack("{s:s, s:s}", "do", "time", "variant", variant));
    const json_t *device_ns = json_object_get(reply, "device_ns");
    c->data->own_wall_ns = json_number_value(json_object_get(reply, "wall_ns"));
    c->data->own_device_ns = device_ns ? json_number_value(device_ns) : NAN;
    json_decref(reply);
}

static kg_tolerance tolerance_of(const void *state, KG_MAYBE_UNUSED const char *variant,
                                 const char *output) {
    const python_case *own = state;
    const kg_tensor *expected = tensor_list_find(&own->data.expected, output);
    if (!expected || dtype_is_integer(expected->dtype)) {
        return (kg_tolerance){0};
    }
    for (size_t i = 0; i < own->suite->tolerance_count; i++) {
        const struct python_tolerance *given = &own->suite->tolerances[i];
        if (!*given->output || string_equal(given->output, output)) {
            return (kg_tolerance){.rel_l2 = given->rel_l2};
        }
    }
    /* A reference is meant to be more precise than any variant. */
    const kg_tensor *actual = tensor_list_find(&own->data.outputs, output);
    const kg_tensor *typed = own->suite->has_reference && actual ? actual : expected;
    return (kg_tolerance){.rel_l2 = tolerance_by_dtype[typed->dtype]};
}

const python_suite *python_suite_of(const kg_suite *suite) {
    return suite->setup == set_up ? (const python_suite *)suite : NULL;
}

void python_suite_connect(kg_suite *suite, kg_variant *variants) {
    suite->interface_version = KG_INTERFACE_VERSION;
    suite->setup = set_up;
    suite->reference = compute_reference;
    suite->tolerance = tolerance_of;
    suite->variants = variants;
    for (kg_variant *variant = variants; variant->name; variant++) {
        variant->run = run_variant;
    }
}

/* Python has waited for its device before it replies. */
static status already_idle(KG_MAYBE_UNUSED backend_context *context, KG_MAYBE_UNUSED failure *why) {
    return STATUS_OK;
}

status python_pass_measure(void *request, failure *why) {
    static const device_backend elsewhere = {.wait = already_idle};
    const pass_request *pass = request;
    const python_suite *suite = python_suite_of(pass->spec->suite);
    if (suite->fault) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s", suite->fault);
    }
    python_case own = {.data.spec = pass->spec, .suite = suite, .report = pass->report};
    own.data.reference_name = suite->has_reference ? "the reference" : "the baseline";
    kg_case c = {.device = &(open_device){.backend = &elsewhere}, .data = &own.data};
    int gpu = pass->device.cuda ? pass->device.index : NO_GPU;
    c.outcome = python_open(&suite->file, gpu, &own.link, &c.why);
    pass_check_and_time(&c, pass);
    *why = c.why;
    python_close(&own.link);
    case_free(&c);
    return c.outcome;
}
