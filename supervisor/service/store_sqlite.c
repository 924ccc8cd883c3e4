/* The store as one SQLite database. Files are rows too, so that one journal covers everything. */
#include "supervisor/service/store.h"

#include "shared/path.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#define FORMAT_VERSION 1
#define TEXT_OF_(number) #number
#define TEXT_OF(number) TEXT_OF_(number)

/* The kind of the rows that hold files, beside those of RecordKind. */
enum { ROW_FILE = 0 };

struct Store {
    sqlite3 *database;
    char *path;
};

static Status check(const Store *store, int result, Problem *problem)
{
    int error = sqlite3_system_errno(store->database);
    switch (result) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE: return STATUS_OK;
    case SQLITE_FULL: return FAIL(problem, STATUS_FULL, "the disk that holds the service's state is full");
    case SQLITE_BUSY: return FAIL(problem, STATUS_SYSTEM, "%s is in use by another 'cordon serve'", store->path);
    case SQLITE_IOERR:
        return FAIL(problem, STATUS_FULL, "the disk that holds the service's state is full or failing%s%s",
                    error ? ": " : "", error ? strerror(error) : "");
    default: return FAIL(problem, STATUS_SYSTEM, "%s: %s", store->path, sqlite3_errmsg(store->database));
    }
}

static Status execute(const Store *store, const char *sql, Problem *problem)
{
    return check(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL), problem);
}

/* Binds ?1 to ?3 where the statement has them. */
static Status prepare(const Store *store, const char *sql, int kind, const char *tenant, const char *name,
                      sqlite3_stmt **statement, Problem *problem)
{
    TRY(check(store, sqlite3_prepare_v2(store->database, sql, -1, statement, NULL), problem));
    int count = sqlite3_bind_parameter_count(*statement);
    if (count >= 1)
        sqlite3_bind_int(*statement, 1, kind);
    if (count >= 2)
        sqlite3_bind_text(*statement, 2, tenant, -1, SQLITE_STATIC);
    if (count >= 3)
        sqlite3_bind_text(*statement, 3, name, -1, SQLITE_STATIC);
    return STATUS_OK;
}

static Status finish(const Store *store, sqlite3_stmt *statement, int result, Problem *problem)
{
    Status status = check(store, result, problem);
    sqlite3_finalize(statement);
    return status;
}

static Status read_format(const Store *store, int *format, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(prepare(store, "PRAGMA user_version", 0, NULL, NULL, &statement, problem));
    int result = sqlite3_step(statement);
    int version = *format = result == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    TRY(finish(store, statement, result, problem));
    if (version > FORMAT_VERSION)
        return FAIL(problem, STATUS_UNSUPPORTED, "%s has format %d, from a newer Cordon; this one reads format %d",
                    store->path, version, FORMAT_VERSION);
    return STATUS_OK;
}

Status store_open(const char *folder, Store **out, Problem *problem)
{
    Store *store = *out = checked_allocate(sizeof *store);
    store->path = path_absolute(folder, "cordon.db");
    /* SQLite would make it readable by all. It gives the journal the same mode. */
    int file = open(store->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot open %s: %m", store->path);
    close(file);
    TRY(check(store, sqlite3_open(store->path, &store->database), problem));
    /* With the lock held for good, the journal stays open and needs no shared memory. */
    TRY(execute(store, "PRAGMA locking_mode = EXCLUSIVE", problem));
    int format;
    TRY(read_format(store, &format, problem));
    TRY(execute(store,
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
                "PRAGMA journal_size_limit = 8388608; BEGIN IMMEDIATE",
                problem));
    /* A store that is there is not written to, so that the service starts on a full disk. */
    if (format == 0)
        TRY(execute(store,
                    "CREATE TABLE items (kind INTEGER NOT NULL, tenant TEXT NOT NULL, name TEXT NOT NULL,"
                    " value BLOB NOT NULL, PRIMARY KEY (kind, tenant, name));"
                    "PRAGMA user_version = " TEXT_OF(FORMAT_VERSION),
                    problem));
    return execute(store, "COMMIT", problem);
}

void store_close(Store *store)
{
    if (!store)
        return;
    sqlite3_close(store->database);
    free(store->path);
    free(store);
}

static const char *text_in(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}

static Status visit_record(sqlite3_stmt *row, RecordVisitor visit, Problem *problem)
{
    json_t *record;
    const char *text = text_in(row, 2);
    TRY(json_parse_object(text, strlen(text), &record, problem));
    Status status = visit(text_in(row, 0), text_in(row, 1), record, problem);
    json_decref(record);
    return status;
}

static Status walk(Store *store, const char *sql, int kind, RecordVisitor on_record, FileVisitor on_file,
                   Problem *problem)
{
    sqlite3_stmt *row;
    TRY(prepare(store, sql, kind, NULL, NULL, &row, problem));
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        Status status = on_record ? visit_record(row, on_record, problem)
                                  : on_file(text_in(row, 0), text_in(row, 1), sqlite3_column_int64(row, 2), problem);
        if (status != STATUS_OK) {
            problem_describe(problem, "%s: %s/%s: %s", store->path, text_in(row, 0), text_in(row, 1), problem->text);
            sqlite3_finalize(row);
            return status;
        }
    }
    return finish(store, row, result, problem);
}

Status store_each_record(Store *store, RecordKind kind, RecordVisitor visit, Problem *problem)
{
    return walk(store, "SELECT tenant, name, value FROM items WHERE kind = ?1 ORDER BY tenant, name", kind, visit, NULL,
                problem);
}

Status store_each_file(Store *store, FileVisitor visit, Problem *problem)
{
    return walk(store, "SELECT tenant, name, length(value) FROM items WHERE kind = ?1", ROW_FILE, NULL, visit, problem);
}

static Status put(Store *store, int kind, const char *tenant, const char *name, Reader value, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(prepare(store, "INSERT OR REPLACE INTO items VALUES (?1, ?2, ?3, ?4)", kind, tenant, name, &statement,
                problem));
    int result =
        sqlite3_bind_blob64(statement, 4, value.left ? (const void *)value.next : "", value.left, SQLITE_STATIC);
    return finish(store, statement, result == SQLITE_OK ? sqlite3_step(statement) : result, problem);
}

static Status delete_row(Store *store, int kind, const char *tenant, const char *name, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(prepare(store, "DELETE FROM items WHERE kind = ?1 AND tenant = ?2 AND name = ?3", kind, tenant, name,
                &statement, problem));
    return finish(store, statement, sqlite3_step(statement), problem);
}

Status store_put_record(Store *store, RecordKind kind, const char *tenant, const char *name, const json_t *record,
                        Problem *problem)
{
    if (!record)
        return delete_row(store, kind, tenant, name, problem);
    char *text = json_dumps(record, JSON_COMPACT);
    CHECK(text);
    Status status = put(store, kind, tenant, name, reader_of(text, strlen(text)), problem);
    free(text);
    return status;
}

Status store_put_file(Store *store, const char *tenant, const char *digest, Reader bytes, Problem *problem)
{
    return put(store, ROW_FILE, tenant, digest, bytes, problem);
}

Status store_get_file(Store *store, const char *tenant, const char *digest, Buffer *out, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(prepare(store, "SELECT value FROM items WHERE kind = ?1 AND tenant = ?2 AND name = ?3", ROW_FILE, tenant,
                digest, &statement, problem));
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        const void *bytes = sqlite3_column_blob(statement, 0);
        buffer_append(out, bytes, (size_t)sqlite3_column_bytes(statement, 0));
    }
    TRY(finish(store, statement, result, problem));
    return result == SQLITE_ROW ? STATUS_OK : FAIL(problem, STATUS_SYSTEM, "the store has lost the file %s", digest);
}

Status store_delete_file(Store *store, const char *tenant, const char *digest, Problem *problem)
{
    return delete_row(store, ROW_FILE, tenant, digest, problem);
}

Status store_delete_tenant(Store *store, const char *tenant, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(prepare(store, "DELETE FROM items WHERE kind >= ?1 AND tenant = ?2", ROW_FILE, tenant, NULL, &statement,
                problem));
    return finish(store, statement, sqlite3_step(statement), problem);
}
