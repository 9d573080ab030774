#include "measure/safetensors.h"

#include "base/files.h"

#define METADATA_KEY "__metadata__"
#define MOST_FILE_BYTES ((size_t)8 << 30)
enum { LENGTH_BYTES = 8, MOST_HEADER_BYTES = 16 << 20, MOST_TENSORS = 10000 };

static status parse_dtype(const char *name, kg_dtype *dtype, failure *why) {
    static const struct {
        const char *name;
        kg_dtype dtype;
    } known[] = {{"F64", KG_F64}, {"F32", KG_F32}, {"BF16", KG_BF16}, {"F16", KG_F16},
                 {"I64", KG_I64}, {"I32", KG_I32}, {"U8", KG_U8},     {"BOOL", KG_U8}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (string_equal(name, known[i].name)) {
            *dtype = known[i].dtype;
            return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT,
                "its dtype is %s, not F64, F32, BF16, F16, I64, I32, U8 or BOOL", name);
}

static bool parse_shape(const json_t *dims, kg_shape *shape, int64_t *count) {
    if (!json_is_array(dims) || json_array_size(dims) > KG_MAX_RANK) {
        return false;
    }
    *shape = (kg_shape){(int)json_array_size(dims), {0}};
    for (int i = 0; i < shape->rank; i++) {
        const json_t *extent = json_array_get(dims, (size_t)i);
        shape->dims[i] = json_is_integer(extent) ? json_integer_value(extent) : -1;
    }
    return shape_count(*shape, count);
}

/* `unclaimed` is the data that no tensor has taken yet, so a small file cannot ask for much. */
static status add_tensor(tensor_file *file, const char *name, json_t *entry,
                         const unsigned char *data, size_t data_bytes, size_t *unclaimed,
                         failure *why) {
    const char *dtype_name = NULL;
    json_t *dims = NULL;
    json_int_t begin = 0;
    json_int_t end = 0;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &dtype_name, "shape", &dims,
                    "data_offsets", &begin, &end) != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "it needs a dtype, a shape and two data_offsets");
    }
    kg_dtype dtype;
    kg_shape shape;
    int64_t count;
    TRY(parse_dtype(dtype_name, &dtype, why));
    if (!parse_shape(dims, &shape, &count)) {
        return FAIL(why, STATUS_BAD_INPUT, "its shape must be up to %d extents of a sane size",
                    KG_MAX_RANK);
    }
    if (begin < 0 || end < begin || (size_t)end > data_bytes) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "its data lies outside the file, which may be cut short");
    }
    size_t bytes = (size_t)(end - begin);
    if (bytes != (size_t)count * kg_dtype_bytes(dtype)) {
        return FAIL(why, STATUS_BAD_INPUT, "it has %zu bytes, which is not %s of %s", bytes,
                    shape_format(shape).string, dtype_name);
    }
    if (bytes > *unclaimed) {
        return FAIL(why, STATUS_BAD_INPUT, "its data overlaps another tensor's");
    }
    *unclaimed -= bytes;
    kg_tensor *tensor;
    TRY(tensor_list_add(&file->tensors, name, dtype, shape, &tensor, why));
    memcpy(tensor->data, data + begin, bytes);
    return STATUS_OK;
}

static status check_metadata(json_t *metadata, failure *why) {
    const char *key;
    json_t *value;
    json_object_foreach(metadata, key, value) {
        if (!json_is_string(value)) {
            return FAIL(why, STATUS_BAD_INPUT, "the metadata '%s' must be a string", key);
        }
    }
    return STATUS_OK;
}

status tensor_file_parse(const unsigned char *bytes, size_t length, tensor_file *file,
                         failure *why) {
    *file = (tensor_file){0};
    if (length <= LENGTH_BYTES || bytes[LENGTH_BYTES] != '{') {
        return FAIL(why, STATUS_BAD_INPUT, "not a safetensors file");
    }
    uint64_t header_bytes = 0;
    for (int i = LENGTH_BYTES; i-- > 0;) {
        header_bytes = header_bytes << 8 | bytes[i];
    }
    if (header_bytes > length - LENGTH_BYTES || header_bytes > MOST_HEADER_BYTES) {
        return FAIL(why, STATUS_BAD_INPUT, "its header is cut short, or longer than 16 MiB");
    }
    json_error_t error;
    file->header = json_loadb((const char *)bytes + LENGTH_BYTES, header_bytes,
                              JSON_REJECT_DUPLICATES, &error);
    if (!file->header) {
        return FAIL(why, STATUS_BAD_INPUT, "its header is not valid JSON: %s", error.text);
    }
    if (json_object_size(file->header) > MOST_TENSORS) {
        return FAIL(why, STATUS_BAD_INPUT, "it has more than %d tensors", MOST_TENSORS);
    }
    size_t data_bytes = length - LENGTH_BYTES - header_bytes;
    size_t unclaimed = data_bytes;
    const char *name;
    json_t *entry;
    json_object_foreach(file->header, name, entry) {
        status outcome = string_equal(name, METADATA_KEY)
                             ? check_metadata(entry, why)
                             : add_tensor(file, name, entry, bytes + length - data_bytes,
                                          data_bytes, &unclaimed, why);
        if (outcome != STATUS_OK) {
            failure_prefix(why, "%s", name);
            return outcome;
        }
    }
    return STATUS_OK;
}

status tensor_file_read(const char *path, tensor_file *file, failure *why) {
    *file = (tensor_file){0};
    text content = {0};
    status outcome = file_read(path, MOST_FILE_BYTES, &content, why);
    if (outcome == STATUS_OK) {
        outcome = tensor_file_parse((const unsigned char *)text_string(&content), content.length,
                                    file, why);
        if (outcome != STATUS_OK) {
            failure_prefix(why, "%s", path);
        }
    }
    text_free(&content);
    return outcome;
}

void tensor_file_free(tensor_file *file) {
    json_decref(file->header);
    tensor_list_free(&file->tensors);
    *file = (tensor_file){0};
}

const char *tensor_file_metadata(const tensor_file *file, const char *key) {
    return json_string_value(json_object_get(json_object_get(file->header, METADATA_KEY), key));
}

const kg_tensor *tensor_file_find(const tensor_file *file, const char *prefix, const char *name) {
    for (size_t i = 0; i < file->tensors.count; i++) {
        const kg_tensor *tensor = file->tensors.items[i];
        if (string_starts_with(tensor->name, prefix) &&
            string_equal(tensor->name + strlen(prefix), name)) {
            return tensor;
        }
    }
    return NULL;
}
