#include "supervisor/service/client/class_path.h"

#include "supervisor/cli/class_path.h"
#include "supervisor/service/client/client.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zip.h>

/* Every entry gets this time, so that the same files give the same digest. */
#define ENTRY_TIME 946771200

typedef struct {
    const char *path; /* For messages. */
    zip_source_t *memory;
    zip_t *zip;
} Archive;

static Status fail(const Archive *archive, Problem *problem)
{
    return FAIL(problem, STATUS_MALFORMED, "%s: %s", archive->path, zip_strerror(archive->zip));
}

/* `bytes` must outlive the archive. */
static Status archive_open(Archive *archive, const char *path, Reader bytes, Problem *problem)
{
    zip_error_t error;
    zip_error_init(&error);
    *archive = (Archive){.path = path, .memory = zip_source_buffer_create(bytes.next, bytes.left, 0, &error)};
    CHECK(archive->memory);
    archive->zip = zip_open_from_source(archive->memory, 0, &error);
    if (archive->zip)
        zip_source_keep(archive->memory);
    else
        problem_describe(problem, "%s: %s", path, zip_error_strerror(&error));
    zip_error_fini(&error);
    return archive->zip ? STATUS_OK : STATUS_MALFORMED;
}

static void archive_close(Archive *archive)
{
    if (archive->zip)
        zip_discard(archive->zip);
    zip_source_free(archive->memory);
}

static Status archive_write(Archive *archive, Buffer *out, Problem *problem)
{
    if (zip_close(archive->zip) != 0)
        return fail(archive, problem);
    archive->zip = NULL;
    if (zip_source_open(archive->memory) != 0)
        return STATUS_OK; /* libzip removes an archive that has no entries. */
    uint8_t part[64 * KIB];
    for (zip_int64_t size; (size = zip_source_read(archive->memory, part, sizeof part)) > 0;)
        buffer_append(out, part, (size_t)size);
    zip_source_close(archive->memory);
    return STATUS_OK;
}

static int compare_entries(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static Status add_entry(Archive *archive, const FTSENT *entry, Problem *problem)
{
    const char *name = entry->fts_path + strlen(archive->path);
    name += strspn(name, "/");
    zip_int64_t index;
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
        return FAIL(problem, STATUS_SYSTEM, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
    if (entry->fts_info == FTS_D && entry->fts_level > 0)
        index = zip_dir_add(archive->zip, name, ZIP_FL_ENC_UTF_8);
    else if (entry->fts_info == FTS_F)
        index =
            zip_file_add(archive->zip, name, zip_source_file(archive->zip, entry->fts_path, 0, 0), ZIP_FL_ENC_UTF_8);
    else
        return STATUS_OK;
    if (index < 0 || zip_file_set_mtime(archive->zip, (zip_uint64_t)index, ENTRY_TIME, 0) != 0)
        return fail(archive, problem);
    return STATUS_OK;
}

/* A link in the folder is left out: it could lead to anything that the user can read. */
static Status pack_folder(char *path, Buffer *out, Problem *problem)
{
    Archive archive;
    Status status = archive_open(&archive, path, (Reader){0}, problem);
    FTS *walk = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
    CHECK(walk);
    for (const FTSENT *entry; status == STATUS_OK && (entry = fts_read(walk));)
        status = add_entry(&archive, entry, problem);
    fts_close(walk);
    if (status == STATUS_OK)
        status = archive_write(&archive, out, problem);
    archive_close(&archive);
    return status;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static Status move_out(Archive *archive, const char *name, json_t *digests, Problem *problem)
{
    zip_file_t *file = zip_fopen(archive->zip, name, 0);
    if (!file)
        return fail(archive, problem);
    Buffer bytes = {0};
    uint8_t part[64 * KIB];
    zip_int64_t size = 0;
    while (bytes.size <= GIB && (size = zip_fread(file, part, sizeof part)) > 0)
        buffer_append(&bytes, part, (size_t)size);
    zip_fclose(file);
    Status status = size != 0 ? FAIL(problem, STATUS_MALFORMED, "%s: cannot unpack %s", archive->path, name)
                              : client_upload(reader_of_buffer(&bytes), digests, problem);
    buffer_free(&bytes);
    zip_delete(archive->zip, (zip_uint64_t)zip_name_locate(archive->zip, name, 0));
    return status;
}

static Status upload_with_libraries(const char *path, Reader bytes, json_t *digests, Problem *problem)
{
    Archive archive;
    StringList jars = {0};
    Status status = archive_open(&archive, path, bytes, problem);
    for (zip_int64_t index = 0; status == STATUS_OK && index < zip_get_num_entries(archive.zip, 0); index++) {
        const char *name = zip_get_name(archive.zip, (zip_uint64_t)index, 0);
        if (name && text_after(name, "lib/") && !strchr(name + strlen("lib/"), '/') && text_ends_with(name, ".jar"))
            string_list_add(&jars, name);
    }
    if (jars.count > 0)
        qsort(jars.items, jars.count, sizeof *jars.items, compare_names);
    json_t *libraries = json_array();
    for (size_t index = 0; status == STATUS_OK && index < jars.count; index++)
        status = move_out(&archive, jars.items[index], libraries, problem);
    Buffer rest = {0};
    if (status == STATUS_OK)
        status = archive_write(&archive, &rest, problem);
    if (status == STATUS_OK && rest.size > 0)
        status = client_upload(reader_of_buffer(&rest), digests, problem);
    json_array_extend(digests, libraries);
    json_decref(libraries);
    buffer_free(&rest);
    string_list_free(&jars);
    archive_close(&archive);
    return status;
}

static Status upload_entry(char *path, json_t *digests, Problem *problem)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return FAIL(problem, STATUS_SYSTEM, "-cp: %s: %m", path);
    const char *extension = strrchr(path, '.');
    bool may_have_libraries = S_ISDIR(file.st_mode) || (extension && strcasecmp(extension, ".zip") == 0);
    Buffer bytes = {0};
    Status status =
        S_ISDIR(file.st_mode) ? pack_folder(path, &bytes, problem) : client_read_file(path, &bytes, problem);
    if (status == STATUS_OK && may_have_libraries)
        status = upload_with_libraries(path, reader_of_buffer(&bytes), digests, problem);
    else if (status == STATUS_OK)
        status = client_upload(reader_of_buffer(&bytes), digests, problem);
    buffer_free(&bytes);
    return status;
}

Status class_path_upload(const Site *site, const char *class_path, json_t *digests, Problem *problem)
{
    Grants unused = {0};
    char *expanded = class_path_expand(class_path, site->working_directory, &unused);
    grants_free(&unused);
    Status status = STATUS_OK;
    for (char *rest = expanded, *entry; status == STATUS_OK && (entry = strsep(&rest, ":"));)
        if (entry[0])
            status = upload_entry(entry, digests, problem);
    free(expanded);
    if (status == STATUS_OK && json_array_size(digests) == 0)
        return FAIL(problem, STATUS_MALFORMED, "-cp: there is nothing in '%s'", class_path);
    return status;
}
