#include "measure/python_link.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"

#define PYTHON_PACKAGES "lib/kgate/python"
/* The package must be this program's own, whatever else is installed. */
#define PYTHON_START                                                                               \
    "import runpy, sys; sys.path.insert(1, sys.argv.pop(1)); "                                     \
    "runpy.run_module('kgate.suites', run_name='__main__')"

enum { CANNOT_START = 127 };

static const char *const dtype_names[] = {
    [KG_F32] = "float32", [KG_BF16] = "bfloat16", [KG_F16] = "float16", [KG_F64] = "float64",
    [KG_I32] = "int32",   [KG_I64] = "int64",     [KG_U8] = "uint8"};

static const char *only_visible(int gpu, pool *strings) {
    char *rest = pool_copy(strings, getenv("CUDA_VISIBLE_DEVICES"));
    const char *chosen = gpu == NO_GPU || rest ? NULL : pool_format(strings, "%d", gpu);
    for (int i = 0; rest && i <= gpu; i++) {
        const char *listed = strsep(&rest, ",");
        chosen = i == gpu ? listed : NULL;
    }
    return pool_format(strings, "CUDA_VISIBLE_DEVICES=%s", chosen ? chosen : "");
}

status python_command_make(const python_file *file, int gpu, const char *requests,
                           const char *replies, python_command *command, failure *why) {
    *command = (python_command){0};
    file_path packages;
    TRY(path_installed(PYTHON_PACKAGES, &packages, why));
    pool *strings = &command->strings;
    const char **word = command->words;
    *word++ = "env";
    if (gpu != DRY_GPU) {
        *word++ = "-uKGATE_DEVICE";
        *word++ = only_visible(gpu, strings);
    }
    /* Sets of strings keep one order in every pass. */
    *word++ = "PYTHONHASHSEED=0";
    *word++ = file->interpreter;
    *word++ = "-c";
    *word++ = PYTHON_START;
    *word++ = pool_copy(strings, packages.string);
    *word++ = file->path;
    *word++ = gpu == NO_GPU ? "cpu" : "cuda";
    *word++ = pool_copy(strings, requests);
    *word = pool_copy(strings, replies);
    return strings->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

static _Noreturn void become_python(const python_file *file, int gpu, int requests, int replies) {
    char paths[2][32];
    snprintf(paths[0], sizeof paths[0], "/dev/fd/%d", dup(requests));
    snprintf(paths[1], sizeof paths[1], "/dev/fd/%d", dup(replies));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    python_command command;
    failure ignored;
    if (python_command_make(file, gpu, paths[0], paths[1], &command, &ignored) == STATUS_OK) {
        execvp(command.words[0], (char *const *)command.words);
    }
    _exit(CANNOT_START);
}

status python_open(const python_file *file, int gpu, python_link *link, failure *why) {
    *link = (python_link){0};
    int requests[2];
    int replies[2];
    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0 ||
        (link->process = fork()) < 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot start Python: %s", strerror(errno));
    }
    if (link->process == 0) {
        become_python(file, gpu, requests[0], replies[1]);
    }
    signal(SIGPIPE, SIG_IGN);
    close(requests[0]);
    close(replies[1]);
    link->requests = fdopen(requests[1], "w");
    link->replies = fdopen(replies[0], "r");
    return link->requests && link->replies ? STATUS_OK : FAIL_MEMORY(why);
}

int python_close(python_link *link) {
    int wait_status = 0;
    if (link->requests) {
        fclose(link->requests);
    }
    if (link->replies) {
        fclose(link->replies);
    }
    if (link->process > 0) {
        waitpid(link->process, &wait_status, 0);
    }
    *link = (python_link){0};
    return wait_status;
}

static status explain_end(python_link *link, failure *why) {
    int wait_status = python_close(link);
    if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == CANNOT_START) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot start Python; name one with --python");
    }
    text end = {0};
    process_describe_end(wait_status, &end);
    failure_set(why, "Python %s", text_string(&end));
    text_free(&end);
    return STATUS_UNAVAILABLE;
}

void python_write_request(FILE *requests, json_t *request) {
    json_dumpf(request, requests, JSON_COMPACT);
    fputc('\n', requests);
    fflush(requests);
    json_decref(request);
}

status python_read_reply(FILE *replies, json_t **reply, failure *why) {
    char *line = NULL;
    size_t room = 0;
    *reply = getline(&line, &room, replies) > 0 ? json_loads(line, 0, NULL) : NULL;
    free(line);
    const char *error = json_string_value(json_object_get(*reply, "error"));
    if (!error) {
        return STATUS_OK;
    }
    bool bad_input = json_is_true(json_object_get(*reply, "bad_input"));
    failure_set(why, "%s", error);
    json_decref(*reply);
    *reply = NULL;
    return bad_input ? STATUS_BAD_INPUT : STATUS_UNAVAILABLE;
}

status python_ask(python_link *link, json_t *request, json_t **reply, failure *why) {
    python_write_request(link->requests, request);
    TRY(python_read_reply(link->replies, reply, why));
    return *reply ? STATUS_OK : explain_end(link, why);
}

/* Dimensions past the last that a shape holds are folded into it. */
static kg_shape read_shape(const json_t *sizes) {
    kg_shape shape = {0};
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        if (shape.rank < KG_MAX_RANK) {
            shape.dims[shape.rank++] = 1;
        }
        shape.dims[shape.rank - 1] *= json_integer_value(json_array_get(sizes, i));
    }
    return shape;
}

status python_read_outputs(python_link *link, const json_t *reply, tensor_list *outputs,
                           failure *why) {
    const json_t *listed = json_object_get(reply, "outputs");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *output = json_array_get(listed, i);
        const char *name = json_string_value(json_array_get(output, 0));
        const char *type = json_string_value(json_array_get(output, 1));
        size_t dtype = 0;
        while (dtype < COUNT_OF(dtype_names) && !string_equal(dtype_names[dtype], type)) {
            dtype++;
        }
        if (!name || dtype == COUNT_OF(dtype_names) || tensor_list_find(outputs, name)) {
            return FAIL(why, STATUS_UNAVAILABLE, "its output %zu needs a name of its own", i + 1);
        }
        kg_tensor *tensor;
        TRY(tensor_list_add(outputs, name, (kg_dtype)dtype, read_shape(json_array_get(output, 2)),
                            &tensor, why));
        size_t count = (size_t)tensor->count;
        if (fread(tensor->data, kg_dtype_bytes(tensor->dtype), count, link->replies) != count) {
            return explain_end(link, why);
        }
    }
    return STATUS_OK;
}
