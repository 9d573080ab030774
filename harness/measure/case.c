#include "measure/case.h"

#include <stdio.h>

#include "base/text.h"

/* Parameters */

static const char *param_value(kg_case *c, const char *name, kg_param_type type) {
    const case_spec *spec = c->data->spec;
    int index = suite_param_index(spec->suite, name);
    kg_param_type declared = index >= 0 ? spec->suite->params[index].type : type;
    if (index < 0 ||
        (declared != type && !(type == KG_PARAM_REAL && declared == KG_PARAM_INTEGER))) {
        kg_reject(c, "it reads a parameter '%s' that it does not declare with that type", name);
        /* The one number that is safe both as a size and as a divisor. */
        return "1";
    }
    return spec->values[index];
}

int64_t kg_param_integer(kg_case *c, const char *name) {
    return strtoll(param_value(c, name, KG_PARAM_INTEGER), NULL, 10);
}

double kg_param_real(kg_case *c, const char *name) {
    return strtod(param_value(c, name, KG_PARAM_REAL), NULL);
}

bool kg_param_is(kg_case *c, const char *name, const char *choice) {
    return string_equal(param_value(c, name, KG_PARAM_CHOICE), choice);
}

int kg_param_list(kg_case *c, const char *name, int64_t *values, int capacity) {
    int count = 0;
    for (const char *at = param_value(c, name, KG_PARAM_LIST); *at; at += *at == ',') {
        if (count == capacity) {
            kg_reject(c, "%s may have at most %d members", name, capacity);
            break;
        }
        char *end = NULL;
        values[count++] = strtoll(at, &end, 10);
        at = end;
    }
    return count;
}

/* Inputs */

static kg_tensor *add_tensor(kg_case *c, tensor_list *list, const char *what, const char *name,
                             kg_dtype dtype, kg_shape shape) {
    kg_tensor *tensor = NULL;
    if (tensor_list_find(list, name)) {
        case_fail(c, STATUS_UNAVAILABLE, "it names the %s '%s' twice", what, name);
    }
    if (kg_ok(c)) {
        c->outcome = tensor_list_add(list, name, dtype, shape, &tensor, &c->why);
    }
    return tensor;
}

const kg_tensor *kg_given_input(kg_case *c, const char *name) {
    const tensor_file *file = c->data->spec->file;
    const kg_tensor *given = file ? tensor_file_find(file, "in.", name) : NULL;
    if (file && !given) {
        kg_reject(c, "the file has no tensor in.%s", name);
    }
    return given;
}

kg_tensor *kg_input(kg_case *c, const char *name, kg_dtype dtype, kg_shape shape, kg_fill fill) {
    const kg_tensor *given = kg_given_input(c, name);
    int64_t count;
    if (!shape_count(shape, &count)) {
        kg_reject(c, "%s cannot have the shape %s", name, shape_format(shape).string);
    } else if (given && !shape_equal(given->shape, shape)) {
        kg_reject(c, "%s has the shape %s, but the parameters make it %s", given->name,
                  shape_format(given->shape).string, shape_format(shape).string);
    }
    kg_tensor *tensor =
        case_proceeds(c) ? add_tensor(c, &c->data->inputs, "input", name, dtype, shape) : NULL;
    if (tensor && given) {
        c->outcome = tensor_convert(given, tensor, &c->why);
    } else if (tensor) {
        tensor_generate(tensor, fill);
    }
    return kg_ok(c) ? tensor : NULL;
}

void *kg_host_alloc(kg_case *c, int64_t count, size_t item_bytes) {
    size_t bytes;
    if (!kg_ok(c) || !case_array_bytes(c, count, item_bytes, &bytes)) {
        return NULL;
    }
    void *block = calloc(bytes > 0 ? bytes : 1, 1);
    if (!block || !ARRAY_APPEND(&c->data->host_blocks, block)) {
        free(block);
        case_fail(c, STATUS_UNAVAILABLE, "out of memory: %zu more bytes are needed", bytes);
        return NULL;
    }
    return block;
}

void kg_declare_work(kg_case *c, double min_bytes, double flops) {
    c->data->min_bytes = min_bytes;
    c->data->flops = flops;
}

/* Outputs */

bool kg_checking(const kg_case *c) {
    return c->data->capture != CAPTURE_NOTHING;
}

double *kg_expected(kg_case *c, const char *name, kg_shape shape) {
    if (c->data->capture != CAPTURE_EXPECTED) {
        case_fail(c, STATUS_UNAVAILABLE, "only the reference hook may call kg_expected");
    }
    kg_tensor *tensor = add_tensor(c, &c->data->expected, "expected output", name, KG_F64, shape);
    return tensor ? tensor->data : NULL;
}

static bool outlives_iteration(const kg_case *c, const kg_view *view) {
    const arena_block *block = view->on_host ? NULL : arena_find(&c->device->arena, view->data);
    return !block || block->serial < c->data->loans_before_iteration;
}

void kg_output(kg_case *c, const char *name, kg_view view) {
    case_data *data = c->data;
    if (!kg_checking(c)) {
        return;
    }
    bool expected = data->capture == CAPTURE_EXPECTED;
    kg_tensor *tensor = add_tensor(c, expected ? &data->expected : &data->outputs, "output", name,
                                   view.dtype, view.shape);
    if (!tensor || tensor->count == 0) {
        return;
    }
    size_t bytes = (size_t)tensor->count * kg_dtype_bytes(view.dtype);
    if (view.on_host) {
        /* It may be the target of a download that is still on its way. */
        kg_wait(c);
        memcpy(tensor->data, view.data, bytes);
    } else {
        kg_download(c, tensor->data, view.data, bytes);
        kg_wait(c);
    }
    if (kg_ok(c) && view.layout == KG_CHANNELS_LAST) {
        c->outcome = tensor_from_channels_last(tensor, &c->why);
    }
    if (kg_ok(c) && (data->spec->file || tensor_list_find(&data->expected, name))) {
        data->output_outlives_iteration |= outlives_iteration(c, &view);
    }
}

const kg_tensor *case_expected(const kg_case *c, const char *variant, const char *output) {
    const tensor_file *file = c->data->spec->file;
    if (!file) {
        return variant ? NULL : tensor_list_find(&c->data->expected, output);
    }
    char name[256];
    snprintf(name, sizeof name, "%s%s%s", output, variant ? "_" : "", variant ? variant : "");
    return tensor_file_find(file, "out.", name);
}

void case_tear_down(kg_case *c) {
    case_data *data = c->data;
    if (c->device) {
        failure ignored;
        c->device->backend->wait(c->device->context, &ignored);
        arena_clear(&c->device->arena);
    }
    for (size_t i = 0; i < data->host_blocks.count; i++) {
        free(data->host_blocks.items[i]);
    }
    ARRAY_FREE(&data->host_blocks);
    tensor_list_free(&data->inputs);
    tensor_list_free(&data->outputs);
    data->state = NULL;
    data->output_outlives_iteration = false;
}

void case_free(kg_case *c) {
    case_tear_down(c);
    tensor_list_free(&c->data->expected);
}
