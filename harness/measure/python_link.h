/* A Python process that runs one file's suites on request. kgate/suites/__main__.py answers. */
#ifndef KGATE_MEASURE_PYTHON_LINK_H
#define KGATE_MEASURE_PYTHON_LINK_H

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/pool.h"
#include "measure/tensor.h"

typedef struct {
    const char *interpreter, *path;
} python_file;

enum { NO_GPU = -1, DRY_GPU = -2 };

typedef struct {
    const char *words[24]; /* NULL-terminated */
    pool strings;          /* the caller frees it */
} python_command;

typedef struct {
    pid_t process;
    FILE *requests, *replies;
} python_link;

/* `gpu` is NO_GPU, DRY_GPU or the index of the one GPU that the process sees. It reads and writes
 * the two paths. */
status python_command_make(const python_file *file, int gpu, const char *requests,
                           const char *replies, python_command *command, failure *why);

/* In a worker, which the process does not outlive. The caller closes it, also after a failure. */
status python_open(const python_file *file, int gpu, python_link *link, failure *why);
/* Gives the process's wait status. Safe twice. */
int python_close(python_link *link);
/* Takes over `request`. After success the caller releases `reply`. What the suite raised is the
 * failure's message. */
status python_ask(python_link *link, json_t *request, json_t **reply, failure *why);
/* Reads the bytes that follow a reply with "outputs". */
status python_read_outputs(python_link *link, const json_t *reply, tensor_list *outputs,
                           failure *why);

/* The two halves of python_ask. `reply` stays NULL at the stream's end. */
void python_write_request(FILE *requests, json_t *request);
status python_read_reply(FILE *replies, json_t **reply, failure *why);

#endif
