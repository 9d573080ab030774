/*     max: {kernels: 9, host_syncs: 1}       the highest instance
 *     shapes:                                 where instances differ; other counts are as in `max`
 *       - {instances: 1, first: 0, kernels: 9}
 *     launched: {gemm: 9}                     by kernel, and
 *     from: {"aten::mm at a.py:3": {...}}     by origin, the most in one instance
 *
 * A whole with `steps: {RANGE: N}` has one of two more keys, whose missing counts are 0. With
 * `between_steps`, the shapes of the gaps, its `max` is the work before and after the steps. With
 * `outside_steps`, the total of all that, its `max` is the total for N steps. */
#include "gate/rules/counts.h"

#include <math.h>

status take_fields(field_reader *reader, const map_field *map, const char *what, bool exact_keys,
                   field_taker *take, gate_rule *rule) {
    map_fields fields = {0};
    status outcome = fields_of_map(reader, map, what, exact_keys, &fields);
    for (size_t i = 0; outcome == STATUS_OK && i < fields.count; i++) {
        outcome = take(reader, &fields.items[i], rule);
    }
    ARRAY_FREE(&fields);
    return outcome;
}

static status read_count(field_reader *reader, const map_field *field, double *count) {
    return string_to_real(field->value->string, count) && *count >= 0
               ? STATUS_OK
               : FAIL_AT(reader->why, reader->file, field->line,
                         "the count of %.80s must be a number", field->key);
}

static status read_whole_number(field_reader *reader, const map_field *field, int64_t *number) {
    double count = 0;
    TRY(read_count(reader, field, &count));
    *number = (int64_t)fmin(count, INT32_MAX * 1e6);
    return STATUS_OK;
}

static status take_shape_field(field_reader *reader, const map_field *field, digest_shape *shape) {
    const metric_info *metric = metric_as_typed(field->key);
    if (metric) {
        return read_count(reader, field, &shape->counts.of[metric_id_of(metric)]);
    }
    if (word_equal(field->key, "merged")) {
        return field_flag(reader, field, &shape->merged);
    }
    if (word_equal(field->key, "instances") || word_equal(field->key, "first")) {
        return read_whole_number(
            reader, field, word_equal(field->key, "first") ? &shape->first : &shape->instances);
    }
    return FAIL_AT(reader->why, reader->file, field->line, "unknown metric '%.80s'", field->key);
}

static status read_shape(field_reader *reader, const map_field *map, digest_shape *shape) {
    *shape = (digest_shape){metric_values_all(NAN)};
    map_fields fields = {0};
    status outcome = fields_of_map(reader, map, "a map of metrics to counts", false, &fields);
    for (size_t i = 0; outcome == STATUS_OK && i < fields.count; i++) {
        outcome = take_shape_field(reader, &fields.items[i], shape);
    }
    shape->instances += shape->instances == 0;
    ARRAY_FREE(&fields);
    return outcome;
}

static status read_shapes(field_reader *reader, const map_field *field, digest_shapes *shapes) {
    const document_node *list = field->value;
    if (list->kind != NODE_LIST || list->count > MOST_SHAPES) {
        return FAIL_AT(reader->why, reader->file, field->line,
                       "%s must be a list of at most %d maps", field->key, MOST_SHAPES);
    }
    *shapes = (digest_shapes){pool_alloc(reader->strings, list->count + 1, sizeof(digest_shape)),
                              list->count};
    for (size_t i = 0; shapes->items && i < list->count; i++) {
        map_field item = {"a shape", list->children[i]->line, list->children[i]};
        TRY(read_shape(reader, &item, &shapes->items[i]));
    }
    reader->spent += list->count * sizeof(digest_shape);
    return shapes->items ? STATUS_OK : FAIL_MEMORY(reader->why);
}

status counts_read_shapes(field_reader *reader, const map_field *field, gate_rule *rule) {
    return read_shapes(reader, field, &rule->counts.shapes);
}

status counts_read_between(field_reader *reader, const map_field *field, gate_rule *rule) {
    return read_shapes(reader, field, &rule->counts.between);
}

status counts_read_outside(field_reader *reader, const map_field *field, gate_rule *rule) {
    digest_shape outside;
    TRY(read_shape(reader, field, &outside));
    rule->counts.outside = outside.counts;
    return STATUS_OK;
}

static status take_steps(field_reader *reader, const map_field *field, gate_rule *rule) {
    if (rule->counts.step) {
        return FAIL_AT(reader->why, reader->file, field->line, "steps takes one range");
    }
    rule->counts.step = pool_copy(reader->strings, field->key);
    return read_whole_number(reader, field, &rule->counts.steps);
}

status counts_read_steps(field_reader *reader, const map_field *field, gate_rule *rule) {
    return take_fields(reader, field, "a map such as {ProfilerStep: 6}", true, take_steps, rule);
}

status counts_read_launched(field_reader *reader, const map_field *field, gate_rule *rule) {
    map_fields fields = {0};
    status outcome = fields_of_map(reader, field, "a map of kernels to counts", true, &fields);
    digest_kernel *kernels = pool_alloc(reader->strings, fields.count + 1, sizeof *kernels);
    for (size_t i = 0; kernels && outcome == STATUS_OK && i < fields.count; i++) {
        kernels[i] = (digest_kernel){pool_copy(reader->strings, fields.items[i].key), 0, NAN, NAN};
        outcome = read_count(reader, &fields.items[i], &kernels[i].most);
    }
    if (kernels && outcome == STATUS_OK && !reader->strings->exhausted) {
        qsort(kernels, fields.count, sizeof *kernels, digest_kernel_order);
        rule->counts.kernels = kernels;
        rule->counts.kernel_count = fields.count;
        rule->counts.lists_kernels = true;
    }
    ARRAY_FREE(&fields);
    return outcome;
}

/* "OP at SOURCE", "OP" or "at SOURCE". */
static status read_origin(field_reader *reader, const map_field *field, work_origin *origin) {
    const char *key = field->key;
    const char *at = string_starts_with(key, "at ") ? key : strstr(key, " at ");
    at = at && strchr(at, ':') ? at : NULL;
    origin->op = at == key
                     ? NULL
                     : pool_copy_bytes(reader->strings, key, at ? (size_t)(at - key) : strlen(key));
    origin->source = at ? pool_copy(reader->strings, strstr(at, "at ") + 3) : NULL;
    digest_shape shape;
    TRY(read_shape(reader, field, &shape));
    size_t count = 0;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        count += shape.counts.of[m] > 0;
    }
    work_counts *most = &origin->most;
    most->items = pool_alloc(reader->strings, count + 1, sizeof *most->items);
    for (metric_id m = 0; most->items && m < METRIC_COUNT; m++) {
        if (shape.counts.of[m] > 0) {
            most->items[most->count++] = (work_count){m, shape.counts.of[m]};
        }
    }
    return STATUS_OK;
}

status counts_read_origins(field_reader *reader, const map_field *field, gate_rule *rule) {
    map_fields fields = {0};
    status outcome =
        fields_of_map(reader, field, "a map of operators and lines to counts", true, &fields);
    work_origin *origins = pool_alloc(reader->strings, fields.count + 1, sizeof *origins);
    for (size_t i = 0; origins && outcome == STATUS_OK && i < fields.count; i++) {
        outcome = read_origin(reader, &fields.items[i], &origins[i]);
    }
    rule->counts.origins = origins;
    rule->counts.origin_count = fields.count;
    rule->counts.lists_origins = true;
    ARRAY_FREE(&fields);
    return outcome;
}

static void default_to_zero(metric_values *values, const metric_values *maxima) {
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        values->of[m] = isnan(maxima->of[m]) ? NAN : fmax(values->of[m], 0);
    }
}

/* `max` has the last word, so that an edit of it takes effect: it is the highest shape's count. */
static void fit_to_maxima(digest_shapes shapes, const metric_values *maxima) {
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        double highest = NAN;
        for (size_t i = 0; i < shapes.count; i++) {
            highest = fmax(highest, shapes.items[i].counts.of[m]);
        }
        for (size_t i = 0; i < shapes.count; i++) {
            double *count = &shapes.items[i].counts.of[m];
            *count = *count < highest && *count < maxima->of[m] ? *count : maxima->of[m];
        }
    }
}

status counts_complete(field_reader *reader, gate_rule *rule) {
    result_digest *counts = &rule->counts;
    metric_values maxima = rule_maxima(rule);
    bool has_gaps = counts->between.items != NULL;
    if (counts->step ? counts->shapes.items != NULL : has_gaps) {
        return FAIL_AT(reader->why, reader->file, rule->line,
                       "between_steps goes with steps, and shapes without it");
    }
    /* With outside_steps, `launched` includes the steps. */
    counts->lists_kernels &= has_gaps || !counts->step;
    counts->highest = has_gaps ? metric_values_all(NAN) : maxima;
    default_to_zero(&counts->outside, &maxima);
    for (size_t i = 0; i < counts->between.count; i++) {
        default_to_zero(&counts->between.items[i].counts, &maxima);
    }
    if (counts->shapes.count == 0 && (has_gaps || !counts->step)) {
        digest_shape *only = pool_alloc(reader->strings, 1, sizeof *only);
        counts->shapes = (digest_shapes){only, only != NULL};
        if (only) {
            *only = (digest_shape){maxima, 1};
        }
    }
    fit_to_maxima(counts->shapes, &maxima);
    return reader->strings->exhausted ? FAIL_MEMORY(reader->why) : STATUS_OK;
}
