#include "worker/gc/globals.h"

#include "worker/gc/spaces.h"
#include "worker/memory/ledger.h"

enum { CHUNK_SLOTS = 12, CHUNK_FULL = (1 << CHUNK_SLOTS) - 1 };

#define GROWTH_STEP (32 * KIB)

/* Links are metadata ids. A free slot is null. */
typedef struct {
    uint32_t next;            /* In its set, or among the spare chunks. */
    uint32_t next_open;       /* Among its set's chunks that have a free slot. */
    uint32_t next_remembered; /* A chunk stays on this list, whoever owns it, until a young collection. */
    uint16_t used;            /* A bit for each slot. */
    bool remembered;
    Ref slots[CHUNK_SLOTS];
} Chunk;

_Static_assert(sizeof(Chunk) == 64, "a slot finds its chunk by rounding down");

typedef struct {
    GlobalSet strong;
    GlobalSet weak;
    uint32_t spare;
    uint32_t remembered;
    size_t sealed_size;
    size_t used_size;
    size_t mapped_size;
} Globals;

MODULE_STATE(Globals, globals, STATE_GLOBALS);

GlobalSet *globals_strong(void)
{
    return &globals->strong;
}

GlobalSet *globals_weak(void)
{
    return &globals->weak;
}

static Chunk *chunk_of(const Ref *global)
{
    return (Chunk *)align_down((uintptr_t)global, sizeof(Chunk));
}

static Chunk *take_chunk(void)
{
    if (globals->spare) {
        Chunk *chunk = metadata_at(globals->spare);
        globals->spare = chunk->next;
        return chunk;
    }
    if (globals->used_size == GLOBALS_LIMIT)
        ledger_exhausted();
    if (globals->used_size == globals->mapped_size)
        ledger_grow_table(ACCOUNT_METADATA, GLOBALS_BASE, &globals->mapped_size, globals->used_size + GROWTH_STEP);
    globals->used_size += sizeof(Chunk);
    return (Chunk *)(GLOBALS_BASE + globals->used_size) - 1;
}

static void open_chunk(GlobalSet *set, Chunk *chunk)
{
    chunk->next_open = set->free;
    set->free = metadata_id(chunk);
}

Ref *global_new(GlobalSet *set, Ref value)
{
    if (!set->free) {
        Chunk *added = take_chunk();
        added->next = set->chunks;
        set->chunks = metadata_id(added);
        open_chunk(set, added);
    }
    Chunk *chunk = metadata_at(set->free);
    int index = __builtin_ctz(~(unsigned)chunk->used);
    chunk->used |= 1U << index;
    if (chunk->used == CHUNK_FULL)
        set->free = chunk->next_open;
    global_set(&chunk->slots[index], value);
    return &chunk->slots[index];
}

void global_set(Ref *global, Ref value)
{
    /* The old value may be in the snapshot, and the new one may come from a weak place. */
    snapshot_keep(global);
    *global = value;
    snapshot_keep(global);
    Chunk *chunk = chunk_of(global);
    if (is_young(value) && !chunk->remembered) {
        chunk->remembered = true;
        chunk->next_remembered = globals->remembered;
        globals->remembered = metadata_id(chunk);
    }
}

void global_free(GlobalSet *set, Ref *global)
{
    Chunk *chunk = chunk_of(global);
    unsigned bit = 1U << (global - chunk->slots);
    ASSERT(chunk->used & bit);
    if (set != &globals->weak)
        snapshot_keep(global);
    *global = 0;
    if (global_is_sealed(global))
        return;
    if (chunk->used == CHUNK_FULL)
        open_chunk(set, chunk);
    chunk->used &= ~bit;
}

void globals_release(GlobalSet *set)
{
    while (set->chunks) {
        Chunk *chunk = metadata_at(set->chunks);
        set->chunks = chunk->next;
        *chunk =
            (Chunk){.next = globals->spare, .next_remembered = chunk->next_remembered, .remembered = chunk->remembered};
        globals->spare = metadata_id(chunk);
    }
    set->free = 0;
}

void globals_visit(const GlobalSet *set, RefVisitor visit, void *context)
{
    for (uint32_t id = set->chunks; id;) {
        Chunk *chunk = metadata_at(id);
        for (size_t index = 0; index < CHUNK_SLOTS; index++) {
            if (chunk->slots[index])
                visit(&chunk->slots[index], context);
        }
        id = chunk->next;
    }
}

void globals_visit_young(RefVisitor visit, void *context)
{
    for (uint32_t *link = &globals->remembered; *link;) {
        Chunk *chunk = metadata_at(*link);
        chunk->remembered = false;
        for (size_t index = 0; index < CHUNK_SLOTS; index++) {
            if (is_young(chunk->slots[index]))
                visit(&chunk->slots[index], context);
            chunk->remembered |= is_young(chunk->slots[index]);
        }
        if (chunk->remembered)
            link = &chunk->next_remembered;
        else
            *link = chunk->next_remembered;
    }
}

void globals_close(GlobalSet *set)
{
    set->free = 0;
}

void globals_seal(void)
{
    globals_close(&globals->strong);
    globals_close(&globals->weak);
    globals->spare = 0;
    /* Nothing is young, so this only empties the list. */
    globals_visit_young(NULL, NULL);
    globals->sealed_size = globals->used_size = align_up(globals->used_size, PAGE_BYTES);
}

bool global_is_sealed(const Ref *global)
{
    return (uintptr_t)global - GLOBALS_BASE < globals->sealed_size;
}

size_t globals_rewind(void)
{
    for (size_t offset = globals->sealed_size; offset < globals->used_size; offset += sizeof(Chunk)) {
        Chunk *chunk = (Chunk *)(GLOBALS_BASE + offset);
        *chunk = (Chunk){.next = chunk->next, .next_open = chunk->next_open, .used = chunk->used};
    }
    globals->remembered = 0;
    return globals->sealed_size;
}

void globals_visit_memory(RangeVisitor visit, void *context)
{
    visit(GLOBALS_BASE, globals->mapped_size, context);
}
