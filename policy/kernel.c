#include "policy/kernel.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Rights that are newer than the headers of the distributions that we build on. */
#define ACCESS_REFER (UINT64_C(1) << 13)
#define ACCESS_TRUNCATE (UINT64_C(1) << 14)
#define ACCESS_IOCTL_DEVICE (UINT64_C(1) << 15)
#define ACCESS_BIND_AND_CONNECT UINT64_C(3)
#define SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS UINT64_C(3)

#define READ_RIGHTS (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define WRITE_RIGHTS                                                                                                \
    (READ_RIGHTS | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | \
     LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM | ACCESS_REFER |       \
     ACCESS_TRUNCATE)
#define PLAIN_FILE_RIGHTS (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)

Status kernel_drop_privileges(bool keep_file_access, Problem *problem)
{
    /* Without exec, the bounding set grants nothing; and the ambient set cannot outlive the permitted one. */
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || (keep_file_access && capget(&header, sets) != 0))
        return FAIL(problem, STATUS_SYSTEM, "cannot give up privileges: %m");
    uint32_t kept = sets[0].effective & (1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
    sets[0] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
    sets[1] = (struct __user_cap_data_struct){0};
    if (capset(&header, sets) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot give up capabilities: %m");
    return STATUS_OK;
}

int landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version < 0 ? 0 : (int)version;
}

Status landlock_begin(Landlock *landlock, Problem *problem)
{
    int version = landlock_version();
    *landlock = (Landlock){.descriptor = -1};
    if (version == 0)
        return STATUS_OK;
    landlock->file_rights = (ACCESS_REFER - 1) | (version >= 2 ? ACCESS_REFER : 0) |
                            (version >= 3 ? ACCESS_TRUNCATE : 0) | (version >= 5 ? ACCESS_IOCTL_DEVICE : 0);
    /* An older kernel accepts a longer structure whose tail is zero. */
    uint64_t handled[] = {landlock->file_rights, version >= 4 ? ACCESS_BIND_AND_CONNECT : 0,
                          version >= 6 ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0};
    landlock->descriptor = (int)syscall(SYS_landlock_create_ruleset, handled, sizeof handled, 0);
    if (landlock->descriptor < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make a Landlock ruleset: %m");
    return STATUS_OK;
}

Status landlock_allow(const Landlock *landlock, const char *path, LandlockUse use, Problem *problem)
{
    static const uint64_t rights[] = {[LANDLOCK_READ] = READ_RIGHTS,
                                      [LANDLOCK_WRITE] = WRITE_RIGHTS,
                                      [LANDLOCK_REMOVE_EMPTY_FOLDERS] = LANDLOCK_ACCESS_FS_REMOVE_DIR};
    if (landlock->descriptor < 0)
        return STATUS_OK;
    struct landlock_path_beneath_attr rule = {
        .allowed_access = rights[use] & landlock->file_rights,
        .parent_fd = open(path, O_PATH | O_CLOEXEC | O_NOFOLLOW),
    };
    if (rule.parent_fd < 0)
        return STATUS_NOT_FOUND;
    struct stat status;
    if (fstat(rule.parent_fd, &status) == 0 && !S_ISDIR(status.st_mode))
        rule.allowed_access &= PLAIN_FILE_RIGHTS;
    Status result = STATUS_OK;
    if (syscall(SYS_landlock_add_rule, landlock->descriptor, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
        result = FAIL(problem, STATUS_SYSTEM, "cannot add %s to a Landlock ruleset: %m", path);
    close(rule.parent_fd);
    return result;
}

Status landlock_enforce(Landlock *landlock, Problem *problem)
{
    if (landlock->descriptor < 0)
        return STATUS_OK;
    Status result = STATUS_OK;
    if (syscall(SYS_landlock_restrict_self, landlock->descriptor, 0) != 0)
        result = FAIL(problem, STATUS_SYSTEM, "cannot enforce a Landlock ruleset: %m");
    close(landlock->descriptor);
    landlock->descriptor = -1;
    return result;
}
