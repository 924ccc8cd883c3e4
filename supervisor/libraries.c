#include "supervisor/libraries.h"

#include "policy/kernel.h"
#include "supervisor/process.h"

#include <fcntl.h>
#include <sha2.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_LIBRARY GIB

typedef struct {
    char text[SHA256_DIGEST_STRING_LENGTH];
} Digest;

static Status copy_sealed(const char *path, int file, int *copy, Digest *digest, Problem *problem)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        (size_t)status.st_size > LARGEST_LIBRARY)
        return FAIL(problem, STATUS_MALFORMED, "the library %s must be a regular file, not empty and at most 1g", path);
    size_t size = (size_t)status.st_size;
    *copy = memfd_create("cordon-library", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool is_sealed = *copy >= 0 && sendfile(*copy, file, NULL, size) == status.st_size &&
                     fcntl(*copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
    void *bytes = is_sealed ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, *copy, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return FAIL(problem, STATUS_SYSTEM, "cannot copy the library %s: %m", path);
    if (digest)
        SHA256Data(bytes, size, digest->text);
    munmap(bytes, size);
    return STATUS_OK;
}

static Status open_copy(const char *path, int *copy, Digest *digest, Problem *problem)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot open the library %s: %m", path);
    Status status = copy_sealed(path, file, copy, digest, problem);
    close(file);
    return status;
}

static Status open_entry(const char *entry, int *copy, Problem *problem)
{
    char *path = library_path(entry);
    const char *pinned = library_digest(entry);
    Digest digest;
    Status status = open_copy(path, copy, pinned ? &digest : NULL, problem);
    if (status == STATUS_OK && pinned && !text_equal(digest.text, pinned))
        status = FAIL(problem, STATUS_DENIED, "the library %s is not the one that is pinned: its SHA-256 is %s", path,
                      digest.text);
    free(path);
    return status;
}

Status libraries_open(const Policy *policy, int descriptors[MOST_LIBRARIES], Problem *problem)
{
    const StringList *entries = &policy->libraries;
    if (entries->count > MOST_LIBRARIES)
        return FAIL(problem, STATUS_UNSUPPORTED, "a run can have at most %d libraries", MOST_LIBRARIES);
    if (entries->count > 0 && landlock_version() == 0)
        return FAIL(problem, STATUS_UNSUPPORTED, "--library needs a kernel with Landlock; see 'cordon doctor'");
    for (size_t index = 0; index < entries->count; index++)
        TRY(open_entry(entries->items[index], &descriptors[index], problem));
    return STATUS_OK;
}

Status library_pin(const char *path, char **entry, Problem *problem)
{
    int copy = -1;
    Digest digest;
    Status status = open_copy(path, &copy, &digest, problem);
    descriptor_close(&copy);
    if (status == STATUS_OK)
        *entry = text_format("%s" LIBRARY_PIN "%s", path, digest.text);
    return status;
}
