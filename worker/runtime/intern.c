/* The table of interned strings: open addressing over weak globals. The collector clears a dead string's global, and
 * the entry stays as a tombstone until the table is rebuilt. */
#include "worker/runtime/strings.h"

#include <string.h>

enum { INITIAL_CAPACITY = 512 };

typedef struct {
    uint32_t hash : 31;
    bool is_programs : 1; /* String.intern has added it, and no literal. */
    uint32_t global;      /* A metadata id; zero in an entry that was never used. */
} Entry;

typedef struct {
    Entry *entries;
    uint32_t capacity; /* A power of two. */
    uint32_t used;
} InternTable;

typedef struct {
    InternTable own;
    InternTable sealed; /* The image's, which stays unwritten and so shared. */
} InternTables;

MODULE_STATE(InternTables, tables, STATE_STRINGS);
static InternTable *const table = &tables->own;

/* A string's stored form, of which each text has exactly one. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool wide;
} Text;

static Text text_of(Ref string)
{
    Ref bytes = string_bytes(string);
    return (Text){ARRAY_DATA(uint8_t, bytes), (size_t)array_length(bytes), string_is_wide(string)};
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Not String.hashCode, whose collisions are common in generated names. */
static uint32_t hash_text(Text text)
{
    uint64_t hash = text.size;
    size_t done = 0;
    for (uint64_t word; text.size - done >= sizeof word; done += sizeof word) {
        memcpy(&word, text.bytes + done, sizeof word);
        hash = mix(hash, word);
    }
    uint64_t rest = 0;
    for (; done < text.size; done++)
        rest = rest << 8 | text.bytes[done];
    return (uint32_t)mix(mix(hash, rest), 0);
}

static Ref entry_string(Entry entry)
{
    return entry.global ? *(Ref *)metadata_at(entry.global) : 0;
}

static const Entry *find_in(const InternTable *in, Text text, uint32_t hash)
{
    uint32_t mask = in->capacity - 1;
    for (uint32_t index = hash; in->used && in->entries[index & mask].global; index++) {
        Entry entry = in->entries[index & mask];
        if (entry.hash != (hash & INT32_MAX) || !entry_string(entry))
            continue;
        Text other = text_of(entry_string(entry));
        if (other.size == text.size && other.wide == text.wide && memcmp(other.bytes, text.bytes, text.size) == 0)
            return &in->entries[index & mask];
    }
    return NULL;
}

static Ref find(Text text, uint32_t hash)
{
    const Entry *entry = find_in(&tables->sealed, text, hash);
    entry = entry ? entry : find_in(table, text, hash);
    Ref string = entry ? entry_string(*entry) : 0;
    snapshot_keep(&string);
    return string;
}

static void insert(Entry entry)
{
    uint32_t mask = table->capacity - 1;
    uint32_t index = entry.hash;
    while (table->entries[index & mask].global)
        index++;
    table->entries[index & mask] = entry;
    table->used++;
}

static uint32_t live_count(const InternTable *in)
{
    uint32_t live = 0;
    for (uint32_t i = 0; i < in->capacity; i++)
        live += entry_string(in->entries[i]) != 0;
    return live;
}

/* Leaves the table at most half full. */
static uint32_t capacity_for(uint32_t count)
{
    uint32_t capacity = INITIAL_CAPACITY;
    while (capacity < count * 2)
        capacity *= 2;
    return capacity;
}

static uint32_t wanted_capacity(void)
{
    return capacity_for(live_count(table));
}

/* Moves the strings that are alive to the table that grows, and frees the rest. */
static void take_over(InternTable old)
{
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (entry_string(old.entries[i]))
            insert(old.entries[i]);
        else if (old.entries[i].global)
            global_free(globals_weak(), metadata_at(old.entries[i].global));
    }
    memory_free(ARENA_METADATA, old.entries, old.capacity * sizeof(Entry));
}

static void resize(uint32_t capacity)
{
    InternTable old = *table;
    *table = (InternTable){.entries = memory_allocate(ARENA_METADATA, capacity * sizeof(Entry)), .capacity = capacity};
    take_over(old);
}

void strings_seal(void)
{
    resize(capacity_for(live_count(table) + live_count(&tables->sealed)));
    take_over(tables->sealed);
    *tables = (InternTables){.sealed = *table};
}

static bool rebuild(Thread *thread)
{
    /* Only a full collection finds the dead strings, so there may be far fewer after a refusal than before it. */
    if (!heap_make_room(thread, ARENA_METADATA, wanted_capacity() * sizeof(Entry))) {
        thread->exception = 0;
        if (!heap_make_room(thread, ARENA_METADATA, wanted_capacity() * sizeof(Entry)))
            return false;
    }
    resize(wanted_capacity());
    return true;
}

static Ref add(Thread *thread, Ref string, uint32_t hash, bool is_programs)
{
    ROOT(thread, string);
    if (table->used >= table->capacity / 4 * 3 && !rebuild(thread))
        return 0;
    insert((Entry){.hash = hash & INT32_MAX,
                   .is_programs = is_programs,
                   .global = metadata_id(global_new(globals_weak(), string))});
    return string;
}

static Ref intern(Thread *thread, Ref string, bool is_programs)
{
    Text text = text_of(string);
    uint32_t hash = hash_text(text);
    Ref found = find(text, hash);
    return found ? found : add(thread, string, hash, is_programs);
}

Ref string_intern(Thread *thread, Ref string)
{
    return intern(thread, string, false);
}

Ref string_intern_for_program(Thread *thread, Ref string)
{
    return intern(thread, string, true);
}

bool string_is_programs(Ref string)
{
    Text text = text_of(string);
    const Entry *entry = find_in(table, text, hash_text(text));
    return entry && entry->is_programs;
}

Ref string_intern_text(Thread *thread, const char *bytes, size_t length)
{
    /* ASCII is its own stored form, so finding it allocates nothing. */
    if (text_is_ascii(bytes, length)) {
        Text text = {.bytes = (const uint8_t *)bytes, .size = length};
        Ref found = find(text, hash_text(text));
        if (found)
            return found;
    }
    Ref string = string_new(thread, bytes, length);
    return string ? string_intern(thread, string) : 0;
}

Ref string_intern_symbol(Thread *thread, const Symbol *symbol)
{
    return string_intern_text(thread, symbol->text, symbol->length);
}
