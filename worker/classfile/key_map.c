#include "worker/classfile/key_map.h"

#include "worker/memory/memory.h"

#include <string.h>

bool key_map_open(KeyMap *map, size_t count)
{
    map->capacity = 4;
    while (map->capacity <= count + count / 2)
        map->capacity *= 2;
    if (map->capacity <= COUNT_OF(map->small))
        map->slots = memset(map->small, 0, map->capacity * sizeof(KeySlot));
    else
        map->slots = memory_try_allocate(ARENA_SCRATCH, map->capacity * sizeof(KeySlot));
    return map->slots != NULL;
}

void key_map_close(KeyMap *map)
{
    if (map->slots != map->small)
        memory_free(ARENA_SCRATCH, map->slots, map->capacity * sizeof(KeySlot));
}

uint32_t *key_map_at(KeyMap *map, uint64_t key)
{
    size_t at = (key * 0x9e3779b97f4a7c15U) >> (64 - __builtin_ctzl(map->capacity));
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    map->slots[at].key = key;
    return &map->slots[at].value;
}
