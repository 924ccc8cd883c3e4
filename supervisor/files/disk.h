/* supervisor/files/disk.h: the file broker's own count of disk use. The VM counts each byte that it writes; this holds
 * even if the VM does not, by watching every file that the worker can write to for as long as it can. */
#ifndef CORDON_SUPERVISOR_FILES_DISK_H
#define CORDON_SUPERVISOR_FILES_DISK_H

#include "shared/base.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/types.h>

typedef struct {
    int descriptor; /* Ours, and not for writing. */
    dev_t device;
    ino_t inode;
    uint64_t size;
    bool in_ram;
} WatchedFile;

typedef struct {
    uint64_t limit;
    pid_t worker;
    uint64_t used;
    uint64_t in_ram;
    uint64_t in_ram_told;     /* To the supervisor. */
    bool has_lingering_files; /* At the last sweep, a file in RAM was removed but still open or mapped. */
    uint64_t largest_file;
    WatchedFile *files;
    size_t count;
    size_t count_after_sweep;
} DiskMeter;

/* True of tmpfs and procfs among others, so a file for which it is false needs no fstatfs to rule those out. */
static inline bool has_no_device(const struct stat *status)
{
    return major(status->st_dev) == 0;
}

/* Charges for a new name in `directory`; `link_size` is 0 unless it is a symbolic link. Past the limit, this and
 * disk_sweep end the run. */
void disk_charge_file(DiskMeter *meter, int directory, size_t link_size);

/* Starts to watch `name` in `directory`: the regular file with that `status`, which has just been opened for writing.
 * Returns 0, or an errno value negated, and then the worker must not get the file. */
int disk_watch(DiskMeter *meter, int directory, const char *name, const struct stat *status);

/* Call the first before a name is removed or replaced, and the second if it has been. `status` is from before. */
void disk_prepare_removal(DiskMeter *meter, int directory, const char *name, const struct stat *status);
void disk_forget(DiskMeter *meter, int directory, const struct stat *status);

/* Charges for what the files have grown by, and lets go of those that nobody can write to any more. */
void disk_sweep(DiskMeter *meter);

#endif
