/* Builds a file into the program, as a NUL-terminated string. The path is from the project's root,
 * and the object needs the file as a prerequisite in a makefile. */
#ifndef KGATE_BASE_EMBED_H
#define KGATE_BASE_EMBED_H

#define EMBED_TEXT(symbol, path)                                                                   \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection\n");   \
    extern const char symbol[] __attribute__((visibility("hidden")))

#endif
