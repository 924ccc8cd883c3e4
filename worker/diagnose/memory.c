/* What a guest holds when it runs out of memory. */
#include "worker/diagnose/diagnose.h"
#include "worker/host/host.h"
#include "worker/link/link.h"
#include "worker/memory/ledger.h"

#include <stdio.h>

enum { LARGEST_COUNT = 10, TABLE_BITS = 11, TABLE_SIZE = 1 << TABLE_BITS, TABLE_MOST = TABLE_SIZE * 3 / 4 };

typedef struct {
    ClassId class;
    uint32_t count;
    uint64_t bytes;
} Tally;

/* There may be no memory for a table of every class, so a walk counts those whose hash is `share` modulo `shares`. */
typedef struct {
    Tally table[TABLE_SIZE];
    size_t used;
    uint32_t share;
    uint32_t shares;
    Tally largest[LARGEST_COUNT];
} Census;

/* The message of the error that the notes are about. */
static char noted_message[128];

static void count_object(Ref object, void *context)
{
    Census *census = context;
    ClassId class = object_header(object)->class;
    uint64_t hash = class * UINT64_C(0x9e3779b97f4a7c15);
    if (((hash >> 16) & (census->shares - 1)) != census->share || census->used > TABLE_MOST)
        return;
    size_t slot = hash >> (64 - TABLE_BITS);
    while (census->table[slot].class && census->table[slot].class != class)
        slot = (slot + 1) % TABLE_SIZE;
    Tally *tally = &census->table[slot];
    census->used += !tally->class;
    *tally = (Tally){class, tally->count + 1, tally->bytes + heap_object_size(object)};
}

static void rank(Tally largest[LARGEST_COUNT], Tally tally)
{
    for (size_t place = 0; place < LARGEST_COUNT; place++) {
        if (tally.bytes > largest[place].bytes) {
            Tally displaced = largest[place];
            largest[place] = tally;
            tally = displaced;
        }
    }
}

/* False if some share has too many classes for the table. */
static bool take_census(Census *census)
{
    memset(census->largest, 0, sizeof census->largest);
    for (census->share = 0; census->share < census->shares; census->share++) {
        memset(census->table, 0, sizeof census->table);
        census->used = 0;
        heap_visit_objects(count_object, census);
        if (census->used > TABLE_MOST)
            return false;
        for (size_t slot = 0; slot < TABLE_SIZE; slot++)
            rank(census->largest, census->table[slot]);
    }
    return true;
}

/* A switch, so that a new account without a name does not compile. */
static const char *account_name(Account account)
{
    switch (account) {
    case ACCOUNT_HEAP: return "heap";
    case ACCOUNT_METADATA: return "classes";
    case ACCOUNT_STACKS: return "stacks";
    case ACCOUNT_CODE: return "code";
    case ACCOUNT_NATIVE: return "direct";
    case ACCOUNT_SCRATCH: return "scratch";
    case ACCOUNT_FILES: return "files";
    case ACCOUNT_BUFFERS: return "buffers";
    case ACCOUNT_RAM_FILES: return "ram_files";
    case ACCOUNT_IMAGE: return "image";
    case ACCOUNT_COUNT: break;
    }
    return "";
}

void diagnose_memory_parts(void)
{
    host_notes_clear();
    for (Account account = 0; account < ACCOUNT_COUNT; account++)
        host_note((Note){.kind = NOTE_ACCOUNT, .bytes = ledger_charged(account)}, account_name(account));
}

void diagnose_note_memory(void)
{
    static Census census;
    diagnose_memory_parts();
    for (census.shares = 1; !take_census(&census);)
        census.shares *= 2;
    for (const Tally *tally = census.largest; tally != census.largest + LARGEST_COUNT && tally->class; tally++) {
        char name[NOTE_TEXT_CAPACITY];
        host_note((Note){NOTE_CLASS, tally->count, tally->bytes},
                  class_external_name(class_at(tally->class), name, sizeof name));
    }
}

void diagnose_out_of_memory(const char *message)
{
    static bool has_dumped;
    snprintf(noted_message, sizeof noted_message, "%s", message);
    diagnose_note_memory();
    if (host_job()->options.heap_dump_on_out_of_memory && !has_dumped) {
        has_dumped = true;
        diagnose_dump_heap();
    }
}

void diagnose_fatal_out_of_memory(const char *message)
{
    if (!message || !noted_message[0] || !text_after(message, noted_message))
        diagnose_note_memory();
}
