/* Marks so many steps, each around four other ranges, and does nothing else. */
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static const char *const layers[] = {"embed", "attention", "mlp", "sample"};
    long steps = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    for (long step = 0; step < steps; step++) {
        nvtxRangePushA("step");
        for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
            nvtxRangePushA(layers[i]);
            nvtxRangePop();
        }
        nvtxRangePop();
    }
    return 0;
}
