/* The operators on floats, which run on the device: one kernel each, or a view. */
#include "elementwise.h"
#include "graph.h"
#include "rotary.h"
#include "rows.h"

static uint32_t last_extent(kg_shape shape) {
    return (uint32_t)shape.dims[shape.rank - 1];
}

static uint32_t row_count(kg_shape shape) {
    return (uint32_t)(element_count(shape) / last_extent(shape));
}

static void allocate(kg_case *c, graph_value *node, kg_shape shape) {
    node->shape = shape;
    node->device = kg_alloc(c, element_count(shape), kg_dtype_bytes(node->dtype));
}

static void gather(kg_case *c, graph_value *node) {
    const graph_value *table = node->inputs[0];
    const graph_value *indices = node->inputs[1];
    allocate(c, node, gathered(table->shape, indices->shape));
    launch_gather(c, node->device, table->device, indices->device, element_count(indices->shape),
                  last_extent(table->shape) * kg_dtype_bytes(node->dtype));
}

static void reshape(kg_case *c, graph_value *node) {
    (void)c;
    node->viewed = node->inputs[0];
    node->viewed->holders++;
    node->device = node->viewed->device;
    node->shape = reshaped(node->viewed->shape, node->inputs[1]);
}

static void where(kg_case *c, graph_value *node) {
    graph_value *const *in = node->inputs;
    allocate(c, node, in[1]->shape);
    select_columns_args args = {node->device,  in[0]->device,          in[1]->device,
                                in[2]->device, row_count(node->shape), last_extent(node->shape)};
    select_columns(c, grid_for_matrix(args.rows, args.columns), args);
}

static void transpose(kg_case *c, graph_value *node) {
    const int64_t *dims = node->inputs[0]->shape.dims;
    allocate(c, node, KG_SHAPE(dims[0], dims[2], dims[1], dims[3]));
    swap_middle_axes_args args = {.out = node->device,
                                  .in = node->inputs[0]->device,
                                  .dtype = node->dtype,
                                  .rows = row_count(node->shape),
                                  .columns = last_extent(node->shape),
                                  .width = dims[3] % PACK_SIZE == 0 ? PACK_SIZE : 1,
                                  .first = divisor_of(dims[1]),
                                  .second = divisor_of(dims[2])};
    swap_middle_axes(c, grid_for_matrix(args.rows, args.columns / args.width), args);
}

static void cast(kg_case *c, graph_value *node) {
    const graph_value *in = node->inputs[0];
    allocate(c, node, in->shape);
    launch_cast(c, node->device, node->dtype, in->device, in->dtype, element_count(in->shape));
}

static void rotary(kg_case *c, graph_value *node) {
    graph_value *const *in = node->inputs;
    allocate(c, node, in[0]->shape);
    rotate_heads_args args = {.out = node->device,
                              .in = in[0]->device,
                              .ids = in[1]->device,
                              .cosines = in[2]->device,
                              .sines = in[3]->device,
                              .rows = row_count(node->shape),
                              .columns = last_extent(node->shape),
                              .half = last_extent(in[2]->shape),
                              .heads = divisor_of(node->shape.dims[1]),
                              .tokens = divisor_of(node->shape.dims[2])};
    args.width = (args.columns | args.half) % PACK_SIZE == 0 ? PACK_SIZE : 1;
    rotate_heads(c, grid_for_matrix(args.rows, args.columns / args.width), args);
}

void run_device_op(kg_case *c, graph_value *node) {
    static void (*const operators[])(kg_case *, graph_value *) = {
        [OP_GATHER] = gather,       [OP_RESHAPE] = reshape, [OP_WHERE] = where,
        [OP_TRANSPOSE] = transpose, [OP_CAST] = cast,       [OP_ROTARY] = rotary,
    };
    operators[node->op](c, node);
}
