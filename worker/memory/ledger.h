/* worker/memory/ledger.h: the one account of everything that a guest makes the worker hold.
 *
 * Memory is charged when it is mapped and refunded when it is unmapped, so the total bounds both resident memory and
 * address space. The last part of the limit is a reserve that only the VM's own needs may overdraw into. Before a
 * charge fails or overdraws, the ledger takes back what the allocators and the heap hold but do not use.
 * Nothing here collects or throws. */
#ifndef CORDON_WORKER_MEMORY_LEDGER_H
#define CORDON_WORKER_MEMORY_LEDGER_H

#include "worker/memory/layout.h"

#define PAGE_BYTES (4 * KIB)

/* The first four are the arenas of memory.h, in order. */
typedef enum {
    ACCOUNT_METADATA,
    ACCOUNT_STACKS,
    ACCOUNT_NATIVE,
    ACCOUNT_SCRATCH,
    ACCOUNT_CODE,
    ACCOUNT_HEAP,      /* With the collector's tables. */
    ACCOUNT_FILES,     /* Private file mappings, and the page tables of all. */
    ACCOUNT_BUFFERS,   /* The kernel's, for pipes and sockets. */
    ACCOUNT_RAM_FILES, /* Files that the guest wrote to a file system in RAM. */
    ACCOUNT_IMAGE,     /* The pages of the image that the worker may come to hold a copy of. */
    ACCOUNT_COUNT,
} Account;

/* How the ledger reaches the layers above it. Any member may be NULL. */
typedef struct {
    /* Gives back up to `size` bytes that are charged but unused, without moving an object. */
    void (*reclaim)(size_t size);
    /* Asks for a full collection at the next safepoint. */
    void (*request_collection)(void);
    /* Ends the worker with the memory_limit verdict. */
    void (*exhausted)(void);
} LedgerHooks;

/* Maps the state arena. For memory_initialize. */
void ledger_open(size_t limit);
/* For an image: closes every account but ACCOUNT_IMAGE, which grows by `size`. */
void ledger_seal(size_t size);
/* Opens the ledger of an image that has been mapped. */
void ledger_set_limit(size_t limit);
void ledger_set_hooks(const LedgerHooks *hooks);

/* The limit without the reserve. */
size_t ledger_budget(void);
/* What is left of the budget, before anything is reclaimed. */
size_t ledger_available(void);
size_t ledger_charged(Account account);
size_t ledger_total(void);
size_t ledger_peak(void);

/* Reclaims until `size` bytes of the budget are left, or returns false. */
MUST_CHECK bool ledger_make_available(size_t size);
MUST_CHECK bool ledger_try_charge(Account account, size_t size);
/* May overdraw; past the reserve it does not return. */
void ledger_charge(Account account, size_t size);
void ledger_refund(Account account, size_t size);
_Noreturn void ledger_exhausted(void);

/* Requests one collection when `account` next grows past `threshold`. */
void ledger_watch(Account account, size_t threshold);

/* Fault injection: makes the `count`th call of ledger_injected_failure from now return true. Zero turns it off. */
void ledger_fail_after(uint64_t count);
bool ledger_injected_failure(void);

/* Maps zeroed private pages, for which the caller has paid. False if the kernel refuses. */
MUST_CHECK bool pages_map(uintptr_t address, size_t size);
void pages_unmap(uintptr_t address, size_t size);

/* Has `observer` told of every later call of those two. */
void pages_observe(void (*observer)(uintptr_t address, size_t size));

/* Grows the table at `base`, of which `*mapped` bytes exist, to at least `size` bytes. Charges like ledger_charge. */
void ledger_grow_table(Account account, uintptr_t base, size_t *mapped, size_t size);

#endif
