#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int spawn(const process_request *request, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0) {
        return error;
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (request->with_errors) {
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    } else {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    if (request->folder) {
        posix_spawn_file_actions_addchdir_np(&actions, request->folder);
    }
    error = posix_spawnp(child, request->words[0], &actions, NULL, (char *const *)request->words,
                         environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

status process_capture(const process_request *request, text *output, failure *why) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    }
    pid_t child = 0;
    int error = spawn(request, ends[1], &child);
    close(ends[1]);
    char block[4096];
    ssize_t length;
    while (error == 0 && (length = read(ends[0], block, sizeof block)) != 0) {
        if (length > 0) {
            text_append_bytes(output, block, (size_t)length);
        } else if (errno != EINTR) {
            break;
        }
    }
    close(ends[0]);
    if (error != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot run %s: %s", request->words[0],
                    strerror(error));
    }
    int wait_status = 0;
    while (waitpid(child, &wait_status, 0) < 0 && errno == EINTR) {
    }
    if (wait_status == 0) {
        return output->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
    }
    text end = {0};
    process_describe_end(wait_status, &end);
    failure_set(why, "%s %s", request->words[0], text_string(&end));
    text_free(&end);
    return STATUS_FAILED;
}

void process_describe_end(int wait_status, text *description) {
    if (WIFSIGNALED(wait_status)) {
        text_format(description, "was killed by signal %d (%s)", WTERMSIG(wait_status),
                    strsignal(WTERMSIG(wait_status)));
    } else {
        text_format(description, "exited with status %d", WEXITSTATUS(wait_status));
    }
}
