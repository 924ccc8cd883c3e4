/* shared/verdict.h: the ways in which a run ends. */
#ifndef CORDON_SHARED_VERDICT_H
#define CORDON_SHARED_VERDICT_H

#define EXIT_OF_GUEST (-1)
#define EXIT_LIMIT 124
#define EXIT_INTERNAL 125
#define EXIT_STOPPED 126

/*    name, `status` in the report, exit status of `cordon run` */
#define VERDICTS(X)                                    \
    X(OK, "ok", 0)                                     \
    X(EXIT, "exit", EXIT_OF_GUEST)                     \
    X(EXCEPTION, "exception", EXIT_OF_GUEST)           \
    X(REJECTED, "rejected", 1)                         \
    X(COMPILE_ERROR, "compile_error", 1)               \
    X(MEMORY_LIMIT, "memory_limit", EXIT_LIMIT)        \
    X(CPU_LIMIT, "cpu_limit", EXIT_LIMIT)              \
    X(WALL_LIMIT, "wall_limit", EXIT_LIMIT)            \
    X(OUTPUT_LIMIT, "output_limit", EXIT_LIMIT)        \
    X(DISK_LIMIT, "disk_limit", EXIT_LIMIT)            \
    X(INTERNAL_ERROR, "internal_error", EXIT_INTERNAL) \
    X(VIOLATION, "violation", EXIT_STOPPED)            \
    X(CRASH, "crash", EXIT_STOPPED)

typedef enum {
#define AS_ENUM(name, ...) VERDICT_##name,
    VERDICTS(AS_ENUM)
#undef AS_ENUM
        VERDICT_COUNT
} Verdict;

#endif
