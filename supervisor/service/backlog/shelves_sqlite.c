/* A database of their own, so that waiting for the disk holds up neither the event loop nor its store. */
#include "supervisor/service/backlog/shelves.h"

#include "supervisor/service/database.h"
#include "supervisor/service/documents.h"

#include <stdlib.h>

enum { FORMAT_VERSION = 1 };

static Database database;

Status sqlite_shelves_open(const char *folder, Problem *problem)
{
    TRY(database_open(&database, folder, "events.db", FORMAT_VERSION,
                      "CREATE TABLE events (number INTEGER PRIMARY KEY AUTOINCREMENT, shelf INTEGER NOT NULL,"
                      " tenant TEXT NOT NULL, due INTEGER NOT NULL, item TEXT NOT NULL);"
                      "CREATE INDEX by_number ON events (shelf, tenant);"
                      "CREATE INDEX by_due ON events (shelf, tenant, due)",
                      problem));
    /* It goes with the process, which gives back all that was taken. */
    return database_execute(&database, "CREATE TEMPORARY TABLE taken (number INTEGER PRIMARY KEY)", problem);
}

void sqlite_shelves_close(void)
{
    database_close(&database);
}

static Status count_items(const char *tenant, uint64_t *count, Problem *problem)
{
    sqlite3_stmt *row;
    TRY(database_prepare(&database, "SELECT count(*) FROM events WHERE shelf IN (0, 1) AND tenant = ?2", 0, tenant,
                         NULL, &row, problem));
    int result = sqlite3_step(row);
    *count = sqlite3_column_int64(row, 0);
    return database_finish(&database, row, result, problem);
}

static Status survey(json_t *ids, Problem *problem)
{
    sqlite3_stmt *row;
    TRY(database_prepare(&database, "SELECT DISTINCT tenant FROM events WHERE shelf = ?1", SHELF_WAITING, NULL, NULL,
                         &row, problem));
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW)
        json_object_set_new(ids, database_text(row, 0), json_true());
    return database_finish(&database, row, result, problem);
}

static Status add(const char *tenant, Shelf shelf, const json_t *item, Problem *problem)
{
    sqlite3_stmt *statement;
    TRY(database_prepare(&database, "INSERT INTO events (shelf, tenant, item, due) VALUES (?1, ?2, ?3, ?4)", shelf,
                         tenant, NULL, &statement, problem));
    sqlite3_bind_text(statement, 3, json_dumps(item, JSON_COMPACT), -1, free);
    sqlite3_bind_int64(statement, 4, document_integer(item, "due"));
    return database_finish(&database, statement, sqlite3_step(statement), problem);
}

/* `bound` is ?4. */
static Status select_ticket(const char *sql, const char *tenant, Shelf shelf, int64_t bound, json_t **ticket,
                            Problem *problem)
{
    sqlite3_stmt *row;
    *ticket = NULL;
    TRY(database_prepare(&database, sql, shelf, tenant, NULL, &row, problem));
    sqlite3_bind_int64(row, 4, bound);
    int result = sqlite3_step(row);
    if (result == SQLITE_ROW)
        *ticket = json_pack("{sI so?}", "number", sqlite3_column_int64(row, 0), "item",
                            json_loads(database_text(row, 1), 0, NULL));
    return database_finish(&database, row, result, problem);
}

static Status find(const char *tenant, Shelf shelf, int64_t number, json_t **ticket, Problem *problem)
{
    return select_ticket("SELECT number, item FROM events WHERE shelf = ?1 AND tenant = ?2 AND number >= ?4"
                         " ORDER BY number LIMIT 1",
                         tenant, shelf, number, ticket, problem);
}

static Status take(const char *tenant, json_t **ticket, Problem *problem)
{
    TRY(select_ticket("SELECT number, item FROM events WHERE shelf = ?1 AND tenant = ?2 AND due <= ?4"
                      " AND number NOT IN taken ORDER BY due, number LIMIT 1",
                      tenant, SHELF_WAITING, wall_clock_milliseconds(), ticket, problem));
    return *ticket ? database_run(&database, "INSERT INTO taken VALUES (?1)", document_integer(*ticket, "number"), NULL,
                                  NULL, problem)
                   : STATUS_OK;
}

static Status give_back(const json_t *ticket, Problem *problem)
{
    return database_run(&database, "DELETE FROM taken WHERE number = ?1", document_integer(ticket, "number"), NULL,
                        NULL, problem);
}

static Status remove_item(const json_t *ticket, Problem *problem)
{
    TRY(database_run(&database, "DELETE FROM events WHERE number = ?1", document_integer(ticket, "number"), NULL, NULL,
                     problem));
    return give_back(ticket, problem);
}

static Status remove_all(const char *tenant, Problem *problem)
{
    return database_run(&database, "DELETE FROM events WHERE shelf IN (0, 1) AND tenant = ?2", 0, tenant, NULL,
                        problem);
}

const Shelves sqlite_shelves = {.most_threads = 1,
                                .count = count_items,
                                .survey = survey,
                                .add = add,
                                .find = find,
                                .take = take,
                                .give_back = give_back,
                                .remove = remove_item,
                                .remove_all = remove_all};
