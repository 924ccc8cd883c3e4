/* supervisor/service/files.h: the files that tenants upload, which are kept for as long as a version uses them. */
#ifndef CORDON_SUPERVISOR_SERVICE_FILES_H
#define CORDON_SUPERVISOR_SERVICE_FILES_H

#include "supervisor/service/tenants.h"

typedef struct StoredFile {
    Tenant *tenant;
    Digest digest;
    uint64_t size;
    uint64_t users;
    uint64_t uploads; /* That no deploy has taken up yet. They keep it until `kept_until`. */
    uint64_t kept_until;
    bool is_loading; /* Until the first collection. */
    bool is_deleted; /* From the store, by another node, while a version here was using it. */
    char *path;      /* Of its copy in the work folder, once there is one. */
    TAILQ_ENTRY(StoredFile) in_tenant;
} StoredFile;

MUST_CHECK Status files_load(Problem *problem);

/* Returns STATUS_FULL if it would not fit in the tenant's storage. */
MUST_CHECK Status file_check_room(Tenant *tenant, const char *digest, uint64_t size, Problem *problem);

/* Takes up an upload, or with `record` NULL a deletion. */
void file_apply(Tenant *tenant, const char *digest, const json_t *record);

bool file_is_stored(Tenant *tenant, const char *digest);

/* Returns NULL if the tenant has no such file. A release may delete it. */
StoredFile *file_retain(Tenant *tenant, const char *digest);
void file_release(StoredFile *file);

/* A deploy that uses it has succeeded, so one upload of it has served its purpose. */
void file_take_up(StoredFile *file);

/* Sets `path`. */
MUST_CHECK Status file_put_on_disk(StoredFile *file, Problem *problem);

/* Deletes the tenant's files that nothing keeps any more. For a tenant that is leaving it forgets them all, and leaves
 * the store alone. */
void files_collect(Tenant *tenant);

/* Makes a file, and the folders that lead to it, under a folder that only the service has written to. */
MUST_CHECK Status work_file_write(const char *path, Reader bytes, Problem *problem);

#endif
