/* The file broker's client. */
#include "policy/resolve.h"
#include "shared/path.h"
#include "worker/host/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint64_t disk_charged;
static uint64_t disk_charged_earlier;
static uint64_t change_count;
static bool has_files_in_ram;
static bool has_lingering_files;
static void (*notify_of_removal)(void);
/* The last names of two folders: this worker's private one, and the one that its image knows. They are equally long. */
static const char *own_scratch;
static const char *aliased_scratch;

void host_disk_charge(uint64_t size)
{
    uint64_t limit = host_state.job.policy.limits.disk;
    if (limit == LIMIT_NONE)
        return;
    if (size > limit - disk_charged)
        host_finish(VERDICT_DISK_LIMIT, 0, NULL, NULL);
    disk_charged += size;
}

bool host_disk_renew(void)
{
    disk_charged_earlier += disk_charged;
    disk_charged = 0;
    return disk_charged_earlier <= host_state.job.policy.limits.disk;
}

uint64_t host_file_changes(void)
{
    return change_count;
}

bool host_alias_scratch(const char *path)
{
    const char *own = host_state.job.temporary_directory;
    size_t parent_length = (size_t)(strrchr(own, '/') - own) + 1;
    if (strlen(path) != strlen(own) || strncmp(path, own, parent_length) != 0)
        return false;
    own_scratch = own + parent_length;
    aliased_scratch = path + parent_length;
    return true;
}

/* The names are long and random, so one means that folder wherever it stands. */
static void swap_scratch_name(char *path, const char *from, const char *to)
{
    for (char *at = path; from && (at = strstr(at, from)); at += strlen(to))
        memcpy(at, to, strlen(to)); // NOLINT(bugprone-not-null-terminated-result): the rest of the path follows
}

/* Whether `name`, which follows "/tmp/" in a path, begins with an entry of /tmp that `root` lies in or holds. A
 * library's path ends at the '@' of its pin. */
static bool shares_entry(const char *name, const char *root)
{
    const char *other = text_after(root, "/tmp/");
    size_t length = strcspn(name, "/@");
    return other ? strcspn(other, "/@") == length && strncmp(name, other, length) == 0 : path_is_within("/tmp", root);
}

/* Code that was written for Lambda names /tmp, so to a function that is its private folder. What it is given there, its
 * jars and the JDK included, keeps its name. Returns what follows /tmp in such a path, or else NULL. */
static const char *in_private_tmp(const char *path)
{
    const Job *job = &host_state.job;
    const char *rest = job->form == LAUNCH_FUNCTION ? text_after(path, "/tmp") : NULL;
    if (!rest || (*rest && *rest != '/'))
        return NULL;
    const char *name = rest + strspn(rest, "/");
    bool is_given = shares_entry(name, job->temporary_directory) || shares_entry(name, job->java_home);
    const StringList *const grants[] = {&job->policy.read, &job->policy.write, &job->policy.libraries};
    for (size_t kind = 0; kind < COUNT_OF(grants); kind++)
        for (size_t index = 0; index < grants[kind]->count; index++)
            is_given |= shares_entry(name, grants[kind]->items[index]);
    return is_given ? NULL : rest;
}

/* Writes the path as the broker knows it, and returns its size with the NUL; past PATH_MAX it is cut. */
static size_t spell_for_broker(char out[PATH_MAX], const char *path)
{
    const char *rest = in_private_tmp(path);
    int length = snprintf(out, PATH_MAX, "%s%s", rest ? host_state.job.temporary_directory : "", rest ? rest : path);
    swap_scratch_name(out, aliased_scratch, own_scratch);
    return (size_t)length + 1;
}

/* The jar that the supervisor has opened answers for itself, until the launch ends or the broker is first asked. */
static struct {
    bool is_over;
    bool is_taken;
    struct stat status; /* Zero until asked for. */
} lone_jar;

void host_end_launch(void)
{
    if (*host_state.job.lone_jar && !lone_jar.is_over && !lone_jar.is_taken)
        close(DESCRIPTOR_LONE_JAR);
    lone_jar.is_over = true;
}

static bool answer_for_lone_jar(FileRequest request, const char *path, BrokerReply *reply, int *result)
{
    const Job *job = &host_state.job;
    Resolution place;
    if (lone_jar.is_over || !*job->lone_jar || !resolve_by_spelling(&place, job->working_directory, path) ||
        place.needs_directory || !text_equal(place.path, job->lone_jar) ||
        (!lone_jar.status.st_mode && host_fstat(DESCRIPTOR_LONE_JAR, &lone_jar.status) != 0))
        return false;
    *result = 0;
    if (request.operation == FILE_STAT) {
        reply->status = lone_jar.status;
    } else if (request.operation == FILE_REALPATH) {
        snprintf(reply->text, sizeof reply->text, "%s", job->lone_jar);
    } else if (request.operation == FILE_OPEN && request.flags == O_RDONLY && !lone_jar.is_taken) {
        lone_jar.is_taken = true;
        *result = DESCRIPTOR_LONE_JAR;
    } else {
        return false;
    }
    return true;
}

static int ask(FileRequest request, const char *path, const char *other, BrokerReply *reply)
{
    int result;
    if (answer_for_lone_jar(request, path, reply, &result))
        return result;
    host_end_launch();
    struct {
        FileRequest request;
        char paths[FILE_REQUEST_MAX_SIZE - sizeof request];
    } whole;
    size_t path_size = spell_for_broker(whole.paths, path);
    if (path_size > PATH_MAX)
        return -ENAMETOOLONG;
    size_t other_size = spell_for_broker(whole.paths + path_size, other);
    if (other_size > PATH_MAX)
        return -ENAMETOOLONG;
    request.size = (uint32_t)(sizeof request + path_size + other_size);
    whole.request = request;
    result = host_ask_file_broker(&whole.request, reply);
    host_disk_charge(reply->disk_charge);
    has_files_in_ram |= reply->files_in_ram > 0;
    has_lingering_files = reply->has_lingering_files;
    change_count += file_request_may_change(&request) && result != -HOST_DENIED;
    return result;
}

static int ask_for_result(FileRequest request, const char *path, const char *other)
{
    BrokerReply reply;
    int result = ask(request, path, other, &reply);
    bool removes =
        request.operation == FILE_UNLINK || request.operation == FILE_REMOVE || request.operation == FILE_RENAME;
    if (result == 0 && removes && notify_of_removal)
        notify_of_removal();
    return result;
}

uint64_t host_files_in_ram(void)
{
    BrokerReply reply;
    return has_files_in_ram && ask((FileRequest){.operation = FILE_MEASURE}, "", "", &reply) == 0 ? reply.files_in_ram
                                                                                                  : 0;
}

bool host_has_lingering_files(void)
{
    return has_lingering_files;
}

void host_watch_removals(void (*notify)(void))
{
    notify_of_removal = notify;
}

static int ask_for_text(FileOperation operation, const char *path, char *out, size_t capacity)
{
    BrokerReply reply;
    int result = ask((FileRequest){.operation = operation}, path, "", &reply);
    if (result < 0)
        return result;
    swap_scratch_name(reply.text, own_scratch, aliased_scratch);
    return strlen(reply.text) < capacity ? snprintf(out, capacity, "%s", reply.text) : -ENAMETOOLONG;
}

int host_open(const char *path, int flags, mode_t mode)
{
    return ask_for_result((FileRequest){.operation = FILE_OPEN, .flags = flags, .mode = mode}, path, "");
}

int host_stat(const char *path, bool follow_links, struct stat *out)
{
    BrokerReply reply;
    int result = ask((FileRequest){.operation = follow_links ? FILE_STAT : FILE_LSTAT}, path, "", &reply);
    if (result == 0)
        *out = reply.status;
    return result;
}

int host_access(const char *path, int mode)
{
    return ask_for_result((FileRequest){.operation = FILE_ACCESS, .flags = mode}, path, "");
}

int host_statvfs(const char *path, struct statvfs *out)
{
    BrokerReply reply;
    int result = ask((FileRequest){.operation = FILE_STATVFS}, path, "", &reply);
    if (result == 0)
        *out = reply.file_system;
    return result;
}

int host_realpath(const char *path, char *out, size_t capacity)
{
    return ask_for_text(FILE_REALPATH, path, out, capacity);
}

int host_readlink(const char *path, char *out, size_t capacity)
{
    return ask_for_text(FILE_READLINK, path, out, capacity);
}

int host_mkdir(const char *path, mode_t mode)
{
    return ask_for_result((FileRequest){.operation = FILE_MKDIR, .mode = mode}, path, "");
}

int host_unlink(const char *path)
{
    return ask_for_result((FileRequest){.operation = FILE_UNLINK}, path, "");
}

int host_rmdir(const char *path)
{
    return ask_for_result((FileRequest){.operation = FILE_RMDIR}, path, "");
}

int host_remove(const char *path)
{
    return ask_for_result((FileRequest){.operation = FILE_REMOVE}, path, "");
}

int host_rename(const char *from, const char *to)
{
    return ask_for_result((FileRequest){.operation = FILE_RENAME}, from, to);
}

int host_link(const char *existing, const char *path)
{
    return ask_for_result((FileRequest){.operation = FILE_LINK}, existing, path);
}

int host_symlink(const char *target, const char *path)
{
    return ask_for_result((FileRequest){.operation = FILE_SYMLINK}, path, target);
}

int host_chmod(const char *path, mode_t mode)
{
    return ask_for_result((FileRequest){.operation = FILE_CHMOD, .mode = mode}, path, "");
}

int host_utimes(const char *path, bool follow_links, const struct timespec times[2])
{
    FileOperation operation = follow_links ? FILE_UTIMES : FILE_LUTIMES;
    return ask_for_result((FileRequest){.operation = operation, .times = {times[0], times[1]}}, path, "");
}

int host_fstat(int descriptor, struct stat *out)
{
    return syscall(SYS_fstat, descriptor, out) == 0 ? 0 : -errno;
}
