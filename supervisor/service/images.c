#include "supervisor/service/images.h"

#include "supervisor/files/scratch.h"
#include "supervisor/images/library.h"
#include "supervisor/service/service.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static ImageKey key_at_start;
static Image boot = {.descriptor = -1};
static Image compiler = {.descriptor = -1};

static Status find_key(ImageKey *key, Problem *problem)
{
    return image_key_find(IMAGE_BOOT, service.site.programs, service.site.java_home, key, problem);
}

static void open_library(ImageKind kind, Image *image)
{
    Problem problem;
    if (library_image_open(&service.site, kind, image, &problem) != STATUS_OK)
        service_log_error(NULL, "workers will start slowly, without an image: %s", problem.text);
}

Status images_open(Problem *problem)
{
    TRY(find_key(&key_at_start, problem));
    open_library(IMAGE_BOOT, &boot);
    open_library(IMAGE_COMPILER, &compiler);
    return STATUS_OK;
}

void images_close(void)
{
    image_close(&boot);
    image_close(&compiler);
}

const Image *images_of_library(ImageKind kind)
{
    return kind == IMAGE_COMPILER && compiler.descriptor >= 0 ? &compiler : boot.descriptor >= 0 ? &boot : NULL;
}

Status images_check_current(Problem *problem)
{
    ImageKey key;
    TRY(find_key(&key, problem));
    if (memcmp(key.build, key_at_start.build, sizeof key.build) != 0 || key.jdk_size != key_at_start.jdk_size ||
        key.jdk_time != key_at_start.jdk_time)
        return FAIL(problem, STATUS_UNSUPPORTED, "Cordon or the JDK has been updated; restart 'cordon serve'");
    return STATUS_OK;
}

Status function_draft_open(FunctionDraft *draft, Problem *problem)
{
    char *path = scratch_name(service.site.temporary);
    *draft = (FunctionDraft){.writable.descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    draft->readable.descriptor = draft->writable.descriptor < 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    Status status = STATUS_OK;
    if (draft->readable.descriptor < 0)
        status = FAIL(problem, STATUS_SYSTEM, "cannot make an image in %s: %m", service.site.temporary);
    unlink(path);
    free(path);
    return status;
}

void function_draft_close(FunctionDraft *draft)
{
    image_close(&draft->writable);
    image_close(&draft->readable);
}

static struct stat status_of(const FunctionDraft *draft)
{
    struct stat file;
    CHECK(fstat(draft->readable.descriptor, &file) == 0);
    return file;
}

uint64_t function_draft_charge(const FunctionDraft *draft)
{
    return image_room(&draft->readable);
}

void function_image_adopt(FunctionImage *image, Tenant *tenant, FunctionDraft *draft)
{
    function_image_drop(image);
    image->file = draft->readable;
    image->file.size = (uint64_t)status_of(draft).st_size;
    image->charge = function_draft_charge(draft);
    image->tenant = tenant;
    draft->readable.descriptor = -1;
    tenant->images_size += image->charge;
    while (tenant->used.storage + tenant->images_size > tenant->quotas.storage && !TAILQ_EMPTY(&tenant->images))
        function_image_drop(TAILQ_FIRST(&tenant->images));
    TAILQ_INSERT_TAIL(&tenant->images, image, in_tenant);
}

void function_image_note_use(FunctionImage *image)
{
    if (!image->tenant)
        return;
    TAILQ_REMOVE(&image->tenant->images, image, in_tenant);
    TAILQ_INSERT_TAIL(&image->tenant->images, image, in_tenant);
}

void function_image_drop(FunctionImage *image)
{
    if (!image->tenant)
        return;
    TAILQ_REMOVE(&image->tenant->images, image, in_tenant);
    image->tenant->images_size -= image->charge;
    image_close(&image->file);
    *image = (FunctionImage){0};
}
