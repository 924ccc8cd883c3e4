/* worker/classfile/key_map.h: a short-lived map from 64-bit keys to nonzero numbers, for finding duplicates in linear
 * time. A small one lives in the struct itself, which must therefore not be copied. */
#ifndef CORDON_WORKER_CLASSFILE_KEY_MAP_H
#define CORDON_WORKER_CLASSFILE_KEY_MAP_H

#include "worker/types.h"

typedef struct {
    uint64_t key;
    uint32_t value;
} KeySlot;

typedef struct {
    KeySlot *slots;
    size_t capacity;
    KeySlot small[64];
} KeyMap;

/* Makes room for `count` keys. False if scratch memory is short; the map then needs no closing. */
MUST_CHECK bool key_map_open(KeyMap *map, size_t count);
void key_map_close(KeyMap *map);
/* The value of `key`. Zero means that it is absent, and storing another number there adds it. */
uint32_t *key_map_at(KeyMap *map, uint64_t key);

#endif
