/* The parts of the C library that must know about the VM. The program's own definition of a function comes before the
 * C library's for every library that is loaded. */
#include "classlib-bridge/jni/environment.h"
#include "worker/host/host.h"
#include "worker/memory/ledger.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

/* ---- Memory: what libraries hold from malloc is charged to the ledger, in steps. ---- */

#ifndef CORDON_SANITIZE /* The sanitizers have an allocator of their own. */

#define CHARGE_STEP (64 * KIB)

void *next_malloc(size_t size) __asm__("__libc_malloc");
void *next_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *next_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *next_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void next_free(void *block) __asm__("__libc_free");

static size_t held;
static size_t charged;

static void charge(size_t size)
{
    JNI_ENTRY;
    if (ledger_try_charge(ACCOUNT_NATIVE, size))
        return;
    if (activation_current()->criticals == 0)
        heap_collect_fully(thread, CAUSE_METADATA);
    if (!ledger_try_charge(ACCOUNT_NATIVE, size))
        ledger_exhausted();
}

/* Few libraries survive a failed malloc, so running out is the verdict; but a request that could never fit is refused.
 */
static bool make_room(size_t size)
{
    if (!jni_is_in_library)
        return true;
    if (size > ledger_budget()) {
        errno = ENOMEM;
        return false;
    }
    if (held + size > charged) {
        size_t step = align_up(held + size - charged, CHARGE_STEP);
        charge(step);
        charged += step;
    }
    return true;
}

static size_t cost_of(void *block)
{
    return block && jni_is_in_library ? malloc_usable_size(block) + sizeof(size_t) : 0;
}

static void *count_in(void *block)
{
    held += cost_of(block);
    return block;
}

static void count_out(size_t cost)
{
    held -= MIN(cost, held);
    if (charged > held + 2 * CHARGE_STEP) {
        size_t step = align_down(charged - held - CHARGE_STEP, CHARGE_STEP);
        ledger_refund(ACCOUNT_NATIVE, step);
        charged -= step;
    }
}

void *malloc(size_t size)
{
    return make_room(size) ? count_in(next_malloc(size)) : NULL;
}

void *calloc(size_t count, size_t size)
{
    size_t total;
    return make_room(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total)
               ? count_in(next_calloc(count, size))
               : NULL;
}

void *realloc(void *block, size_t size)
{
    size_t cost = cost_of(block);
    /* The wall has no mremap, so a block that grows may be held twice. */
    if (size > cost && !make_room(size))
        return NULL;
    void *moved = count_in(next_realloc(block, size));
    if (moved || size == 0)
        count_out(cost);
    return moved;
}

void *memalign(size_t alignment, size_t size)
{
    return make_room(size) ? count_in(next_memalign(alignment, size)) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int posix_memalign(void **out, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block)
        *out = block;
    return block ? 0 : ENOMEM;
}

void free(void *block)
{
    count_out(cost_of(block));
    next_free(block);
}

#endif

/* ---- Threads. To the C library all fibers are one thread, and one that calls into Java with a mutex held can be
 * suspended. So the holders are kept here, and another fiber waits its turn before the C library sees it. ---- */

typedef struct {
    const pthread_mutex_t *mutex;
    const Thread *thread;
} Holding;

static Holding *holdings;
static size_t holding_count;
static size_t holding_capacity;
static ThreadQueue *mutex_waiters;

#define NEXT_DEFINITION(function)                              \
    ({                                                         \
        static __typeof__(function) *next_;                    \
        next_ ? next_ : (next_ = dlsym(RTLD_NEXT, #function)); \
    })

static Holding *find_holding(const pthread_mutex_t *mutex)
{
    for (size_t index = holding_count; index-- > 0;) {
        if (holdings[index].mutex == mutex)
            return &holdings[index];
    }
    return NULL;
}

static bool is_held_by_another(const pthread_mutex_t *mutex)
{
    const Holding *holding = jni_is_in_library ? find_holding(mutex) : NULL;
    return holding && holding->thread != thread_current();
}

static int record_holding(const pthread_mutex_t *mutex, int error)
{
    if (error || !jni_is_in_library)
        return error;
    JNI_ENTRY;
    if (holding_count == holding_capacity) {
        size_t size = holding_capacity * sizeof *holdings;
        holding_capacity = 2 * holding_capacity + 8;
        holdings = memory_resize(ARENA_SCRATCH, holdings, size, holding_capacity * sizeof *holdings);
    }
    holdings[holding_count++] = (Holding){mutex, thread};
    return 0;
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    while (is_held_by_another(mutex)) {
        JNI_ENTRY;
        thread_wait_in(thread, mutex_waiters);
    }
    return record_holding(mutex, NEXT_DEFINITION(pthread_mutex_lock)(mutex));
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    return is_held_by_another(mutex) ? EBUSY : record_holding(mutex, NEXT_DEFINITION(pthread_mutex_trylock)(mutex));
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    Holding *holding = jni_is_in_library ? find_holding(mutex) : NULL;
    if (holding) {
        *holding = holdings[--holding_count];
        thread_wake_all(mutex_waiters);
    }
    return NEXT_DEFINITION(pthread_mutex_unlock)(mutex);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the C library's signature. */
int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*body)(void *), void *argument)
{
    host_deny(CAPABILITY_FOREIGN, "pthread_create");
    return EAGAIN;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- The process ---- */

/* Descriptor 1 is the worker's stderr, which is all that the VM's own C code has use for. */
static ssize_t write_output(void *cookie, const char *bytes, size_t size)
{
    host_write_all(HOST_STDOUT, bytes, size);
    return (ssize_t)size;
}

static void finish_at_exit(int status, void *argument)
{
    host_finish(VERDICT_EXIT, status, NULL, NULL);
}

void c_library_initialize(void)
{
    mutex_waiters = memory_allocate(ARENA_SCRATCH, sizeof *mutex_waiters);
    stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_output});
    CHECK(stdout && setvbuf(stdout, NULL, _IONBF, 0) == 0 && on_exit(finish_at_exit, NULL) == 0);
    CHECK(setenv("TMPDIR", host_job()->temporary_directory, true) == 0);
    const StringList *variables = &host_job()->policy.env;
    for (size_t i = 0; i < variables->count; i++)
        CHECK(putenv(variables->items[i]) == 0);
}
