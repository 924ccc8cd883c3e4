/* The file broker's client. */
#include "worker/host/state.h"

#include <errno.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint64_t disk_charged;

void host_disk_charge(uint64_t size)
{
    uint64_t limit = host_state.job.policy.limits.disk;
    if (limit == LIMIT_NONE)
        return;
    if (size > limit - disk_charged)
        host_finish(VERDICT_DISK_LIMIT, 0, NULL, NULL);
    disk_charged += size;
}

int host_ask_broker(int broker, const void *request, size_t size, BrokerReply *reply, bool wants_descriptor)
{
    int descriptor;
    if (TEMP_FAILURE_RETRY(write(broker, request, size)) < 0 ||
        packet_receive(broker, reply, sizeof *reply, &descriptor) <= 0)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, "a broker stopped answering");
    host_disk_charge(reply->disk_charge);
    if (reply->result == -HOST_DENIED)
        text_sanitize(host_state.refusal, sizeof host_state.refusal, reply->text, false);
    if (reply->result < 0 || !wants_descriptor)
        return reply->result;
    return descriptor >= 0 ? descriptor : -EMFILE; /* The kernel drops a descriptor for which we have no room. */
}

static int ask(FileRequest request, const char *path, const char *other, BrokerReply *reply)
{
    char packet[FILE_REQUEST_MAX_SIZE];
    size_t path_size = strlen(path) + 1;
    size_t other_size = strlen(other) + 1;
    if (path_size > PATH_MAX || other_size > PATH_MAX)
        return -ENAMETOOLONG;
    memcpy(packet, &request, sizeof request);
    memcpy(packet + sizeof request, path, path_size);
    memcpy(packet + sizeof request + path_size, other, other_size);
    return host_ask_broker(DESCRIPTOR_FILE_BROKER, packet, sizeof request + path_size + other_size, reply,
                           request.operation == FILE_OPEN);
}

static int ask_for_result(FileRequest request, const char *path, const char *other)
{
    BrokerReply reply;
    return ask(request, path, other, &reply);
}

static int ask_for_text(FileOperation operation, const char *path, char *out, size_t capacity)
{
    BrokerReply reply;
    int result = ask((FileRequest){.operation = operation}, path, "", &reply);
    if (result < 0)
        return result;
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
