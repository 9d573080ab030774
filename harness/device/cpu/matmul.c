#include "device/cpu/matmul.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { TILE_ROWS = 256, TILE_COLUMNS = 192, TILE_DEPTH = 512 };
enum { CBLAS_ROW_MAJOR = 101, CBLAS_PLAIN = 111, CBLAS_TRANSPOSED = 112 };

typedef void sgemm_function(int order, int a_form, int b_form, int m, int n, int k, float alpha,
                            const float *a, int a_stride, const float *b, int b_stride, float beta,
                            float *c, int c_stride);

static sgemm_function *blas_sgemm;
static const char *blas_description;

static void load_blas(void) {
    const char *chosen = getenv("KGATE_OPENBLAS");
    /* Our workers share out the tiles; OpenBLAS's own threads would only compete with them. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void *library = dlopen(chosen && *chosen ? chosen : "libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return;
    }
    const char *(*describe)(void) = NULL;
    void *symbols[] = {dlsym(library, "cblas_sgemm"), dlsym(library, "openblas_get_config")};
    memcpy(&describe, &symbols[1], sizeof describe);
    /* A build without threads is not safe to call from several. */
    if (symbols[0] && describe && !strstr(describe(), "SINGLE_THREADED")) {
        memcpy(&blas_sgemm, &symbols[0], sizeof blas_sgemm);
        blas_description = describe();
    }
}

void matmul_load(void) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load_blas);
}

const char *matmul_library(void) {
    return blas_description;
}

typedef struct {
    const kg_gemm_args *args;
    row_reader *read_row;
    const void *source;
    int64_t tiles_across;
    atomic_bool exhausted;
} product;

typedef struct {
    int64_t row, column;
    int rows, columns;
    float *a, *b, *sums;
} product_tile;

static int at_most(int64_t left, int limit) {
    return left < limit ? (int)left : limit;
}

static void load_operands(const product *work, const product_tile *tile, int64_t first, int depth) {
    const kg_gemm_args *args = work->args;
    for (int i = 0; i < tile->rows; i++) {
        work->read_row(work->source, tile->row + i, first, depth,
                       (staging){&tile->a[i * depth], KG_F32});
    }
    bool transposed = args->b_transposed;
    int lines = transposed ? tile->columns : depth;
    int length = transposed ? depth : tile->columns;
    int64_t start =
        transposed ? tile->column * args->b_stride + first : first * args->b_stride + tile->column;
    for (int line = 0; line < lines; line++) {
        stage_values(args->b, args->dtype, start + line * args->b_stride, length,
                     (staging){&tile->b[line * length], KG_F32});
    }
}

static void multiply(const product_tile *tile, int depth, bool transposed) {
    if (blas_sgemm) {
        blas_sgemm(CBLAS_ROW_MAJOR, CBLAS_PLAIN, transposed ? CBLAS_TRANSPOSED : CBLAS_PLAIN,
                   tile->rows, tile->columns, depth, 1, tile->a, depth, tile->b,
                   transposed ? depth : tile->columns, 1, tile->sums, tile->columns);
        return;
    }
    int column_step = transposed ? depth : 1;
    int depth_step = transposed ? 1 : tile->columns;
    for (int i = 0; i < tile->rows; i++) {
        for (int j = 0; j < tile->columns; j++) {
            float sum = 0;
            for (int d = 0; d < depth; d++) {
                sum += tile->a[i * depth + d] * tile->b[j * column_step + d * depth_step];
            }
            tile->sums[i * tile->columns + j] += sum;
        }
    }
}

static void run_tiles(void *context, int64_t first, int64_t end, int worker) {
    (void)worker;
    product *work = context;
    const kg_gemm_args *args = work->args;
    size_t rows = (size_t)at_most(args->m, TILE_ROWS);
    size_t columns = (size_t)at_most(args->n, TILE_COLUMNS);
    size_t depth = (size_t)at_most(args->k, TILE_DEPTH);
    float *scratch = malloc(((rows + columns) * depth + rows * columns) * sizeof *scratch);
    if (!scratch) {
        work->exhausted = true;
        return;
    }
    product_tile tile = {
        .a = scratch, .b = scratch + rows * depth, .sums = scratch + (rows + columns) * depth};
    for (int64_t index = first; index < end; index++) {
        tile.row = index / work->tiles_across * TILE_ROWS;
        tile.column = index % work->tiles_across * TILE_COLUMNS;
        tile.rows = at_most(args->m - tile.row, TILE_ROWS);
        tile.columns = at_most(args->n - tile.column, TILE_COLUMNS);
        memset(tile.sums, 0, rows * columns * sizeof *scratch);
        for (int64_t done = 0; done < args->k; done += TILE_DEPTH) {
            int step = at_most(args->k - done, TILE_DEPTH);
            load_operands(work, &tile, done, step);
            multiply(&tile, step, args->b_transposed);
        }
        for (int i = 0; i < tile.rows; i++) {
            store_sums(args, tile.row + i, tile.column, tile.columns, &tile.sums[i * tile.columns]);
        }
    }
    free(scratch);
}

status matmul_run(worker_pool *workers, const kg_gemm_args *args, row_reader *read_row,
                  const void *source, failure *why) {
    product work = {.args = args,
                    .read_row = read_row,
                    .source = source,
                    .tiles_across = (args->n - 1) / TILE_COLUMNS + 1};
    int64_t tiles = ((args->m - 1) / TILE_ROWS + 1) * work.tiles_across;
    bool small = (double)args->m * (double)args->n * (double)args->k < 1e6;
    workers_run(workers, run_tiles, &work, tiles, small ? tiles : 1);
    return work.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
