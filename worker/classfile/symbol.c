/* worker/classfile/symbol.c: the symbol table, with linear probing. A slot repeats its symbol's hash, so neither a miss
 * nor growing the table touches the symbols' own pages. */
#include "worker/classfile/symbol.h"

#include "worker/memory/memory.h"
#include "worker/runtime/carriers.h"

#include <string.h>

typedef struct {
    uint32_t hash;
    uint32_t symbol; /* A metadata id; zero in an empty slot. */
} SymbolSlot;

typedef struct {
    SymbolSlot *slots;
    uint32_t capacity; /* A power of two, or zero before the first symbol. */
    uint32_t count;
} SymbolTable;

typedef struct {
    SymbolTable own;
    SymbolTable sealed; /* The image's, which stays unwritten and so shared. */
} Symbols;

MODULE_STATE(Symbols, symbols, STATE_SYMBOLS);
static SymbolTable *const table = &symbols->own;

enum { INITIAL_CAPACITY = 512 };

/* A count that reaches this stays there, and its symbol is kept for good. */
#define PINNED UINT32_MAX

static inline uint64_t load_bytes(const char *at, size_t count)
{
    uint64_t word = 0;
    memcpy(&word, at, count);
    return word;
}

static inline uint64_t mix(uint64_t state, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(state ^ word) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The last load overlaps the one before it, so that no byte outside the text is read. */
uint32_t symbol_hash(const char *text, size_t length)
{
    uint64_t state = (length + 1) * 0xd6e8feb86659fd93U;
    uint64_t last = 0;
    if (length >= 8) {
        for (size_t at = 0; at + 8 < length; at += 8)
            state = mix(state, load_bytes(text + at, 8));
        last = load_bytes(text + length - 8, 8);
    } else if (length >= 4) {
        last = load_bytes(text, 4) << 32 | load_bytes(text + length - 4, 4);
    } else if (length > 0) {
        last = load_bytes(text, 1) << 16 | load_bytes(text + length / 2, 1) << 8 | load_bytes(text + length - 1, 1);
    }
    return (uint32_t)mix(state, last);
}

static size_t symbol_size(size_t length)
{
    return offsetof(Symbol, text) + length + 1;
}

/* The slot that holds the text, or the empty one where it belongs. */
static SymbolSlot *find_slot(const SymbolTable *in, const char *text, size_t length, uint32_t hash)
{
    uint32_t mask = in->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        SymbolSlot *slot = &in->slots[at];
        if (!slot->symbol)
            return slot;
        if (slot->hash != hash)
            continue;
        const Symbol *symbol = metadata_at(slot->symbol);
        if (symbol->length == length && memcmp(symbol->text, text, length) == 0)
            return slot;
    }
}

static Symbol *find_in(const SymbolTable *in, const char *text, size_t length, uint32_t hash)
{
    uint32_t id = in->capacity ? find_slot(in, text, length, hash)->symbol : 0;
    return id ? metadata_at(id) : NULL;
}

static void insert_all(const SymbolTable *from)
{
    uint32_t mask = table->capacity - 1;
    for (uint32_t i = 0; i < from->capacity; i++) {
        if (!from->slots[i].symbol)
            continue;
        uint32_t at = from->slots[i].hash & mask;
        while (table->slots[at].symbol)
            at = (at + 1) & mask;
        table->slots[at] = from->slots[i];
    }
    table->count += from->count;
}

static NO_INLINE void grow_table(void)
{
    SymbolTable old = *table;
    uint32_t capacity = old.capacity ? old.capacity * 2 : INITIAL_CAPACITY;
    *table =
        (SymbolTable){.slots = memory_allocate(ARENA_METADATA, capacity * sizeof(SymbolSlot)), .capacity = capacity};
    insert_all(&old);
    memory_free(ARENA_METADATA, old.slots, old.capacity * sizeof(SymbolSlot));
}

Symbol *symbol_intern(const char *text, size_t length)
{
    CHECK(length <= UINT16_MAX);
    BORROW_VM_LOCK(); /* Kernels use SYMBOL. */
    uint32_t hash = symbol_hash(text, length);
    Symbol *sealed = find_in(&symbols->sealed, text, length, hash);
    if (sealed)
        return sealed;
    if (UNLIKELY(table->count >= table->capacity / 4 * 3))
        grow_table();
    SymbolSlot *slot = find_slot(table, text, length, hash);
    if (slot->symbol)
        return symbol_retain(metadata_at(slot->symbol));
    Symbol *symbol = memory_allocate(ARENA_METADATA, symbol_size(length));
    symbol->hash = hash;
    symbol->references = 1;
    symbol->length = (uint16_t)length;
    memcpy(symbol->text, text, length);
    *slot = (SymbolSlot){.hash = hash, .symbol = metadata_id(symbol)};
    table->count++;
    return symbol;
}

Symbol *symbol_of(const char *text)
{
    return symbol_intern(text, strlen(text));
}

Symbol *symbol_find(const char *text, size_t length)
{
    if (length > UINT16_MAX)
        return NULL;
    BORROW_VM_LOCK();
    uint32_t hash = symbol_hash(text, length);
    Symbol *sealed = find_in(&symbols->sealed, text, length, hash);
    return sealed ? sealed : find_in(table, text, length, hash);
}

Symbol *symbol_retain(Symbol *symbol)
{
    if (symbol->references != PINNED)
        symbol->references++;
    return symbol;
}

/* Closes the gap by moving later slots of the run back, so the table needs no tombstones. */
static void remove_slot(uint32_t gap)
{
    uint32_t mask = table->capacity - 1;
    for (uint32_t at = (gap + 1) & mask; table->slots[at].symbol; at = (at + 1) & mask) {
        uint32_t displacement = (at - table->slots[at].hash) & mask;
        if (displacement >= ((at - gap) & mask)) {
            table->slots[gap] = table->slots[at];
            gap = at;
        }
    }
    table->slots[gap] = (SymbolSlot){0};
    table->count--;
}

void symbol_release(Symbol *symbol)
{
    ASSERT(symbol->references > 0);
    if (symbol->references == PINNED || --symbol->references > 0)
        return;
    remove_slot((uint32_t)(find_slot(table, symbol->text, symbol->length, symbol->hash) - table->slots));
    memory_free(ARENA_METADATA, symbol, symbol_size(symbol->length));
}

bool symbol_equals(const Symbol *symbol, const char *text)
{
    return strcmp(symbol->text, text) == 0;
}

size_t symbol_count(void)
{
    return table->count + symbols->sealed.count;
}

void symbols_seal(void)
{
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].symbol)
            ((Symbol *)metadata_at(table->slots[i].symbol))->references = PINNED;
    }
    if (!table->count)
        return;
    while (symbol_count() >= table->capacity / 4 * 3)
        grow_table();
    insert_all(&symbols->sealed);
    *symbols = (Symbols){.sealed = *table};
}
