/* shared/base.h: compiler attributes, arithmetic helpers and assertions that every part uses. */
#ifndef CORDON_SHARED_BASE_H
#define CORDON_SHARED_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define NO_INLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Each operand is evaluated once, since it may read a clock or shared memory. So these are no constant expressions. */
#define EITHER(a, relation, b)                                 \
    ({                                                         \
        __typeof__(1 ? (a) : (b)) first_ = (a), second_ = (b); \
        first_ relation second_ ? first_ : second_;            \
    })
#define MIN(a, b) EITHER(a, <, b)
#define MAX(a, b) EITHER(a, >, b)

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* `alignment` is a power of two. */
static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline size_t align_down(size_t value, size_t alignment)
{
    return value & ~(alignment - 1);
}

/* Reports a broken invariant on stderr and ends the process. */
_Noreturn void invariant_failed(const char *file, int line, const char *condition);

/* Both guard our own invariants, never input. CHECK is in every build; ASSERT only under CORDON_DEBUG. */
#define CHECK(condition) (LIKELY(condition) ? (void)0 : invariant_failed(__FILE__, __LINE__, #condition))
#ifdef CORDON_DEBUG
#define ASSERT(condition) CHECK(condition)
#else
#define ASSERT(condition) ((void)sizeof(!(condition)))
#endif
#define UNREACHABLE() invariant_failed(__FILE__, __LINE__, "unreachable")

#endif
