/* policy/capability.h: the one table of what a native method can need. It drives the native gate, the wording of
 * refusals, the system-call filter's reasons and the reference in the docs. */
#ifndef CORDON_POLICY_CAPABILITY_H
#define CORDON_POLICY_CAPABILITY_H

#include "shared/base.h"

/* Who may call a native that has the capability. */
typedef enum {
    GRANT_DEFAULT,  /* Every guest, unless `natives.deny` names it. */
    GRANT_BROKERED, /* The same, but a broker then judges each path or address. */
    GRANT_OPT_IN,   /* Only if `natives.allow` names it. */
    GRANT_NEVER,    /* Nobody: the kernel wall would stop it. */
} GrantKind;

/* What a refusal throws: whatever the API already documents, so that libraries fall back. */
typedef enum { REFUSAL_SECURITY_EXCEPTION, REFUSAL_IO_EXCEPTION, REFUSAL_LINK_ERROR } RefusalKind;

/*    name, name in policies, grant, refusal, flag that grants a target, meaning */
#define CAPABILITIES(X)                                                                                               \
    X(COMPUTE, "compute", DEFAULT, SECURITY_EXCEPTION, NULL, "objects, arrays, strings, arithmetic, zlib, exit")      \
    X(STDIO, "stdio", DEFAULT, IO_EXCEPTION, NULL, "standard streams, pipes, selectors, descriptors already open")    \
    X(CLOCK, "clock", DEFAULT, SECURITY_EXCEPTION, NULL, "wall and monotonic clocks")                                 \
    X(ENTROPY, "entropy", DEFAULT, SECURITY_EXCEPTION, NULL, "random bytes from the kernel")                          \
    X(THREADS, "threads", DEFAULT, SECURITY_EXCEPTION, NULL, "starting threads")                                      \
    X(REFLECTION, "reflection", DEFAULT, SECURITY_EXCEPTION, NULL, "reflection, method handles and stack walking")    \
    X(CLASS_LOADER, "class_loader", DEFAULT, SECURITY_EXCEPTION, NULL, "defining classes, which are always verified") \
    X(UNSAFE, "unsafe", DEFAULT, SECURITY_EXCEPTION, NULL, "sun.misc.Unsafe, with every access checked")              \
    X(MANAGEMENT, "management", DEFAULT, SECURITY_EXCEPTION, NULL, "memory, thread and runtime beans of its own VM")  \
    X(ENVIRONMENT, "environment", DEFAULT, SECURITY_EXCEPTION, NULL, "the variables that the policy lists")           \
    X(FILE_READ, "file.read", BROKERED, IO_EXCEPTION, "--read", "reading files, their metadata and directories")      \
    X(FILE_WRITE, "file.write", BROKERED, IO_EXCEPTION, "--write", "making, changing and removing files")             \
    X(NETWORK, "network.connect", BROKERED, IO_EXCEPTION, "--connect", "name lookups and outbound TCP")               \
    X(NATIVE_LIBRARY, "native_library", BROKERED, LINK_ERROR, "--library", "loading JNI libraries")                   \
    X(SIGNAL, "signal", OPT_IN, SECURITY_EXCEPTION, NULL, "handling and raising signals inside its own VM")           \
    X(NETWORK_LISTEN, "network.listen", NEVER, IO_EXCEPTION, NULL, "listening, datagram and Unix-domain sockets")     \
    X(PROCESS, "process", NEVER, IO_EXCEPTION, NULL, "starting, inspecting and ending other processes")               \
    X(MACHINE, "machine", NEVER, IO_EXCEPTION, NULL, "the terminal, mounts, control groups, file notifications")      \
    X(FOREIGN, "foreign", NEVER, LINK_ERROR, NULL, "the foreign linker, the JDK's C libraries, threads made in C")    \
    X(VM_INTERNALS, "vm_internals", NEVER, SECURITY_EXCEPTION, NULL, "raw memory, and the insides of the JDK's classes")

typedef enum {
    CAPABILITY_UNSET, /* Registration refuses it, so a forgotten field grants nothing. */
#define AS_ENUM(name, ...) CAPABILITY_##name,
    CAPABILITIES(AS_ENUM)
#undef AS_ENUM
        CAPABILITY_COUNT
} Capability;

typedef struct {
    const char *name;
    GrantKind grant;
    RefusalKind refusal;
    const char *flag;
    const char *meaning;
} CapabilityInfo;

extern const CapabilityInfo capability_info[CAPABILITY_COUNT];

/* CAPABILITY_UNSET if there is none of that name. */
Capability capability_named(const char *name);

#endif
