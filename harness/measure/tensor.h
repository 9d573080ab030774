/* Host tensors. */
#ifndef KGATE_MEASURE_TENSOR_H
#define KGATE_MEASURE_TENSOR_H

#include "base/array.h"
#include "base/status.h"
#include "kgate.h"

/* Each tensor, its name and its data are allocated singly, so their addresses never change. */
typedef ARRAY(kg_tensor *) tensor_list;

typedef struct {
    char string[KG_MAX_RANK * 22 + 4];
} shape_text;

/* Adds a zeroed tensor. A shape that is invalid is bad input. */
status tensor_list_add(tensor_list *list, const char *name, kg_dtype dtype, kg_shape shape,
                       kg_tensor **tensor, failure *why);
/* NULL when there is none. */
kg_tensor *tensor_list_find(const tensor_list *list, const char *name);
void tensor_list_free(tensor_list *list);
void tensor_free(kg_tensor *tensor);

/* Elements [first, first + count), exactly for all but the largest KG_I64 values. */
void tensor_read(const kg_tensor *tensor, int64_t first, int64_t count, double *values);
void tensor_generate(kg_tensor *tensor, kg_fill fill);
/* Copies between tensors of one shape. A value that an integer type cannot hold is bad input. */
status tensor_convert(const kg_tensor *from, kg_tensor *to, failure *why);
/* Reorders data that is stored with dimension 1 innermost. */
status tensor_from_channels_last(kg_tensor *tensor, failure *why);

/* False for a rank or an extent that is out of range. */
bool shape_count(kg_shape shape, int64_t *count);
bool shape_equal(kg_shape a, kg_shape b);
shape_text shape_format(kg_shape shape);
bool dtype_is_integer(kg_dtype dtype);

#endif
