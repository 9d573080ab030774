#include "collect/descendants.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

typedef struct {
    pid_t pid, parent;
} lineage;

typedef ARRAY(lineage) lineage_array;

bool pid_array_has(const pid_array *pids, pid_t pid) {
    for (size_t i = 0; i < pids->count; i++) {
        if (pids->items[i] == pid) {
            return true;
        }
    }
    return false;
}

/* 0 for a process that is gone. */
static pid_t parent_of(pid_t pid) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/stat", pid);
    FILE *file = fopen(line, "re");
    if (!file) {
        return 0;
    }
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    const char *after_name = strrchr(line, ')');
    return after_name && strlen(after_name) > 4 ? (pid_t)strtol(after_name + 4, NULL, 10) : 0;
}

static lineage_array list_processes(void) {
    lineage_array all = {0};
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;) {
        int64_t pid = 0;
        if (string_to_integer(entry->d_name, &pid)) {
            lineage process = {(pid_t)pid, parent_of((pid_t)pid)};
            if (!ARRAY_APPEND(&all, process)) {
                break;
            }
        }
    }
    if (folder) {
        closedir(folder);
    }
    return all;
}

pid_array descendants_list(const pid_array *except) {
    pid_array found = {0};
    siginfo_t any;
    if (waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) {
        return found;
    }
    lineage_array all = list_processes();
    bool fits = true;
    for (size_t searched = 0; fits && searched <= found.count; searched++) {
        pid_t parent = searched == 0 ? getpid() : found.items[searched - 1];
        for (size_t i = 0; fits && i < all.count; i++) {
            lineage *process = &all.items[i];
            if (process->parent == parent && !pid_array_has(except, process->pid)) {
                process->parent = 0;
                fits = ARRAY_APPEND(&found, process->pid);
            }
        }
    }
    ARRAY_FREE(&all);
    return found;
}
