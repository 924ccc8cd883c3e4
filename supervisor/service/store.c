/* The store as one SQLite database. Files are rows too, so that one journal covers everything. */
#include "supervisor/service/store.h"

#include "supervisor/service/database.h"

#include <stdlib.h>

enum { FORMAT_VERSION = 1 };

struct Store {
    Database database;
};

Status store_open(const char *folder, Store **out, Problem *problem)
{
    Store *store = *out = checked_allocate(sizeof *store);
    return database_open(&store->database, folder, "cordon.db", FORMAT_VERSION,
                         "CREATE TABLE items (kind INTEGER NOT NULL, tenant TEXT NOT NULL, name TEXT NOT NULL,"
                         " value BLOB NOT NULL, PRIMARY KEY (kind, tenant, name))",
                         problem);
}

void store_close(Store *store)
{
    if (store)
        database_close(&store->database);
    free(store);
}

static Status visit_record(sqlite3_stmt *row, RecordVisitor visit, Problem *problem)
{
    json_t *record;
    const char *text = database_text(row, 2);
    TRY(json_parse_object(text, strlen(text), &record, problem));
    Status status = visit(database_text(row, 0), database_text(row, 1), record, problem);
    json_decref(record);
    return status;
}

static Status walk(Store *store, const char *sql, int kind, RecordVisitor on_record, FileVisitor on_file,
                   Problem *problem)
{
    sqlite3_stmt *row;
    TRY(database_prepare(&store->database, sql, kind, NULL, NULL, &row, problem));
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        Status status =
            on_record ? visit_record(row, on_record, problem)
                      : on_file(database_text(row, 0), database_text(row, 1), sqlite3_column_int64(row, 2), problem);
        if (status != STATUS_OK) {
            problem_describe(problem, "%s: %s/%s: %s", store->database.path, database_text(row, 0),
                             database_text(row, 1), problem->text);
            sqlite3_finalize(row);
            return status;
        }
    }
    return database_finish(&store->database, row, result, problem);
}

Status store_each_record(Store *store, RecordKind kind, RecordVisitor visit, Problem *problem)
{
    return walk(store, "SELECT tenant, name, value FROM items WHERE kind = ?1 ORDER BY tenant, name", kind, visit, NULL,
                problem);
}

Status store_each_file(Store *store, FileVisitor visit, Problem *problem)
{
    return walk(store, "SELECT tenant, name, length(value) FROM items WHERE kind = ?1", RECORD_FILE, NULL, visit,
                problem);
}

static Status put(Store *store, int kind, const char *tenant, const char *name, Reader value, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(database_prepare(&store->database, "INSERT OR REPLACE INTO items VALUES (?1, ?2, ?3, ?4)", kind, tenant, name,
                         &statement, problem));
    int result =
        sqlite3_bind_blob64(statement, 4, value.left ? (const void *)value.next : "", value.left, SQLITE_STATIC);
    return database_finish(&store->database, statement, result == SQLITE_OK ? sqlite3_step(statement) : result,
                           problem);
}

Status store_put_record(Store *store, RecordKind kind, const char *tenant, const char *name, const json_t *record,
                        Problem *problem)
{
    if (!record)
        return database_run(&store->database, "DELETE FROM items WHERE kind = ?1 AND tenant = ?2 AND name = ?3", kind,
                            tenant, name, problem);
    char *text = json_dumps(record, JSON_COMPACT);
    CHECK(text);
    Status status = put(store, kind, tenant, name, reader_of(text, strlen(text)), problem);
    free(text);
    return status;
}

Status store_put_file(Store *store, const char *tenant, const char *digest, Reader bytes, Problem *problem)
{
    return put(store, RECORD_FILE, tenant, digest, bytes, problem);
}

Status store_get_file(Store *store, const char *tenant, const char *digest, Buffer *out, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(database_prepare(&store->database, "SELECT value FROM items WHERE kind = ?1 AND tenant = ?2 AND name = ?3",
                         RECORD_FILE, tenant, digest, &statement, problem));
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        const void *bytes = sqlite3_column_blob(statement, 0);
        buffer_append(out, bytes, (size_t)sqlite3_column_bytes(statement, 0));
    }
    TRY(database_finish(&store->database, statement, result, problem));
    return result == SQLITE_ROW ? STATUS_OK : FAIL(problem, STATUS_SYSTEM, "the store has lost the file %s", digest);
}

Status store_delete_tenant(Store *store, const char *tenant, Problem *problem)
{
    return database_run(&store->database, "DELETE FROM items WHERE tenant = ?2", 0, tenant, NULL, problem);
}
