/* worker/link/table.h: a hash table from one piece of metadata to another. Nothing here collects or throws. */
#ifndef CORDON_WORKER_LINK_TABLE_H
#define CORDON_WORKER_LINK_TABLE_H

#include "worker/memory/memory.h"

typedef struct {
    uint32_t key;
    uint32_t value;
} TableEntry;

/* Keys are compared by address. Neither they nor the values are NULL, and the table owns neither. All zeros is an
 * empty table. */
typedef struct {
    TableEntry *entries;
    uint32_t capacity;
    uint32_t count;
} Table;

/* NULL if there is no such key. */
void *table_get(const Table *table, const void *key);
/* Adds the key or replaces its value. */
void table_put(Table *table, const void *key, const void *value);

/* Gives the entries in turn, from a `*position` of zero, and then false. The table must not change meanwhile. */
bool table_next(const Table *table, uint32_t *position, void **key, void **value);

void table_remove_if(Table *table, bool (*condition)(const void *key));
/* Leaves the table empty. */
void table_release(Table *table);

#endif
