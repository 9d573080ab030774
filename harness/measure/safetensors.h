/* Tensor files. A safetensors file is
 *
 *     | header length: 8 bytes, little-endian | header: JSON | data |
 *
 * The header maps each name to {dtype, shape, data_offsets}, and "__metadata__" to strings. */
#ifndef KGATE_MEASURE_SAFETENSORS_H
#define KGATE_MEASURE_SAFETENSORS_H

#include <jansson.h>

#include "measure/tensor.h"

typedef struct {
    json_t *header;
    tensor_list tensors; /* under their whole names, such as "in.x" */
} tensor_file;

/* The caller frees `file`, also after a failure. */
status tensor_file_read(const char *path, tensor_file *file, failure *why);
status tensor_file_parse(const unsigned char *bytes, size_t length, tensor_file *file,
                         failure *why);
void tensor_file_free(tensor_file *file);

/* These give NULL when there is none. */
const char *tensor_file_metadata(const tensor_file *file, const char *key);
const kg_tensor *tensor_file_find(const tensor_file *file, const char *prefix, const char *name);

#endif
