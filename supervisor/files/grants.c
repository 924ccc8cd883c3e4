#include "supervisor/files/grants.h"

#include "policy/kernel.h"
#include "policy/library.h"
#include "policy/resolve.h"
#include "shared/path.h"
#include "supervisor/files/scratch.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A packaged JDK makes these into links to /etc and /usr/share. */
static const char *const jdk_data_files[] = {
    "conf/jaxp.properties",
    "conf/logging.properties",
    "conf/net.properties",
    "conf/security/java.security",
    "conf/security/policy/unlimited/default_US_export.policy",
    "conf/security/policy/unlimited/default_local.policy",
    "lib/security/blocked.certs",
    "lib/security/cacerts",
    "lib/security/public_suffix_list.dat",
    "lib/tzdb.dat",
};

void grants_add(Grants *grants, Reach reach, const char *path)
{
    grants->items = checked_resize(grants->items, (grants->count + 1) * sizeof *grants->items);
    grants->items[grants->count++] = (Grant){reach, text_copy(path)};
}

void grants_free(Grants *grants)
{
    for (size_t index = 0; index < grants->count; index++)
        free(grants->items[index].path);
    free(grants->items);
    *grants = (Grants){0};
}

static bool add_waypoint(const void *grants, const char *directory)
{
    grants_add((Grants *)grants, REACH_WAYPOINT, directory);
    return true;
}

static bool no_guest_made(const void *grants, const char *link)
{
    (void)grants;
    (void)link;
    return false;
}

/* The operator named the path, so the guest may spell it the same way: it can leave the folders that `..` leaves there,
 * and a link there is followed, and it may see the link itself. */
static void add_resolved(Grants *grants, Reach reach, const char *path)
{
    Resolution target;
    Resolution link;
    bool hides = reach == REACH_HIDDEN || reach == REACH_HIDDEN_PREFIX;
    resolve_path(&target, "/", path, reach != REACH_HIDDEN_PREFIX,
                 hides ? NULL : &(ResolveGuard){grants, add_waypoint, no_guest_made});
    if (!target.complete)
        return;
    grants_add(grants, reach, target.path);
    if (text_equal(path, target.path) || reach == REACH_HIDDEN_PREFIX)
        return;
    resolve_path(&link, "/", path, false, NULL);
    grants_add(grants, reach == REACH_HIDDEN ? REACH_HIDDEN : REACH_WAYPOINT, link.path);
}

static bool resolves_to_itself(const char *path)
{
    Resolution target;
    resolve_path(&target, "/", path, true, NULL);
    return target.complete && text_equal(target.path, path);
}

static void add_from_policy(Grants *grants, Reach reach, const Policy *policy, const StringList *paths)
{
    for (size_t index = 0; index < paths->count; index++) {
        if (!policy->paths_are_pinned)
            add_resolved(grants, reach, paths->items[index]);
        else if (resolves_to_itself(paths->items[index]))
            grants_add(grants, reach, paths->items[index]);
    }
}

static void add_jdk(Grants *grants, const char *home)
{
    add_resolved(grants, REACH_READ, home);
    for (size_t index = 0; index < COUNT_OF(jdk_data_files); index++) {
        char *path = path_absolute(home, jdk_data_files[index]);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
            add_resolved(grants, REACH_READ, path);
        free(path);
    }
}

/* The class library looks at a library's file before it loads it, and the dynamic linker finds what that depends on. */
static void add_libraries(Grants *grants, const StringList *libraries)
{
    static const char *const system_paths[] = {"/etc/ld.so.cache", "/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu",
                                               "/lib64", "/usr/lib64"};
    for (size_t index = 0; index < libraries->count; index++) {
        char *path = library_path(libraries->items[index]);
        add_resolved(grants, REACH_READ, path);
        free(path);
    }
    for (size_t index = 0; libraries->count > 0 && index < COUNT_OF(system_paths); index++)
        add_resolved(grants, REACH_READ, system_paths[index]);
}

/* With `given`, all that hides anything. */
static void add_given_and_hidden(Grants *grants, const Grants *given, const Job *job)
{
    for (size_t index = 0; index < given->count; index++)
        add_resolved(grants, given->items[index].reach, given->items[index].path);
    char *other_runs = scratch_prefix_of(job->temporary_directory);
    add_resolved(grants, REACH_HIDDEN_PREFIX, other_runs);
    free(other_runs);
    grants_add(grants, REACH_HIDDEN, "/proc"); /* It would show the broker, the supervisor and all else. */
}

bool grants_let_read(const Grants *given, const Job *job, const char *path)
{
    Grants grants = {0};
    add_given_and_hidden(&grants, given, job);
    bool lets = grants_access(&grants, path) >= ACCESS_READ;
    grants_free(&grants);
    return lets;
}

Grants grants_resolve(const Grants *given, const Job *job)
{
    const Policy *policy = &job->policy;
    bool may_read = policy_allows(policy, CAPABILITY_FILE_READ);
    bool may_write = may_read && policy_allows(policy, CAPABILITY_FILE_WRITE);
    Grants grants = {0};
    add_given_and_hidden(&grants, given, job);
    if (may_read) {
        add_from_policy(&grants, REACH_READ, policy, &policy->read);
        add_from_policy(&grants, may_write ? REACH_WRITE : REACH_READ, policy, &policy->write);
    }
    add_resolved(&grants, may_write ? REACH_OWN_WRITE : REACH_OWN_READ, job->temporary_directory);
    add_jdk(&grants, job->java_home);
    add_libraries(&grants, &policy->libraries);
    grants_add(&grants, REACH_WAYPOINT, job->working_directory);
    return grants;
}

static bool is_hiding(const Grant *grant)
{
    return grant->reach == REACH_HIDDEN || grant->reach == REACH_HIDDEN_PREFIX;
}

static Access access_by(const Grant *grant, const char *path)
{
    bool within = path_is_within(path, grant->path);
    if (within && (grant->reach == REACH_WRITE || grant->reach == REACH_OWN_WRITE))
        return ACCESS_WRITE;
    if (within && (grant->reach == REACH_READ || grant->reach == REACH_OWN_READ ||
                   (grant->reach == REACH_CLASS_FILES && text_ends_with(path, ".class"))))
        return ACCESS_READ;
    return path_is_within(grant->path, path) ? ACCESS_WAYPOINT : ACCESS_NONE;
}

Access grants_access(const Grants *grants, const char *path)
{
    Access granted = ACCESS_NONE;
    Access own = ACCESS_NONE;
    bool hidden = false;
    for (const Grant *grant = grants->items; grant < grants->items + grants->count; grant++) {
        if (is_hiding(grant)) {
            hidden |= grant->reach == REACH_HIDDEN ? path_is_within(path, grant->path)
                                                   : text_after(path, grant->path) != NULL;
            continue;
        }
        Access access = access_by(grant, path);
        granted = MAX(granted, access);
        if (grant->reach == REACH_OWN_READ || grant->reach == REACH_OWN_WRITE)
            own = MAX(own, access);
    }
    return !hidden ? granted : own > ACCESS_NONE ? own : ACCESS_HIDDEN;
}

bool grants_hide_beneath(const Grants *grants, const char *path)
{
    for (const Grant *grant = grants->items; grant < grants->items + grants->count; grant++)
        if (is_hiding(grant) && path_is_within(grant->path, path))
            return true;
    return false;
}

bool grants_lead_through(const Grants *grants, const char *path)
{
    for (const Grant *grant = grants->items; grant < grants->items + grants->count; grant++)
        if (path_is_within(grant->path, path))
            return true;
    return false;
}

bool grants_is_scratch(const Grants *grants, const char *path)
{
    for (const Grant *grant = grants->items; grant < grants->items + grants->count; grant++)
        if (grant->reach == REACH_OWN_WRITE && text_equal(grant->path, path))
            return true;
    return false;
}

/* A rule binds to an inode. A file that the guest may make or replace has none that lasts, so its folder gets it. */
static Status allow_writing(const Landlock *landlock, const char *path, Problem *problem)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return landlock_allow(landlock, path, LANDLOCK_WRITE, problem);
    char *parent = path_parent(path);
    Status result = landlock_allow(landlock, parent, LANDLOCK_WRITE, problem);
    free(parent);
    return result;
}

Status grants_enforce(const Grants *grants, const char *scratch, Problem *problem)
{
    if (landlock_version() < 2)
        return STATUS_OK;
    Landlock landlock;
    TRY(landlock_begin(&landlock, problem));
    for (const Grant *grant = grants->items; grant < grants->items + grants->count; grant++) {
        if (is_hiding(grant) || grant->reach == REACH_WAYPOINT)
            continue;
        Status status = grant->reach == REACH_WRITE || grant->reach == REACH_OWN_WRITE
                            ? allow_writing(&landlock, grant->path, problem)
                            : landlock_allow(&landlock, grant->path, LANDLOCK_READ, problem);
        if (status != STATUS_NOT_FOUND)
            TRY(status);
    }
    char *parent = text_format("%s/..", scratch);
    Status status = landlock_allow(&landlock, parent, LANDLOCK_REMOVE_EMPTY_FOLDERS, problem);
    free(parent);
    if (status != STATUS_NOT_FOUND)
        TRY(status);
    return landlock_enforce(&landlock, problem);
}
