#include "grids.h"

enum { BLOCK_THREADS = 256, WIDEST_BLOCK = 512, WARP = 32 };

kg_grid grid_for_matrix(int64_t rows, int64_t columns) {
    rows = rows > 0 ? rows : 1;
    columns = columns > 0 ? columns : 1;
    int64_t across = divide_up(columns, WIDEST_BLOCK);
    int64_t width = across == 1 ? columns : divide_up(columns, across * WARP) * WARP;
    int64_t height = divide_up(BLOCK_THREADS, width);
    height = height < rows ? height : rows;
    return (kg_grid){
        .blocks = {(unsigned)divide_up(rows, height), (unsigned)across, 1},
        .threads = {(unsigned)width, (unsigned)height, 1},
    };
}
