#include "policy/resolve.h"

#include "shared/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* As in the kernel. */

typedef struct {
    Resolution *out;
    size_t length; /* Of out->path, in which the root is the empty string until the end. */
    unsigned links;
    const ResolveGuard *guard;
    bool by_spelling;
} Walk;

static void cut_to(Walk *walk, size_t length)
{
    walk->length = length;
    walk->out->path[length] = '\0';
}

static void drop_last_name(Walk *walk)
{
    const char *slash = strrchr(walk->out->path, '/');
    cut_to(walk, slash ? (size_t)(slash - walk->out->path) : 0);
}

static bool fail(Walk *walk, int error)
{
    if (walk->out->error == 0)
        walk->out->error = error;
    return false;
}

static bool step_up(Walk *walk, bool guarded)
{
    if (walk->by_spelling)
        return false;
    if (walk->length == 0)
        return true;
    walk->out->refused = guarded && !walk->guard->may_leave(walk->guard->context, walk->out->path);
    if (walk->out->refused || walk->out->error)
        return false;
    drop_last_name(walk);
    return true;
}

static bool walk_text(Walk *walk, const char *text, bool follow, bool ends_path, bool guarded);

static bool follow_link(Walk *walk, bool ends_path)
{
    char target[PATH_MAX];
    if (++walk->links > MOST_LINKS)
        return fail(walk, ELOOP);
    ssize_t length = readlink(walk->out->path, target, sizeof target - 1);
    if (length < 0)
        return fail(walk, errno);
    target[length] = '\0';
    bool guarded = walk->guard && walk->guard->may_have_made(walk->guard->context, walk->out->path);
    drop_last_name(walk);
    return walk_text(walk, target, true, ends_path, guarded);
}

/* Returns whether the walk goes on. It does after a missing name, only to complete the text. */
static bool step_down(Walk *walk, const char *name, size_t length, bool follow, bool is_last)
{
    if (walk->length + 1 + length >= PATH_MAX)
        return fail(walk, ENAMETOOLONG);
    walk->out->path[walk->length] = '/';
    memcpy(walk->out->path + walk->length + 1, name, length);
    cut_to(walk, walk->length + 1 + length);
    if (walk->out->error || walk->by_spelling || (is_last && !follow))
        return true;
    struct stat status;
    int error = lstat(walk->out->path, &status) != 0 ? errno : 0;
    if (error == 0 && S_ISLNK(status.st_mode))
        return follow_link(walk, is_last);
    if (!is_last)
        walk->out->error = error ? error : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    return true;
}

/* `ends_path` is false for the text of a link that has more names after it. */
static bool walk_text(Walk *walk, const char *text, bool follow, bool ends_path, bool guarded)
{
    if (text[0] == '/')
        cut_to(walk, 0);
    for (const char *name = text + strspn(text, "/"); *name;) {
        size_t length = strcspn(name, "/");
        const char *next = name + length + strspn(name + length, "/");
        bool is_last = ends_path && *next == '\0';
        bool only_dots = length <= 2 && strspn(name, ".") == length;
        if (is_last && (only_dots || name[length] == '/'))
            walk->out->needs_directory = true;
        if (only_dots ? length == 2 && !step_up(walk, guarded) : !step_down(walk, name, length, follow, is_last))
            return false;
        name = next;
    }
    return true;
}

static void walk_from(Walk *walk, const char *base, const char *path, bool follow)
{
    Resolution *out = walk->out;
    out->error = 0;
    out->refused = out->needs_directory = false;
    cut_to(walk, text_equal(base, "/") ? 0 : strnlen(base, sizeof out->path - 1));
    memcpy(out->path, base, walk->length);
    out->complete = walk_text(walk, path, follow, true, walk->guard != NULL);
    if (walk->length == 0)
        snprintf(out->path, sizeof out->path, "/");
}

void resolve_path(Resolution *out, const char *base, const char *path, bool follow, const ResolveGuard *guard)
{
    walk_from(&(Walk){.out = out, .guard = guard}, base, path, follow);
}

bool resolve_by_spelling(Resolution *out, const char *base, const char *path)
{
    walk_from(&(Walk){.out = out, .by_spelling = true}, base, path, true);
    return out->complete && !out->needs_directory;
}
