#include "supervisor/files/operations.h"

#include "policy/resolve.h"
#include "shared/path.h"
#include "supervisor/notice.h"
#include "supervisor/process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#define OPEN_FLAGS (O_ACCMODE | O_APPEND | O_CREAT | O_DIRECTORY | O_DSYNC | O_EXCL | O_SYNC | O_TRUNC)

/* Never the set-user-id and set-group-id bits. */
#define MODE_BITS 01777

/* A path that has been judged: its folder, open, and its last name there. */
typedef struct {
    Resolution resolution;
    Access access;
    int directory; /* -1 for an operation that only looks. */
    const char *name;
    int missing; /* Why `status` could not be had, or 0. */
    struct stat status;
} Place;

typedef struct {
    FileBroker *broker;
    FileRequest request;
    const char *other; /* The request's second string. */
    Place place;
    Place other_place;
    FileAnswer *answer;
} Call;

typedef struct {
    int (*perform)(Call *call);
    Access needed;
    bool follow;
    bool only_looks; /* It needs the status of a file that exists, and not its folder. */
} Operation;

/* Every function below that returns an int gives 0, or an errno value negated. */
static int result_of(int returned)
{
    return returned < 0 ? -errno : 0;
}

static void answer_text(Call *call)
{
    call->answer->size += strlen(call->answer->reply.text) + 1;
}

/* `reason` is NULL where a grant would help. */
static int refuse(Call *call, Capability capability, const char *target, const char *reason)
{
    BrokerReply *reply = &call->answer->reply;
    if (reason)
        snprintf(reply->text, sizeof reply->text, "denied by the sandbox: no flag grants %s", reason);
    else
        policy_word_refusal(&call->broker->job->policy, capability, target, reply->text, sizeof reply->text);
    answer_text(call);
    notice_send(NOTICE_DENIAL, capability, 0, target);
    return -POLICY_DENIED;
}

static bool may_leave(const void *grants, const char *directory)
{
    return grants_access(grants, directory) >= ACCESS_WAYPOINT;
}

static bool may_have_made(const void *grants, const char *link)
{
    return grants_access(grants, link) == ACCESS_WRITE;
}

/* A refusal names the path as the guest wrote it, since what it resolves to would tell of links outside the grants. */
static int refuse_path(Call *call, const char *path, Access needed)
{
    const char *base = path[0] == '/' ? "" : call->broker->job->working_directory;
    char target[DENIAL_TARGET_CAPACITY];
    snprintf(target, sizeof target, "%s%s%s", base, base[0] && !text_equal(base, "/") ? "/" : "", path);
    bool hidden = grants_access(&call->broker->grants, target) == ACCESS_HIDDEN;
    return refuse(call, needed == ACCESS_WRITE ? CAPABILITY_FILE_WRITE : CAPABILITY_FILE_READ, target,
                  hidden ? "this path" : NULL);
}

/* No link is followed, in any place. */
static int open_path(const char *path, uint64_t flags)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC | flags, .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static int open_folder(Place *place)
{
    char *path = place->resolution.path;
    char *slash = strrchr(path, '/');
    place->name = slash[1] ? slash + 1 : ".";
    *slash = '\0';
    place->directory = open_path(slash == path ? "/" : path, O_DIRECTORY);
    *slash = '/';
    return result_of(place->directory);
}

static int open_and_look(Place *place)
{
    int result = open_folder(place);
    if (result == 0)
        place->missing = result_of(fstatat(place->directory, place->name, &place->status, AT_SYMLINK_NOFOLLOW));
    return result;
}

/* Most questions are about files that do not exist, and this answers those in one system call. */
static int only_look(Place *place)
{
    int file = open_path(place->resolution.path, O_NOFOLLOW);
    int result = result_of(file < 0 ? file : fstat(file, &place->status));
    descriptor_close(&file);
    return result;
}

static int look(const Operation *operation, Place *place)
{
    return operation->only_looks ? only_look(place) : open_and_look(place);
}

/* Most paths hold no link and no `..`, and so resolve to what they spell. The kernel confirms that in the walk that it
 * makes anyway, where resolve_path would make one for each name. Returns false if the path is not of that kind. */
static bool locate_plainly(const Operation *operation, Place *place, const char *base, const char *path, int *result)
{
    if (!resolve_by_spelling(&place->resolution, base, path))
        return false;
    *result = look(operation, place);
    if (*result == -ENOENT ||
        (*result == 0 && (!operation->follow || place->missing || !S_ISLNK(place->status.st_mode))))
        return true;
    descriptor_close(&place->directory);
    return false;
}

/* Of a tree in which only the class files are granted, no failure may tell that another file or folder exists. */
static bool may_know_folder_of(const Grants *grants, const Place *place)
{
    char *folder = path_parent(place->resolution.path);
    bool may = grants_access(grants, folder) >= ACCESS_WAYPOINT;
    free(folder);
    return may;
}

/* Outside the grants every failure is the same refusal, so that nothing shows what exists there. */
static int locate(Call *call, const Operation *operation, Place *place, const char *path)
{
    const Grants *grants = &call->broker->grants;
    const char *base = call->broker->job->working_directory;
    if (path[0] == '\0')
        return -ENOENT;
    int result;
    if (!locate_plainly(operation, place, base, path, &result)) {
        resolve_path(&place->resolution, base, path, operation->follow,
                     &(ResolveGuard){grants, may_leave, may_have_made});
        result = place->resolution.error ? -place->resolution.error : look(operation, place);
    }
    place->access = grants_access(grants, place->resolution.path);
    Access to_look = call->request.operation == FILE_MKDIR ? ACCESS_WAYPOINT : operation->needed; /* See do_mkdir. */
    if (place->resolution.refused || place->access < to_look)
        return refuse_path(call, path, operation->needed);
    int failure = result < 0 ? result : place->missing;
    if (failure < 0 && failure != -ENOENT && !may_know_folder_of(grants, place))
        return -ENOENT;
    if (result < 0)
        return result;
    return !place->missing && place->resolution.needs_directory && !S_ISDIR(place->status.st_mode) ? -ENOTDIR : 0;
}

/* Call before making `place`. What exists already costs nothing, and making it will fail or replace it. */
static void charge_if_new(Call *call, const Place *place)
{
    if (place->missing != -ENOENT)
        return;
    disk_charge_file(&call->broker->disk, place->directory,
                     call->request.operation == FILE_SYMLINK ? strlen(call->other) : 0);
    call->answer->reply.disk_charge = DISK_CHARGE_PER_FILE;
}

static bool is_plain_kind(const struct stat *status)
{
    return !S_ISCHR(status->st_mode) && !S_ISBLK(status->st_mode) && !S_ISSOCK(status->st_mode);
}

/* The file may have been swapped since it was looked at, and procfs can be mounted anywhere. */
static int check_opened(Call *call, int descriptor)
{
    struct stat status;
    struct statfs system = {0};
    if (fstat(descriptor, &status) != 0 || (has_no_device(&status) && fstatfs(descriptor, &system) != 0))
        return -errno;
    if (!is_plain_kind(&status) || system.f_type == PROC_SUPER_MAGIC)
        return -EACCES;
    if (S_ISREG(status.st_mode) && (call->request.flags & O_ACCMODE) != O_RDONLY)
        return disk_watch(&call->broker->disk, call->place.directory, call->place.name, &status);
    return 0;
}

static int do_open(Call *call)
{
    const Place *place = &call->place;
    int flags = call->request.flags & OPEN_FLAGS;
    Capability capability = file_request_may_change(&call->request) ? CAPABILITY_FILE_WRITE : CAPABILITY_FILE_READ;
    if (!place->missing && !is_plain_kind(&place->status))
        return refuse(call, capability, place->resolution.path, "a device or a socket");
    if ((flags & O_CREAT) && place->resolution.needs_directory)
        return -EISDIR;
    if (flags & O_CREAT)
        charge_if_new(call, place);
    int descriptor = openat(place->directory, place->name, flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
                            (mode_t)call->request.mode & MODE_BITS);
    int result = descriptor < 0 ? -errno : check_opened(call, descriptor);
    if (result < 0)
        descriptor_close(&descriptor);
    call->answer->descriptor = descriptor;
    return result;
}

static int do_stat(Call *call)
{
    const struct stat *status = &call->place.status;
    /* The times and size of a folder that merely leads to a grant would tell what goes on in it. */
    call->answer->reply.status = call->place.access > ACCESS_WAYPOINT
                                     ? *status
                                     : (struct stat){.st_dev = status->st_dev,
                                                     .st_ino = status->st_ino,
                                                     .st_nlink = 1,
                                                     .st_mode = (status->st_mode & S_IFMT) | 0111};
    call->answer->size += sizeof *status;
    return 0;
}

static int do_access(Call *call)
{
    int mode = call->request.flags & (R_OK | W_OK | X_OK);
    return result_of(faccessat(call->place.directory, call->place.name, mode, AT_EACCESS | AT_SYMLINK_NOFOLLOW));
}

static int do_statvfs(Call *call)
{
    int descriptor = openat(call->place.directory, call->place.name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    call->answer->reply.file_system = (struct statvfs){0};
    int result = descriptor < 0 ? -errno : result_of(fstatvfs(descriptor, &call->answer->reply.file_system));
    descriptor_close(&descriptor);
    call->answer->size += sizeof call->answer->reply.file_system;
    return result;
}

static int do_realpath(Call *call)
{
    snprintf(call->answer->reply.text, sizeof call->answer->reply.text, "%s", call->place.resolution.path);
    answer_text(call);
    return 0;
}

static int do_readlink(Call *call)
{
    char *text = call->answer->reply.text;
    ssize_t length = readlinkat(call->place.directory, call->place.name, text, sizeof call->answer->reply.text - 1);
    if (length < 0)
        return -errno;
    text[length] = '\0';
    answer_text(call);
    return 0;
}

/* Files.createDirectories also asks for folders that exist, and must hear so even where the guest may not write. */
static int do_mkdir(Call *call)
{
    if (!call->place.missing)
        return -EEXIST;
    if (call->place.access < ACCESS_WRITE)
        return refuse_path(call, call->place.resolution.path, ACCESS_WRITE);
    charge_if_new(call, &call->place);
    return result_of(mkdirat(call->place.directory, call->place.name, (mode_t)call->request.mode & MODE_BITS));
}

/* Whoever made a scratch folder removes it again, and would not know one that was made anew or moved. */
static int prepare_removal(Call *call, const Place *place)
{
    if (place->missing)
        return 0;
    if (grants_is_scratch(&call->broker->grants, place->resolution.path))
        return -EBUSY;
    disk_prepare_removal(&call->broker->disk, place->directory, place->name, &place->status);
    return 0;
}

static int do_remove(Call *call)
{
    const Place *place = &call->place;
    bool is_folder = call->request.operation == FILE_RMDIR ||
                     (call->request.operation == FILE_REMOVE && !place->missing && S_ISDIR(place->status.st_mode));
    int result = prepare_removal(call, place);
    if (result == 0)
        result = result_of(unlinkat(place->directory, place->name, is_folder ? AT_REMOVEDIR : 0));
    if (result == 0 && !place->missing)
        disk_forget(&call->broker->disk, place->directory, &place->status);
    return result;
}

/* The next run with the same flags would follow a link that stood on the way to a grant. */
static int check_link_place(Call *call, const Place *place)
{
    const char *path = place->resolution.path;
    return grants_lead_through(&call->broker->grants, path)
               ? refuse(call, CAPABILITY_FILE_WRITE, path, "putting a link or a folder in the place of a granted path")
               : 0;
}

/* Both names of a rename or a hard link must be the guest's to write, or it could bring a file within its reach. */
static int locate_new_name(Call *call)
{
    const Place *places[] = {&call->place, &call->other_place};
    int result = locate(call, &(Operation){.needed = ACCESS_WRITE}, &call->other_place, call->other);
    for (size_t index = 0; result == 0 && index < COUNT_OF(places); index++)
        if (grants_hide_beneath(&call->broker->grants, places[index]->resolution.path))
            result = refuse(call, CAPABILITY_FILE_WRITE, places[index]->resolution.path, "moving this folder");
    if (result < 0 || call->place.missing)
        return result < 0 ? result : call->place.missing;
    return S_ISREG(call->place.status.st_mode) ? 0 : check_link_place(call, &call->other_place);
}

static int do_rename(Call *call)
{
    const Place *to = &call->other_place;
    int result = locate_new_name(call);
    if (result == 0)
        result =
            grants_is_scratch(&call->broker->grants, call->place.resolution.path) ? -EBUSY : prepare_removal(call, to);
    if (result == 0)
        result = result_of(renameat(call->place.directory, call->place.name, to->directory, to->name));
    if (result == 0 && !to->missing && to->status.st_ino != call->place.status.st_ino)
        disk_forget(&call->broker->disk, to->directory, &to->status);
    return result;
}

static int do_link(Call *call)
{
    int result = locate_new_name(call);
    if (result < 0)
        return result;
    charge_if_new(call, &call->other_place);
    return result_of(
        linkat(call->place.directory, call->place.name, call->other_place.directory, call->other_place.name, 0));
}

static int do_symlink(Call *call)
{
    int result = check_link_place(call, &call->place);
    if (result < 0)
        return result;
    charge_if_new(call, &call->place);
    return result_of(symlinkat(call->other, call->place.directory, call->place.name));
}

static int do_chmod(Call *call)
{
    mode_t mode = (mode_t)call->request.mode & MODE_BITS;
    return result_of(fchmodat(call->place.directory, call->place.name, mode, AT_SYMLINK_NOFOLLOW));
}

static int do_utimes(Call *call)
{
    return result_of(utimensat(call->place.directory, call->place.name, call->request.times, AT_SYMLINK_NOFOLLOW));
}

static const Operation operations[FILE_OPERATION_COUNT] = {
    [FILE_OPEN] = {do_open, ACCESS_READ, true},
    [FILE_STAT] = {do_stat, ACCESS_WAYPOINT, true, .only_looks = true},
    [FILE_LSTAT] = {do_stat, ACCESS_WAYPOINT, false, .only_looks = true},
    [FILE_ACCESS] = {do_access, ACCESS_WAYPOINT, true},
    [FILE_STATVFS] = {do_statvfs, ACCESS_READ, true},
    [FILE_REALPATH] = {do_realpath, ACCESS_WAYPOINT, true, .only_looks = true},
    [FILE_READLINK] = {do_readlink, ACCESS_WAYPOINT, false},
    [FILE_MKDIR] = {do_mkdir, ACCESS_WRITE, false},
    [FILE_UNLINK] = {do_remove, ACCESS_WRITE, false},
    [FILE_RMDIR] = {do_remove, ACCESS_WRITE, false},
    [FILE_REMOVE] = {do_remove, ACCESS_WRITE, false},
    [FILE_RENAME] = {do_rename, ACCESS_WRITE, false},
    [FILE_LINK] = {do_link, ACCESS_WRITE, false},
    [FILE_SYMLINK] = {do_symlink, ACCESS_WRITE, false},
    [FILE_CHMOD] = {do_chmod, ACCESS_WRITE, true},
    [FILE_UTIMES] = {do_utimes, ACCESS_WRITE, true},
    [FILE_LUTIMES] = {do_utimes, ACCESS_WRITE, false},
};

/* What open and access need depends on their flags. */
static Operation operation_for(const FileRequest *request)
{
    Operation operation = operations[request->operation];
    int flags = request->flags;
    if (request->operation == FILE_OPEN) {
        operation.needed = file_request_may_change(request) ? ACCESS_WRITE : ACCESS_READ;
        operation.follow = !(flags & O_NOFOLLOW) && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
    } else if (request->operation == FILE_ACCESS && (flags & (R_OK | W_OK))) {
        operation.needed = flags & W_OK ? ACCESS_WRITE : ACCESS_READ;
    }
    return operation;
}

static int carry_out(Call *call, const char *path)
{
    if (call->request.operation == FILE_MEASURE) {
        disk_sweep(&call->broker->disk);
        return 0;
    }
    Operation operation = operation_for(&call->request);
    int result = locate(call, &operation, &call->place, path);
    return result < 0 ? result : operation.perform(call);
}

/* Not by an initializer, which would clear 8 KiB of paths for each request. */
static void clear_place(Place *place)
{
    place->directory = -1;
    place->missing = 0;
}

Status file_broker_answer(FileBroker *broker, Reader request, FileAnswer *answer)
{
    Call call;
    call.broker = broker;
    call.answer = answer;
    clear_place(&call.place);
    clear_place(&call.other_place);
    const char *path;
    if (reader_copy(&request, &call.request, sizeof call.request) != STATUS_OK ||
        reader_string(&request, &path) != STATUS_OK || reader_string(&request, &call.other) != STATUS_OK ||
        request.left > 0 || call.request.operation >= FILE_OPERATION_COUNT)
        return STATUS_PROTOCOL;
    memset(&answer->reply, 0, offsetof(BrokerReply, text));
    answer->size = offsetof(BrokerReply, text);
    answer->descriptor = -1;
    answer->reply.result = carry_out(&call, path);
    answer->reply.files_in_ram = broker->disk.in_ram;
    answer->reply.has_lingering_files = broker->disk.has_lingering_files;
    descriptor_close(&call.place.directory);
    descriptor_close(&call.other_place.directory);
    return STATUS_OK;
}
