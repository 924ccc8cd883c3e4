#include "supervisor/service/database.h"

#include "shared/path.h"
#include "shared/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static Status check(const Database *database, int result, Problem *problem)
{
    int error = sqlite3_system_errno(database->handle);
    switch (result) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE: return STATUS_OK;
    case SQLITE_FULL: return FAIL(problem, STATUS_FULL, "the disk that holds the service's state is full");
    case SQLITE_BUSY: return FAIL(problem, STATUS_SYSTEM, "%s is in use by another 'cordon serve'", database->path);
    case SQLITE_IOERR:
        return FAIL(problem, STATUS_FULL, "the disk that holds the service's state is full or failing%s%s",
                    error ? ": " : "", error ? strerror(error) : "");
    default: return FAIL(problem, STATUS_SYSTEM, "%s: %s", database->path, sqlite3_errmsg(database->handle));
    }
}

Status database_execute(const Database *database, const char *sql, Problem *problem)
{
    return check(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL), problem);
}

Status database_prepare(const Database *database, const char *sql, int64_t number, const char *first,
                        const char *second, sqlite3_stmt **statement, Problem *problem)
{
    TRY(check(database, sqlite3_prepare_v2(database->handle, sql, -1, statement, NULL), problem));
    int count = sqlite3_bind_parameter_count(*statement);
    if (count >= 1)
        sqlite3_bind_int64(*statement, 1, number);
    if (count >= 2)
        sqlite3_bind_text(*statement, 2, first, -1, SQLITE_STATIC);
    if (count >= 3)
        sqlite3_bind_text(*statement, 3, second, -1, SQLITE_STATIC);
    return STATUS_OK;
}

Status database_finish(const Database *database, sqlite3_stmt *statement, int result, Problem *problem)
{
    Status status = check(database, result, problem);
    sqlite3_finalize(statement);
    return status;
}

Status database_run(const Database *database, const char *sql, int64_t number, const char *first, const char *second,
                    Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(database_prepare(database, sql, number, first, second, &statement, problem));
    return database_finish(database, statement, sqlite3_step(statement), problem);
}

static Status read_format(const Database *database, int newest, int *format, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(database_prepare(database, "PRAGMA user_version", 0, NULL, NULL, &statement, problem));
    int result = sqlite3_step(statement);
    int version = *format = result == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    TRY(database_finish(database, statement, result, problem));
    if (version > newest)
        return FAIL(problem, STATUS_UNSUPPORTED, "%s has format %d, from a newer Cordon; this one reads format %d",
                    database->path, version, newest);
    return STATUS_OK;
}

Status database_open(Database *database, const char *folder, const char *name, int format, const char *schema,
                     Problem *problem)
{
    *database = (Database){.path = path_absolute(folder, name)};
    /* SQLite would make it readable by all. It gives the journal the same mode. */
    int file = open(database->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot open %s: %m", database->path);
    close(file);
    TRY(check(database, sqlite3_open(database->path, &database->handle), problem));
    /* With the lock held for good, the journal stays open and needs no shared memory. */
    TRY(database_execute(database, "PRAGMA locking_mode = EXCLUSIVE", problem));
    int found;
    TRY(read_format(database, format, &found, problem));
    TRY(database_execute(database,
                         "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
                         "PRAGMA journal_size_limit = 8388608; BEGIN IMMEDIATE",
                         problem));
    /* One that is there is not written to, so that the service starts on a full disk. */
    char *sql = found ? text_copy("COMMIT") : text_format("%s; PRAGMA user_version = %d; COMMIT", schema, format);
    Status status = database_execute(database, sql, problem);
    free(sql);
    return status;
}

void database_close(Database *database)
{
    sqlite3_close(database->handle);
    free(database->path);
}

const char *database_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}
