/* policy/policy.h: what one run may use and reach. A Policy is plain data, on malloc. */
#ifndef CORDON_POLICY_POLICY_H
#define CORDON_POLICY_POLICY_H

#include "policy/capability.h"
#include "shared/collector.h"
#include "shared/text.h"
#include "shared/units.h"

/*    field and key under "limits", flag, unit, default, minimum */
#define LIMITS(X)                                                    \
    X(memory, "--memory", UNIT_BYTES, 256 * MIB, 8 * MIB)            \
    X(cpu_time, "--cpu-time", UNIT_TIME, 30 * SECOND, MILLISECOND)   \
    X(wall_time, "--wall-time", UNIT_TIME, 60 * SECOND, MILLISECOND) \
    X(output, "--output", UNIT_BYTES, 64 * MIB, 0)                   \
    X(disk, "--disk", UNIT_BYTES, 256 * MIB, 0)                      \
    X(threads, "--threads", UNIT_COUNT, 1024, 1)                     \
    X(open_files, "--open-files", UNIT_COUNT, 256, 8)                \
    X(cpus, "--cpus", UNIT_COUNT, 1, 1)

#define LIMIT_NONE UINT64_MAX

/* The errno value with which a broker says that the policy refused. */
#define POLICY_DENIED 4000

/* Bytes, nanoseconds or counts; any may be LIMIT_NONE. */
typedef struct {
#define AS_FIELD(field, ...) uint64_t field;
    LIMITS(AS_FIELD)
#undef AS_FIELD
} Limits;

typedef struct {
    Limits limits;
    StringList read;    /* Absolute paths of files or trees. */
    StringList write;   /* The same; write includes read. */
    StringList connect; /* Rules as policy/network.h parses them. */
    StringList env;     /* NAME=VALUE, or NAME to pass on the caller's value. */
    StringList allow;   /* Capability names, and method patterns such as java.util.zip.* */
    StringList deny;
    StringList collector; /* Names, of which the last counts. */
    StringList libraries; /* Entries as policy/library.h has them. */
    /* A ceiling has admitted `read` and `write` as they are. One that has come to lead through a link grants nothing.
     */
    bool paths_are_pinned;
} Policy;

/* The default limits and no grants. */
Policy policy_default(void);
void policy_free(Policy *policy);

/* The one that it names, or the serial one. An option of the VM can choose another. */
CollectorKind policy_collector(const Policy *policy);
/* COLLECTOR_COUNT for a name that is none's. */
CollectorKind collector_named(const char *name);

/* The native gate's question. `class_name` is in internal form (java/util/zip/Inflater). A deny entry wins over an
 * allow entry. The answer never changes during a run, so ask once, when the native is bound. */
bool policy_allows_native(const Policy *policy, Capability capability, const char *class_name, const char *method);

/* The same for the capability as a whole, whatever the method. */
bool policy_allows(const Policy *policy, Capability capability);

/* Words the refusal of `target` (a path, host:port, or java.util.zip.Inflater.init), naming the flag that would grant
 * it. The result is cut to fit. */
void policy_word_refusal(const Policy *policy, Capability capability, const char *target, char *out, size_t capacity);

#endif
