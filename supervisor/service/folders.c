#include "supervisor/service/folders.h"

#include "shared/path.h"
#include "supervisor/cli/input.h"
#include "supervisor/files/scratch.h"
#include "supervisor/service/identifiers.h"
#include "supervisor/service/service.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_TOKEN = 16 };

static int work_folder = -1;

Status folders_make_state(Problem *problem)
{
    const char *state = service.config.state;
    for (const char *end = state; *end;) {
        end = strchrnul(end + 1, '/');
        char *folder = text_format("%.*s", (int)(end - state), state);
        bool is_there = mkdir(folder, 0700) == 0 || errno == EEXIST;
        if (!is_there)
            problem_describe(problem, "cannot make the state folder %s: %m", folder);
        free(folder);
        if (!is_there)
            return STATUS_SYSTEM;
    }
    return STATUS_OK;
}

Status admin_token_read(const char *state, char **token, Problem *problem)
{
    char *path = path_absolute(state, "admin.token");
    Buffer text = {0};
    Status status = input_read(path, &text, problem);
    buffer_append_string(&text, "");
    const char *start = (char *)text.bytes + strspn((char *)text.bytes, "\xef\xbb\xbf \t\r\n");
    *token = text_format("%.*s", (int)strcspn(start, " \t\r\n"), start);
    if (status == STATUS_OK && strlen(*token) < SHORTEST_TOKEN)
        status = FAIL(problem, STATUS_MALFORMED,
                      "%s holds no token of %d characters or more; remove it to get a new one", path, SHORTEST_TOKEN);
    buffer_free(&text);
    free(path);
    return status;
}

/* It appears whole or not at all. */
static Status write_token(int state, Problem *problem)
{
    char token[65];
    random_hexadecimal(token, sizeof token - 1);
    unlinkat(state, "admin.token.new", 0);
    int file = openat(state, "admin.token.new", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    Status status = STATUS_OK;
    if (file < 0 || dprintf(file, "%s\n", token) != (int)sizeof token || fsync(file) != 0 ||
        renameat(state, "admin.token.new", state, "admin.token") != 0 || fsync(state) != 0)
        status = FAIL(problem, STATUS_SYSTEM, "cannot write %s/admin.token: %m", service.config.state);
    if (file >= 0)
        close(file);
    return status;
}

Status folders_admin_token(char **token, Problem *problem)
{
    int state = open(service.config.state, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (state < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot open %s: %m", service.config.state);
    Status status = faccessat(state, "admin.token", F_OK, 0) == 0 ? STATUS_OK : write_token(state, problem);
    close(state);
    TRY(status);
    return admin_token_read(service.config.state, token, problem);
}

/* The programs are reached from the working directory, since the user may not pass through the folders above them. */
static Status give_up_root(Problem *problem)
{
    if (geteuid() != 0)
        return STATUS_OK;
    const struct passwd *user = getpwnam(service.config.user);
    if (!user || user->pw_uid == 0)
        return FAIL(problem, STATUS_MALFORMED, "user: '%s' is not an unprivileged user of this machine",
                    service.config.user);
    if (chdir(service.site.programs) != 0 || setgroups(0, NULL) != 0 ||
        setresgid(user->pw_gid, user->pw_gid, user->pw_gid) != 0 ||
        setresuid(user->pw_uid, user->pw_uid, user->pw_uid) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot become the user %s: %m", service.config.user);
    if (access("cordon-worker", X_OK) != 0)
        return FAIL(problem, STATUS_SYSTEM, "the user %s cannot run %s/cordon-worker: %m", service.config.user,
                    service.site.programs);
    text_replace(&service.site.programs, text_copy("."));
    return STATUS_OK;
}

/* A link in the state folder remembers the work folder. Gives the one that it named before, or the empty text. */
static void remember_work(const char *work, char before[PATH_MAX])
{
    char *link = path_absolute(service.config.state, "work");
    ssize_t length = readlink(link, before, PATH_MAX - 1);
    before[MAX(length, 0)] = '\0';
    if (length > 0)
        unlink(link);
    if (symlink(work, link) != 0) /* Only the clean-up after a kill depends on it. */
        service_log_error(NULL, "cannot make %s: %m", link);
    free(link);
}

/* A copied state folder may name the work folder of a service that is alive, and so holds its lock. */
static void remove_if_abandoned(const char *path)
{
    char *prefix = scratch_prefix_of(path);
    int folder = text_after(path, prefix) ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    free(prefix);
    if (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
        scratch_remove(path, folder);
    else if (folder >= 0)
        close(folder);
}

Status folders_enter_work(Problem *problem)
{
    char before[PATH_MAX];
    text_replace(&service.site.temporary, scratch_name(service.site.temporary));
    remember_work(service.site.temporary, before);
    TRY(give_up_root(problem));
    if (before[0] == '/')
        remove_if_abandoned(before);
    TRY(scratch_create(service.site.temporary, &work_folder, problem));
    flock(work_folder, LOCK_EX | LOCK_NB); /* It also keeps systemd-tmpfiles from ageing the files out. */
    return STATUS_OK;
}

void folders_remove_work(void)
{
    if (work_folder >= 0)
        scratch_remove(service.site.temporary, work_folder);
}
