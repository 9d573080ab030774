#include "ab/revision/export.h"

#include "store/git.h"

typedef struct {
    const char *repository, *commit, *folder;
} export_job;

typedef ARRAY(export_job) export_jobs;

static const char *git_path(const char *repository, const char *name, pool *strings) {
    const char *path = git_line(repository, GIT_WORDS("rev-parse", "--git-path", name), strings);
    return path && path[0] != '/' ? pool_format(strings, "%s/%s", repository, path) : path;
}

static status write_line(const export_job *job, const char *name, const char *line, failure *why) {
    return file_write(path_join(job->folder, name).string, line ? line : "",
                      line ? strlen(line) : 0, why);
}

/* Builds ask git for a version, so they get the commit and the tags. */
static status make_repository(const export_job *job, pool *strings, failure *why) {
    TRY(git_do(job->folder, NULL, GIT_WORDS("init", "--quiet", "--template="), why));
    TRY(write_line(job, ".git/objects/info/alternates",
                   git_path(job->repository, "objects", strings), why));
    TRY(write_line(job, ".git/HEAD", job->commit, why));
    const char *shallow = git_path(job->repository, "shallow", strings);
    text edge = {0};
    failure absent;
    status outcome = shallow && file_read(shallow, SIZE_MAX, &edge, &absent) == STATUS_OK
                         ? write_line(job, ".git/shallow", text_string(&edge), why)
                         : STATUS_OK;
    text_free(&edge);
    string_array tags = {0};
    if (outcome == STATUS_OK) {
        outcome =
            git_list(job->repository,
                     GIT_WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"),
                     strings, &tags, why);
    }
    if (outcome == STATUS_OK && tags.count > 0) {
        outcome = write_line(job, ".git/packed-refs", tags.items[0], why);
    }
    ARRAY_FREE(&tags);
    return outcome;
}

static status write_files(const export_job *job, pool *strings, failure *why) {
    file_path index = path_join(job->folder, ".git/index");
    const char *repository =
        git_line(job->repository, GIT_WORDS("rev-parse", "--absolute-git-dir"), strings);
    if (!repository) {
        return FAIL(why, STATUS_UNAVAILABLE, "git cannot read %s", job->repository);
    }
    if (git_do(job->folder, index.string,
               GIT_WORDS("--git-dir", repository, "--work-tree", job->folder, "-c",
                         "core.sparseCheckout=false", "-c", "core.fsmonitor=false", "-c",
                         "core.hooksPath=/dev/null", "read-tree", "--reset", "-u",
                         "--no-recurse-submodules", job->commit),
               why) != STATUS_OK) {
        failure_prefix(why, "commit %.10s of %s", job->commit, job->repository);
        return STATUS_UNAVAILABLE;
    }
    return STATUS_OK;
}

/* A submodule that the change removes is still among the repository's modules. */
static status add_submodule(const export_job *outer, const char *path, const char *commit,
                            pool *strings, export_jobs *jobs, failure *why) {
    export_job job = {pool_copy(strings, path_join(outer->repository, path).string), commit,
                      pool_copy(strings, path_join(outer->folder, path).string)};
    if (job.repository && !path_exists(path_join(job.repository, ".git").string)) {
        bool is_unused = path_is_folder(job.repository);
        job.repository = git_path(outer->repository, path_join("modules", path).string, strings);
        if (is_unused || !job.repository || !path_is_folder(job.repository)) {
            return STATUS_OK;
        }
    }
    if (strings->exhausted || !ARRAY_APPEND(jobs, job)) {
        return FAIL_MEMORY(why);
    }
    const char *const *has_commit = GIT_WORDS("cat-file", "-e", commit);
    if (git_do(job.repository, NULL, has_commit, why) != STATUS_OK &&
        git_do(job.repository, NULL, GIT_WORDS("fetch", "--quiet", "origin", commit), why) !=
            STATUS_OK) {
        failure_prefix(why, "the submodule %s lacks commit %.10s", path, commit);
        return STATUS_UNAVAILABLE;
    }
    return STATUS_OK;
}

/* An entry is "MODE TYPE HASH\tPATH". */
static status follow_entry(const export_job *job, const char *entry, pool *strings,
                           export_jobs *jobs, string_array *links, failure *why) {
    static const char submodule[] = "160000 commit ";
    const char *path = entry + strcspn(entry, "\t") + 1;
    if (string_starts_with(entry, submodule)) {
        const char *hash = entry + strlen(submodule);
        return add_submodule(job, path, pool_copy_bytes(strings, hash, strcspn(hash, "\t")),
                             strings, jobs, why);
    }
    if (string_starts_with(entry, "120000 ")) {
        const char *link = pool_copy(strings, path_join(job->folder, path).string);
        return link && ARRAY_APPEND(links, link) ? STATUS_OK : FAIL_MEMORY(why);
    }
    return STATUS_OK;
}

static status export_one(export_job job, pool *strings, export_jobs *jobs, string_array *links,
                         failure *why) {
    TRY(make_repository(&job, strings, why));
    TRY(write_files(&job, strings, why));
    string_array entries = {0};
    status outcome =
        git_list(job.folder, GIT_WORDS("ls-tree", "-r", "-z", job.commit), strings, &entries, why);
    for (size_t i = 0; outcome == STATUS_OK && i < entries.count; i++) {
        outcome = follow_entry(&job, entries.items[i], strings, jobs, links, why);
    }
    ARRAY_FREE(&entries);
    return outcome;
}

status export_commit(const char *repository, const char *commit, const char *folder, pool *strings,
                     string_array *links, failure *why) {
    export_jobs jobs = {0};
    status outcome =
        export_one((export_job){repository, commit, folder}, strings, &jobs, links, why);
    for (size_t i = 0; outcome == STATUS_OK && i < jobs.count; i++) {
        outcome = export_one(jobs.items[i], strings, &jobs, links, why);
    }
    ARRAY_FREE(&jobs);
    return outcome;
}
