/* worker/memory/layout.h: the fixed addresses of all VM state.
 * Arenas point into each other and into the JDK's module image, never into the C program or malloc's heap, so they
 * can be written out and mapped back. A C global may cache what can be looked up again, and nothing else.
 * Everything below HEAP_BASE lies within a signed 32-bit displacement of it, where compiled code reaches it. */
#ifndef CORDON_WORKER_MEMORY_LAYOUT_H
#define CORDON_WORKER_MEMORY_LAYOUT_H

#include "worker/types.h"

#define VM_BASE ((uintptr_t)0x200000000000)

#define STATE_BASE VM_BASE
#define GLOBALS_BASE (VM_BASE + 16 * MIB)
#define GLOBALS_LIMIT (112 * MIB)
#define METADATA_BASE (VM_BASE + 128 * MIB)
#define METADATA_LIMIT (896 * MIB)
#define CODE_BASE (VM_BASE + GIB)
#define CODE_LIMIT (512 * MIB)
#define CARDS_BASE (CODE_BASE + CODE_LIMIT)
#define HEAP_BASE (VM_BASE + 2 * GIB)
#define HEAP_LIMIT (32 * GIB)
/* Never mapped, so that a field of null faults. A huge object has fields beyond it, which need a real check. */
#define HEAP_NULL_GUARD (2 * MIB)
#define STACKS_BASE (VM_BASE + 64 * GIB)
#define NATIVE_BASE (VM_BASE + 128 * GIB)
#define SCRATCH_BASE (VM_BASE + 256 * GIB)
#define COLLECTOR_BASE (VM_BASE + 320 * GIB)
#define JIMAGE_BASE (VM_BASE + 384 * GIB)
#define FILE_MAPPINGS_BASE (VM_BASE + 512 * GIB)
/* The second, writable view of the code arena. */
#define CODE_WRITE_BASE ((uintptr_t)0x210000000000)

/* Each module keeps its roots in one struct, in its own zero-initialized slot of the state arena. A program image takes
 * the metadata arena from the end of a run, and all else from its start; so a module that writes to that arena while a
 * guest runs is listed in worker/image/capture.c. */
typedef enum {
    STATE_LEDGER,
    STATE_SPANS,
    STATE_MEMORY,
    STATE_HEAP,
    STATE_SPACES,
    STATE_SIZING,
    STATE_COLLECTOR,
    STATE_GLOBALS,
    STATE_REFERENCES,
    STATE_SYMBOLS,
    STATE_CLASSES,
    STATE_MODULES,
    STATE_RUNTIME,
    STATE_GATE,
    STATE_THROWABLES,
    STATE_THREADS,
    STATE_RUN_QUEUES,
    STATE_ACCOUNTING,
    STATE_MONITORS,
    STATE_STRINGS,
    STATE_FILES,
    STATE_FUNCTION,
    STATE_UNSAFE,
    STATE_GRANTS,
    STATE_SCRIPTS,
    STATE_CODE,
    STATE_COMPILER,
    STATE_DORMANT,
    STATE_PROGRAM,
    STATE_SNAPSHOT,
    STATE_MARKING,
    STATE_CYCLE,
    STATE_FREE_LISTS,
    STATE_REGIONS,
    STATE_CANDIDATES,
    STATE_GOAL,
    STATE_SLOT_COUNT,
} StateSlot;

enum { STATE_SLOT_SIZE = 1024 };

#define STATE_SIZE align_up((size_t)STATE_SLOT_COUNT *STATE_SLOT_SIZE, 4 * KIB)

/* Declares `name`, a constant pointer to the module's state. */
#define MODULE_STATE(Type, name, slot)                                          \
    _Static_assert(sizeof(Type) <= STATE_SLOT_SIZE, #Type " outgrew its slot"); \
    static Type *const name __attribute__((unused)) = (Type *)(STATE_BASE + (size_t)(slot)*STATE_SLOT_SIZE)

/* Declares a C variable that caches an id, address or offset in the metadata. An image keeps what it has come to hold.
 */
#define IMAGE_CACHE __attribute__((section(".data.image_cache")))

/* Declares a C variable that describes this process and not the VM, so that a reset leaves it alone. */
#define PROCESS_STATE __attribute__((section("process_state")))

/* An address in the state, globals or metadata arena as 32 bits, and back. Neither maps NULL to NULL's other form
 * except that the id of NULL is zero. */
static inline uint32_t metadata_id(const void *address)
{
    return (uint32_t)(uintptr_t)address;
}

static inline void *metadata_at(uint32_t id)
{
    return (void *)(VM_BASE + id);
}

/* Called for memory that belongs in an image, in ascending order of address. */
typedef void (*RangeVisitor)(uintptr_t address, size_t size, void *context);

#endif
