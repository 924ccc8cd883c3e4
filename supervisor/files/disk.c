#include "supervisor/files/disk.h"

#include "policy/policy.h"
#include "shared/broker.h"
#include "supervisor/notice.h"
#include "supervisor/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

/* On a file system in RAM, a file takes whole pages, and its name and inode take about this much. */
#define RAM_PER_NAME KIB

static uint64_t in_pages(uint64_t size)
{
    return align_up(size, 4 * KIB);
}

static void charge(DiskMeter *meter, uint64_t size)
{
    meter->used += size;
    if (meter->used > meter->limit)
        notice_send_last(NOTICE_DISK_FULL, "");
}

static void change_ram_use(DiskMeter *meter, uint64_t before, uint64_t after)
{
    if (before == after)
        return;
    meter->in_ram = meter->in_ram + after > before ? meter->in_ram + after - before : 0;
    notice_send(NOTICE_RAM_IN_USE, CAPABILITY_UNSET, meter->in_ram, "");
}

void disk_charge_file(DiskMeter *meter, int directory, size_t link_size)
{
    charge(meter, DISK_CHARGE_PER_FILE);
    if (descriptor_is_in_ram(directory))
        change_ram_use(meter, 0, RAM_PER_NAME + in_pages(link_size));
}

static WatchedFile *find(const DiskMeter *meter, dev_t device, ino_t inode)
{
    for (size_t index = 0; index < meter->count; index++)
        if (meter->files[index].device == device && meter->files[index].inode == inode)
            return &meter->files[index];
    return NULL;
}

/* RLIMIT_FSIZE bounds offsets, not growth, so it must make way for a file that is large already. */
static void allow_offsets(DiskMeter *meter, uint64_t size)
{
    struct rlimit limit;
    if (size <= meter->largest_file || meter->limit == LIMIT_NONE ||
        prlimit(meter->worker, RLIMIT_FSIZE, NULL, &limit) != 0)
        return;
    meter->largest_file = size;
    limit.rlim_cur = MIN(size + meter->limit, limit.rlim_max);
    prlimit(meter->worker, RLIMIT_FSIZE, &limit, NULL);
}

int disk_watch(DiskMeter *meter, int directory, const char *name, int opened)
{
    struct stat status;
    struct stat same;
    if (fstat(opened, &status) != 0)
        return -errno;
    if (find(meter, status.st_dev, status.st_ino))
        return 0;
    if (meter->count >= 2 * meter->count_after_sweep + 16)
        disk_sweep(meter);
    int descriptor = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) /* Its mode forbids reading. Without a lease, it is then watched to the end. */
        descriptor = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return -errno;
    if (fstat(descriptor, &same) != 0 || same.st_dev != status.st_dev || same.st_ino != status.st_ino) {
        close(descriptor);
        return -ESTALE;
    }
    allow_offsets(meter, (uint64_t)status.st_size);
    meter->files = checked_resize(meter->files, (meter->count + 1) * sizeof *meter->files);
    meter->files[meter->count++] =
        (WatchedFile){descriptor, status.st_dev, status.st_ino, (uint64_t)status.st_size, descriptor_is_in_ram(opened)};
    return 0;
}

void disk_forget(DiskMeter *meter, int directory, const struct stat *status)
{
    if (meter->in_ram == 0 || !descriptor_is_in_ram(directory))
        return;
    bool is_gone = !S_ISDIR(status->st_mode) && status->st_nlink == 1 && !find(meter, status->st_dev, status->st_ino);
    change_ram_use(meter, RAM_PER_NAME + (is_gone ? in_pages((uint64_t)status->st_size) : 0), 0);
}

/* The kernel grants a read lease only if no descriptor or mapping anywhere can write to the file. */
static bool has_no_writers(int descriptor)
{
    return fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
}

/* Returns whether the file needs no more watching. */
static bool measure(DiskMeter *meter, WatchedFile *file)
{
    bool finished = has_no_writers(file->descriptor); /* First, so that no write can come after the measurement. */
    struct stat status;
    CHECK(fstat(file->descriptor, &status) == 0);
    uint64_t size = (uint64_t)status.st_size;
    if (size > file->size)
        charge(meter, size - file->size);
    if (file->in_ram)
        change_ram_use(meter, in_pages(file->size), finished && status.st_nlink == 0 ? 0 : in_pages(size));
    file->size = size;
    return finished;
}

void disk_sweep(DiskMeter *meter)
{
    size_t kept = 0;
    for (size_t index = 0; index < meter->count; index++) {
        if (measure(meter, &meter->files[index]))
            close(meter->files[index].descriptor);
        else
            meter->files[kept++] = meter->files[index];
    }
    meter->count = meter->count_after_sweep = kept;
}
