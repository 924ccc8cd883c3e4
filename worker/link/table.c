#include "worker/link/table.h"

enum { FIRST_CAPACITY = 4 };

/* The entry that holds `key`, or the free one where it belongs. */
static TableEntry *probe(const Table *table, uint32_t key)
{
    uint32_t index = (uint32_t)(((uint64_t)(key * 0x9e3779b1U) * table->capacity) >> 32);
    while (table->entries[index].key && table->entries[index].key != key)
        index = (index + 1) & (table->capacity - 1);
    return &table->entries[index];
}

static void rebuild(Table *table, uint32_t capacity, bool (*leave_out)(const void *key))
{
    Table rebuilt = {.entries = memory_allocate(ARENA_METADATA, capacity * sizeof(TableEntry)), .capacity = capacity};
    for (uint32_t i = 0; i < table->capacity; i++) {
        TableEntry entry = table->entries[i];
        if (entry.key && !(leave_out && leave_out(metadata_at(entry.key)))) {
            *probe(&rebuilt, entry.key) = entry;
            rebuilt.count++;
        }
    }
    table_release(table);
    *table = rebuilt;
}

void *table_get(const Table *table, const void *key)
{
    if (table->count == 0)
        return NULL;
    const TableEntry *entry = probe(table, metadata_id(key));
    return entry->key ? metadata_at(entry->value) : NULL;
}

void table_put(Table *table, const void *key, const void *value)
{
    if (table->count >= table->capacity / 4 * 3)
        rebuild(table, MAX(FIRST_CAPACITY, table->capacity * 2), NULL);
    TableEntry *entry = probe(table, metadata_id(key));
    table->count += entry->key == 0;
    *entry = (TableEntry){metadata_id(key), metadata_id(value)};
}

bool table_next(const Table *table, uint32_t *position, void **key, void **value)
{
    while (*position < table->capacity) {
        TableEntry entry = table->entries[(*position)++];
        if (entry.key) {
            *key = metadata_at(entry.key);
            *value = metadata_at(entry.value);
            return true;
        }
    }
    return false;
}

void table_remove_if(Table *table, bool (*condition)(const void *key))
{
    void *key;
    void *value;
    for (uint32_t position = 0; table_next(table, &position, &key, &value);) {
        if (condition(key)) {
            rebuild(table, table->capacity, condition);
            return;
        }
    }
}

void table_release(Table *table)
{
    memory_free(ARENA_METADATA, table->entries, table->capacity * sizeof(TableEntry));
    *table = (Table){0};
}
