#include "supervisor/service/files.h"

#include "supervisor/process.h"
#include "supervisor/service/changes.h"
#include "supervisor/service/service.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define UPLOAD_KEPT (600 * SECOND)

/* The least that a file counts for, which bounds their number. */
#define SMALLEST_CHARGE (64 * KIB)

static StoredFile *find(Tenant *tenant, const char *digest)
{
    StoredFile *file;
    TAILQ_FOREACH(file, &tenant->files, in_tenant)
        if (text_equal(file->digest.text, digest))
            break;
    return file;
}

static StoredFile *add(Tenant *tenant, const char *digest, uint64_t size)
{
    StoredFile *file = checked_allocate(sizeof *file);
    file->tenant = tenant;
    file->size = MAX(size, SMALLEST_CHARGE);
    snprintf(file->digest.text, sizeof file->digest.text, "%s", digest);
    tenant->used.storage += file->size;
    TAILQ_INSERT_TAIL(&tenant->files, file, in_tenant);
    return file;
}

static void note_upload(StoredFile *file)
{
    file->is_deleted = false;
    file->uploads++;
    file->kept_until = monotonic_now() + UPLOAD_KEPT;
}

static Status load_file(const char *name, const char *digest, uint64_t size, Problem *problem)
{
    Tenant *tenant = tenant_find(name);
    if (!tenant)
        return FAIL(problem, STATUS_MALFORMED, "the file has no tenant");
    /* So that no failure while the functions are loading can delete it. */
    StoredFile *file = add(tenant, digest, size);
    file->is_loading = true;
    if (service.is_clustered) /* A deploy on another node may be about to take it up. */
        note_upload(file);
    return STATUS_OK;
}

Status files_load(Problem *problem)
{
    return store_each_file(service.store, load_file, problem);
}

bool file_is_stored(Tenant *tenant, const char *digest)
{
    const StoredFile *file = find(tenant, digest);
    return file && !file->is_deleted;
}

Status file_check_room(Tenant *tenant, const char *digest, uint64_t size, Problem *problem)
{
    if (!find(tenant, digest) && tenant->used.storage + MAX(size, SMALLEST_CHARGE) > tenant->quotas.storage)
        return FAIL(problem, STATUS_FULL, "the tenant's storage of %s is full; undeploy a function, or raise it",
                    units_format(UNIT_BYTES, tenant->quotas.storage).text);
    return STATUS_OK;
}

static void forget(StoredFile *file)
{
    if (file->path)
        unlink(file->path);
    file->tenant->used.storage -= file->size;
    TAILQ_REMOVE(&file->tenant->files, file, in_tenant);
    free(file->path);
    free(file);
}

void file_apply(Tenant *tenant, const char *digest, const json_t *record)
{
    StoredFile *file = find(tenant, digest);
    if (record)
        note_upload(file ? file : add(tenant, digest, document_integer(record, "size")));
    else if (file && file->users > 0)
        file->is_deleted = true;
    else if (file)
        forget(file);
}

/* After a failure the file still counts, and the next collection tries again. In a cluster others may be waiting. */
static void on_deleted(void *owner, Status status, const Problem *problem)
{
    Tenant *tenant = owner;
    tenant->is_deleting_file = false;
    if (service.is_clustered && (status == STATUS_OK || status == STATUS_OUTDATED))
        files_collect(tenant);
}

static void collect(StoredFile *file)
{
    Tenant *tenant = file->tenant;
    if (file->users > 0)
        return;
    if (monotonic_now() >= file->kept_until)
        file->uploads = 0;
    if (tenant->is_leaving || file->is_deleted) {
        forget(file);
    } else if (file->uploads == 0 && !file->is_loading && !tenant->is_deleting_file) {
        Digest digest = file->digest;
        tenant->is_deleting_file = true;
        change_submit(&(Change){.kind = RECORD_FILE, .tenant = tenant->name, .name = digest.text}, tenant, on_deleted,
                      tenant);
    }
}

void files_collect(Tenant *tenant)
{
    for (StoredFile *file = TAILQ_FIRST(&tenant->files), *next; file; file = next) {
        next = TAILQ_NEXT(file, in_tenant);
        file->is_loading = false;
        collect(file);
    }
}

StoredFile *file_retain(Tenant *tenant, const char *digest)
{
    StoredFile *file = find(tenant, digest);
    if (!file || file->is_deleted)
        return NULL;
    file->users++;
    return file;
}

void file_take_up(StoredFile *file)
{
    file->uploads -= file->uploads > 0;
}

void file_release(StoredFile *file)
{
    file->users--;
    collect(file);
}

Status work_file_write(const char *path, Reader bytes, Problem *problem)
{
    for (const char *slash = path + strlen(service.site.temporary); (slash = strchr(slash + 1, '/'));) {
        char *folder = text_format("%.*s", (int)(slash - path), path);
        mkdir(folder, 0700); /* If it fails for any reason but that the folder is there, so does the open. */
        free(folder);
    }
    FILE *file = fopen(path, "wbxe");
    bool written = file && (bytes.left == 0 || fwrite(bytes.next, bytes.left, 1, file) == 1);
    if (file && fclose(file) == 0 && written)
        return STATUS_OK;
    int error = errno;
    if (file)
        unlink(path);
    return FAIL(problem, error == ENOSPC ? STATUS_FULL : STATUS_SYSTEM, "cannot write %s: %s", path, strerror(error));
}

Status file_put_on_disk(StoredFile *file, Problem *problem)
{
    if (file->path)
        return STATUS_OK;
    Buffer bytes = {0};
    char *path = text_format("%s/%s-%s.jar", service.site.temporary, file->tenant->name, file->digest.text);
    Status status = store_get_file(service.store, file->tenant->name, file->digest.text, &bytes, problem);
    if (status == STATUS_OK)
        status = work_file_write(path, reader_of_buffer(&bytes), problem);
    if (status == STATUS_OK)
        file->path = path;
    else
        free(path);
    buffer_free(&bytes);
    return status;
}
