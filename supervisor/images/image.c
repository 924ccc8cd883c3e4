#include "supervisor/images/image.h"

#include "shared/image_file.h"
#include "shared/path.h"
#include "shared/text.h"
#include "supervisor/process.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/platform/x86.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MAGIC "Cordon image 1\n"

typedef struct {
    char magic[sizeof MAGIC];
    ImageKey key;
    uint64_t size;
    uint64_t digest; /* Of all that follows the label. */
    /* The file's time of modification is set to this. While that lasts, the digest need not be checked. */
    int64_t stamp;
    uint64_t launch_size; /* Of the encoded words that follow. */
} Label;

#define LAUNCH_CAPACITY (IMAGE_DIRECTORY_OFFSET - sizeof(Label))

uint64_t image_digest(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - done >= sizeof word)
            memcpy(&word, (const uint8_t *)bytes + done, sizeof word);
        else
            memcpy(&word, (const uint8_t *)bytes + done, size - done);
        /* Each step is a bijection, so a change to one word always shows. */
        digest = (digest + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
        digest ^= digest >> 32;
    }
    return digest;
}

/* The linker puts the note that holds it on the program's first page. */
static Status find_build_id(const char *program, ImageKey *key, Problem *problem)
{
    static const struct {
        Elf64_Nhdr header;
        char name[4];
    } note = {{sizeof "GNU", sizeof key->build, NT_GNU_BUILD_ID}, "GNU"};
    uint8_t page[4 * KIB];
    int file = open(program, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot read %s: %m", program);
    ssize_t size = read(file, page, sizeof page);
    close(file);
    const uint8_t *found =
        size == sizeof page ? memmem(page, sizeof page - sizeof key->build, &note, sizeof note) : NULL;
    if (!found)
        return FAIL(problem, STATUS_MALFORMED, "%s has no build id", program);
    memcpy(key->build, found + sizeof note, sizeof key->build);
    return STATUS_OK;
}

/* The C library has asked the processor already; asking again is slow under a hypervisor. */
static uint32_t processor_features(void)
{
    const bool features[] = {CPU_FEATURE_ACTIVE(AVX2), CPU_FEATURE_ACTIVE(BMI1),   CPU_FEATURE_ACTIVE(BMI2),
                             CPU_FEATURE_ACTIVE(FMA),  CPU_FEATURE_ACTIVE(POPCNT), CPU_FEATURE_ACTIVE(LZCNT),
                             CPU_FEATURE_ACTIVE(AES),  CPU_FEATURE_ACTIVE(SHA),    CPU_FEATURE_ACTIVE(PCLMULQDQ),
                             CPU_FEATURE_ACTIVE(ADX),  CPU_FEATURE_ACTIVE(AVX512F)};
    uint32_t bits = 0;
    for (size_t index = 0; index < COUNT_OF(features); index++)
        bits |= (uint32_t)features[index] << index;
    return bits;
}

Status image_key_find(ImageKind kind, const char *programs, const char *java_home, ImageKey *key, Problem *problem)
{
    *key = (ImageKey){
        .processor = processor_features(), .jdk_home = image_digest(0, java_home, strlen(java_home)), .kind = kind};
    char *modules = path_absolute(java_home, "lib/modules");
    char *worker = path_absolute(programs, "cordon-worker");
    struct stat file;
    Status status = stat(modules, &file) == 0 ? find_build_id(worker, key, problem)
                                              : FAIL(problem, STATUS_SYSTEM, "cannot read %s: %m", modules);
    if (status == STATUS_OK) {
        key->jdk_size = (uint64_t)file.st_size;
        key->jdk_time = file.st_mtim.tv_sec;
    }
    free(modules);
    free(worker);
    return status;
}

/* NULL if the keys are the same. */
static const char *difference(const ImageKey *found, const ImageKey *wanted)
{
    if (memcmp(found->build, wanted->build, sizeof found->build) != 0)
        return "it was made by another build of Cordon";
    if (found->kind != wanted->kind)
        return "it is another kind of image";
    if (found->jdk_size != wanted->jdk_size || found->jdk_time != wanted->jdk_time ||
        found->jdk_home != wanted->jdk_home)
        return "it was made for another JDK";
    if (found->processor != wanted->processor)
        return "it was made on a processor with other features";
    if (found->natives != wanted->natives)
        return "it was made with other --allow options";
    return found->inputs != wanted->inputs ? "it was made from another class path, or a file on that has changed"
                                           : NULL;
}

static Status digest_file(const Image *image, uint64_t *digest, Problem *problem)
{
    uint8_t bytes[64 * KIB];
    *digest = 0;
    for (uint64_t offset = IMAGE_DIRECTORY_OFFSET; offset < image->size; offset += sizeof bytes) {
        size_t size = MIN(sizeof bytes, image->size - offset);
        if (TEMP_FAILURE_RETRY(pread(image->descriptor, bytes, size, (off_t)offset)) != (ssize_t)size)
            return FAIL(problem, STATUS_SYSTEM, "it cannot be read to its end");
        *digest = image_digest(*digest, bytes, size);
    }
    return STATUS_OK;
}

static bool has_holes_in_ram(int descriptor)
{
    struct stat file;
    return descriptor_is_in_ram(descriptor) && fstat(descriptor, &file) == 0 &&
           file.st_blocks * S_BLKSIZE < file.st_size;
}

uint64_t image_room(const Image *image)
{
    struct stat file;
    CHECK(fstat(image->descriptor, &file) == 0);
    return (uint64_t)MAX(file.st_blocks * S_BLKSIZE, descriptor_is_in_ram(image->descriptor) ? file.st_size : 0);
}

Status image_fill_holes(const Image *image, Problem *problem)
{
    if (has_holes_in_ram(image->descriptor) && fallocate(image->descriptor, 0, 0, (off_t)image_room(image)) != 0 &&
        errno != EOPNOTSUPP) /* That is ramfs, which has no size to run out of. */
        return FAIL(problem, STATUS_SYSTEM, "cannot make room for the image: %m");
    return STATUS_OK;
}

/* A copy can have holes again. It is not open for writing, but in RAM a mapping fills them as far as there is room. */
static Status fill_holes_of_copy(const Image *image, Problem *problem)
{
    if (!has_holes_in_ram(image->descriptor))
        return STATUS_OK;
    void *view = mmap(NULL, image->size, PROT_READ, MAP_SHARED | MAP_POPULATE, image->descriptor, 0);
    if (view != MAP_FAILED)
        munmap(view, image->size);
    return has_holes_in_ram(image->descriptor) ? FAIL(problem, STATUS_SYSTEM, "its file system is full") : STATUS_OK;
}

static bool set_stamp(int descriptor, int64_t stamp)
{
    return futimens(descriptor, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = stamp}}) == 0;
}

static Status open_and_read_label(const char *path, Image *image, struct stat *file, Label *label, Problem *problem)
{
    *image = (Image){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)};
    if (image->descriptor < 0)
        return errno == ENOENT ? FAIL(problem, STATUS_NOT_FOUND, "%m") : FAIL(problem, STATUS_SYSTEM, "%m");
    if (fstat(image->descriptor, file) != 0 || !S_ISREG(file->st_mode) ||
        pread(image->descriptor, label, sizeof *label, 0) != sizeof *label ||
        memcmp(label->magic, MAGIC, sizeof MAGIC) != 0)
        return FAIL(problem, STATUS_MALFORMED, "it is not a Cordon image, or is cut short");
    return STATUS_OK;
}

static Status open_and_check(const char *path, const ImageKey *key, Image *image, Problem *problem)
{
    Label label;
    struct stat file;
    TRY(open_and_read_label(path, image, &file, &label, problem));
    if (difference(&label.key, key))
        return FAIL(problem, STATUS_UNSUPPORTED, "%s", difference(&label.key, key));
    image->size = (uint64_t)file.st_size;
    if (image->size < label.size)
        return FAIL(problem, STATUS_TRUNCATED, "it is cut short");
    if (image->size == label.size && file.st_mtim.tv_sec == label.stamp && file.st_mtim.tv_nsec == 0)
        return STATUS_OK;
    uint64_t digest;
    TRY(digest_file(image, &digest, problem));
    if (digest != label.digest)
        return FAIL(problem, STATUS_MALFORMED, "it is damaged");
    /* It has been copied. Its owner can spare later runs the check. */
    (void)set_stamp(image->descriptor, label.stamp);
    return STATUS_OK;
}

Status image_open(const char *path, const ImageKey *key, Image *image, Problem *problem)
{
    Status status = open_and_check(path, key, image, problem);
    if (status == STATUS_OK)
        status = fill_holes_of_copy(image, problem);
    if (status != STATUS_OK)
        image_close(image);
    return status;
}

Status image_read_launch(const char *path, StringList *words, Problem *problem)
{
    Image image;
    Label label;
    uint8_t bytes[LAUNCH_CAPACITY];
    Status status = open_and_read_label(path, &image, &(struct stat){0}, &label, problem);
    if (status == STATUS_OK && label.launch_size) {
        ssize_t size = pread(image.descriptor, bytes, MIN(label.launch_size, sizeof bytes), sizeof label);
        Reader in = reader_of(bytes, (size_t)MAX(size, 0));
        if (string_list_decode(&in, words) != STATUS_OK)
            status = FAIL(problem, STATUS_MALFORMED, "it is damaged, or cut short");
    }
    image_close(&image);
    return status;
}

void image_close(Image *image)
{
    descriptor_close(&image->descriptor);
}

Status image_draft_open(const char *destination, mode_t mode, ImageDraft *draft, Problem *problem)
{
    *draft = (ImageDraft){.path = text_format("%s.XXXXXX", destination), .destination = text_copy(destination)};
    draft->image.descriptor = mkostemp(draft->path, O_CLOEXEC);
    if (draft->image.descriptor < 0 || fchmod(draft->image.descriptor, mode) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot write %s: %m", destination);
    return STATUS_OK;
}

Status image_draft_measure(ImageDraft *draft, Problem *problem)
{
    off_t size = lseek(draft->image.descriptor, 0, SEEK_END);
    if (size < (off_t)IMAGE_CODE_OFFSET)
        return FAIL(problem, STATUS_TRUNCATED, "the worker ended before it wrote the image");
    draft->image.size = (uint64_t)size;
    return image_fill_holes(&draft->image, problem);
}

static bool write_label(const ImageDraft *draft, Label *label)
{
    Buffer launch = {0};
    Buffer whole = {0};
    if (draft->launch)
        string_list_encode(draft->launch, &launch);
    label->launch_size = launch.size <= LAUNCH_CAPACITY ? launch.size : 0;
    buffer_append(&whole, label, sizeof *label);
    buffer_append(&whole, launch.bytes, label->launch_size);
    bool written = pwrite(draft->image.descriptor, whole.bytes, whole.size, 0) == (ssize_t)whole.size;
    buffer_free(&launch);
    buffer_free(&whole);
    return written;
}

Status image_draft_commit(ImageDraft *draft, const ImageKey *key, Problem *problem)
{
    Image *image = &draft->image;
    TRY(image_draft_measure(draft, problem));
    /* A second that has passed, so that any later write changes the file's time. */
    Label label = {.magic = MAGIC, .key = *key, .size = image->size, .stamp = time(NULL) - 1};
    TRY(digest_file(image, &label.digest, problem));
    if (!write_label(draft, &label) || !set_stamp(image->descriptor, label.stamp) || fsync(image->descriptor) != 0 ||
        rename(draft->path, draft->destination) != 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot write %s: %m", draft->destination);
    image_close(image);
    return STATUS_OK;
}

void image_draft_close(ImageDraft *draft)
{
    if (draft->image.descriptor >= 0)
        unlink(draft->path);
    image_close(&draft->image);
    free(draft->path);
    free(draft->destination);
}
