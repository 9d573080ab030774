/* What `import` refuses. Each is far above anything that a profiler writes. */
#ifndef KGATE_IMPORT_BOUNDS_H
#define KGATE_IMPORT_BOUNDS_H

enum {
    MOST_KEYS = 1000, /* measures or parameters of one finished result */
    MOST_NAME_BYTES = 1 << 20,
    MOST_NAMES = 5 * 1000 * 1000,
    MOST_TRACKS = 1000 * 1000,
    MOST_VALUE_BYTES = 256 << 20, /* one event, or one other member of the file's object */
    MOST_EXPANSION = 500,         /* real traces expand 10 to 50 times */
    FREE_EXPANSION_BYTES = 64 << 20,
};

#endif
