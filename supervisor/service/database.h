/* supervisor/service/database.h: an SQLite database in the state folder, for one thread at a time. */
#ifndef CORDON_SUPERVISOR_SERVICE_DATABASE_H
#define CORDON_SUPERVISOR_SERVICE_DATABASE_H

#include "shared/status.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *handle;
    char *path;
} Database;

/* Makes it with `schema` if it is not there. Refuses one of a newer format, and one that is in use. It needs no path
 * afterwards, so it outlasts a change of user. The caller closes it whatever the result. */
MUST_CHECK Status database_open(Database *database, const char *folder, const char *name, int format,
                                const char *schema, Problem *problem);
void database_close(Database *database);

/* A disk without room gives STATUS_FULL. */
MUST_CHECK Status database_execute(const Database *database, const char *sql, Problem *problem);

/* Binds ?1 to ?3 where the statement has them. It borrows the texts. */
MUST_CHECK Status database_prepare(const Database *database, const char *sql, int64_t number, const char *first,
                                   const char *second, sqlite3_stmt **statement, Problem *problem);

/* Frees the statement, whose last step gave `result`. */
MUST_CHECK Status database_finish(const Database *database, sqlite3_stmt *statement, int result, Problem *problem);

/* Both, for a statement that gives no rows. */
MUST_CHECK Status database_run(const Database *database, const char *sql, int64_t number, const char *first,
                               const char *second, Problem *problem);

/* The empty text for NULL. */
const char *database_text(sqlite3_stmt *row, int column);

#endif
