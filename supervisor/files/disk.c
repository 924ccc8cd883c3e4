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
/* The supervisor is not woken for a smaller change. */
#define RAM_WORTH_TELLING (64 * KIB)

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
    meter->in_ram = meter->in_ram + after > before ? meter->in_ram + after - before : 0;
}

static void tell_ram_use(DiskMeter *meter)
{
    if (meter->in_ram < meter->in_ram_told + RAM_WORTH_TELLING &&
        meter->in_ram_told < meter->in_ram + RAM_WORTH_TELLING)
        return;
    meter->in_ram_told = meter->in_ram;
    notice_send(NOTICE_RAM_IN_USE, CAPABILITY_UNSET, meter->in_ram, "");
}

void disk_charge_file(DiskMeter *meter, int directory, size_t link_size)
{
    charge(meter, DISK_CHARGE_PER_FILE);
    if (descriptor_is_in_ram(directory))
        change_ram_use(meter, 0, RAM_PER_NAME + in_pages(link_size));
    tell_ram_use(meter);
}

static bool is_watched(const DiskMeter *meter, const struct stat *status)
{
    for (size_t index = 0; index < meter->count; index++)
        if (meter->files[index].device == status->st_dev && meter->files[index].inode == status->st_ino)
            return true;
    return false;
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

int disk_watch(DiskMeter *meter, int directory, const char *name, const struct stat *status)
{
    if (is_watched(meter, status))
        return 0;
    if (meter->count >= 2 * meter->count_after_sweep + 16)
        disk_sweep(meter);
    int descriptor = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) /* Its mode forbids reading. Without a lease, it is then watched to the end. */
        descriptor = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return -errno;
    struct stat same;
    if (fstat(descriptor, &same) != 0 || same.st_dev != status->st_dev || same.st_ino != status->st_ino) {
        close(descriptor);
        return -ESTALE;
    }
    uint64_t size = (uint64_t)status->st_size;
    allow_offsets(meter, size);
    meter->files = checked_resize(meter->files, (meter->count + 1) * sizeof *meter->files);
    meter->files[meter->count++] = (WatchedFile){descriptor, status->st_dev, status->st_ino, size,
                                                 has_no_device(status) && descriptor_is_in_ram(descriptor)};
    return 0;
}

static bool counts_as_ram(const DiskMeter *meter, int directory, const struct stat *status)
{
    return meter->in_ram > 0 && has_no_device(status) && descriptor_is_in_ram(directory);
}

/* A file keeps its pages for as long as a reader has it open or mapped. One that cannot be watched stays charged. */
void disk_prepare_removal(DiskMeter *meter, int directory, const char *name, const struct stat *status)
{
    if (S_ISREG(status->st_mode) && status->st_size > 0 && counts_as_ram(meter, directory, status))
        (void)disk_watch(meter, directory, name, status);
}

void disk_forget(DiskMeter *meter, int directory, const struct stat *status)
{
    if (!counts_as_ram(meter, directory, status))
        return;
    bool was_last_link = S_ISLNK(status->st_mode) && status->st_nlink == 1;
    change_ram_use(meter, RAM_PER_NAME + (was_last_link ? in_pages((uint64_t)status->st_size) : 0), 0);
    tell_ram_use(meter);
}

/* The kernel grants a read lease only if no descriptor or mapping anywhere can write to the file. */
static bool has_no_writers(int descriptor)
{
    return fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
}

/* And a write lease only if there is no other at all. */
static bool has_no_readers(int descriptor)
{
    return fcntl(descriptor, F_SETLEASE, F_WRLCK) == 0;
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
    if (file->in_ram) {
        bool is_removed = status.st_nlink == 0;
        finished = finished && (!is_removed || has_no_readers(file->descriptor));
        meter->has_lingering_files |= is_removed && !finished;
        change_ram_use(meter, in_pages(file->size), is_removed && finished ? 0 : in_pages(size));
    }
    file->size = size;
    return finished;
}

void disk_sweep(DiskMeter *meter)
{
    size_t kept = 0;
    meter->has_lingering_files = false;
    for (size_t index = 0; index < meter->count; index++) {
        if (measure(meter, &meter->files[index]))
            close(meter->files[index].descriptor);
        else
            meter->files[kept++] = meter->files[index];
    }
    meter->count = meter->count_after_sweep = kept;
    tell_ram_use(meter);
}
