#include "worker/runtime/native.h"

#include "worker/host/host.h"
#include "worker/interp/interpreter.h"
#include "worker/link/link.h"
#include "worker/link/wording.h"
#include "worker/runtime/callers.h"
#include "worker/runtime/frame.h"
#include "worker/runtime/signals.h"
#include "worker/runtime/throw.h"

#include <stdio.h>

enum { OWNER_SLOTS = 1024, MAX_ROWS = 4096, MAX_NAME = 512 };

typedef enum __attribute__((packed)) { ANSWER_UNKNOWN, ANSWER_ALLOWED, ANSWER_DENIED } Answer;

typedef struct {
    NativeFunction call;     /* The row's, once the policy is known to allow it. */
    const NativeMethod *row; /* Once entry_at has looked it up. */
    Answer answer;
} Entry;

/* One NativeClass, as the entries from `first`. */
typedef struct {
    uint32_t name; /* The id of a Symbol. */
    uint16_t first;
    uint16_t count;
} Owner;

typedef struct {
    uint16_t table;
    uint16_t row;
} RowPlace;

typedef struct {
    Owner *owners;    /* Open addressing by name. A class with several tables has several slots. */
    RowPlace *places; /* By Method.native_index. */
    /* Until then the JDK is starting itself, which a policy cannot forbid. */
    bool guest_has_run;
} Gate;

MODULE_STATE(Gate, gate, STATE_GATE);

/* Indexed by Method.native_index; entry 0 stands for no row. */
PROCESS_STATE static Entry entries[MAX_ROWS];
static const NativeClass *tables;

static Entry *entry_at(uint16_t index)
{
    if (index && !entries[index].row)
        entries[index].row = &tables[gate->places[index].table].methods[gate->places[index].row];
    return &entries[index];
}

static void check_row(const NativeClass *class, const NativeMethod *row)
{
    bool has_capability = row->capability > CAPABILITY_UNSET && row->capability < CAPABILITY_COUNT;
    if (has_capability && (row->call || row->forward_to || capability_info[row->capability].grant == GRANT_NEVER))
        return;
    char message[MAX_NAME];
    snprintf(message, sizeof message, "the row for %s.%s lacks a capability or a body", class->owner, row->name);
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
}

void native_initialize(const NativeClass *classes, size_t count)
{
    tables = classes;
    if (gate->owners) /* It came with an image. */
        return;
    size_t total = 1;
    for (size_t i = 0; i < count; i++)
        total += classes[i].count;
    CHECK(count <= OWNER_SLOTS / 2 && total <= MAX_ROWS);
    Owner *owners = gate->owners = memory_allocate(ARENA_METADATA, OWNER_SLOTS * sizeof(Owner));
    gate->places = memory_allocate(ARENA_METADATA, total * sizeof(RowPlace));

    uint16_t next = 1;
    for (const NativeClass *class = classes; class != classes + count; class ++) {
        const Symbol *name = symbol_of(class->owner);
        uint32_t slot = name->hash;
        while (owners[slot % OWNER_SLOTS].name)
            slot++;
        owners[slot % OWNER_SLOTS] =
            (Owner){.name = metadata_id(name), .first = next, .count = (uint16_t) class->count};
        for (size_t i = 0; i < class->count; i++) {
            check_row(class, &class->methods[i]);
            gate->places[next++] = (RowPlace){(uint16_t)(class - classes), (uint16_t)i};
        }
    }
}

static uint16_t find_row(const Method *method)
{
    const Class *class = method->owner;
    if (!class->trusted || class->hidden)
        return 0;
    const char *name = method_name(method);
    for (uint32_t slot = class->name->hash; gate->owners[slot % OWNER_SLOTS].name; slot++) {
        Owner owner = gate->owners[slot % OWNER_SLOTS];
        for (uint16_t index = owner.first; owner.name == metadata_id(class->name) && index < owner.first + owner.count;
             index++) {
            const NativeMethod *row = entry_at(index)->row;
            if (row->name[0] == name[0] && text_equal(row->name, name) &&
                text_equal(row->descriptor, method_descriptor(method)))
                return index;
        }
    }
    return 0;
}

static bool policy_admits(Entry *entry, const Method *method)
{
    if (entry->answer == ANSWER_UNKNOWN) {
        const NativeMethod *row = entry->row;
        bool allowed = policy_allows_native(&host_job()->policy, row->capability, method->owner->name->text, row->name);
        entry->answer = allowed ? ANSWER_ALLOWED : ANSWER_DENIED;
        entry->call = allowed ? row->call : NULL;
    }
    return entry->answer == ANSWER_ALLOWED;
}

uint64_t native_admitted_capabilities(void)
{
    uint64_t admitted = 0;
    for (const Entry *entry = entries; entry < entries + MAX_ROWS; entry++) {
        if (entry->answer == ANSWER_ALLOWED)
            admitted |= (uint64_t)1 << entry->row->capability;
    }
    return admitted;
}

bool native_is_allowed(Method *method)
{
    uint16_t index = method->bound ? method->native_index : find_row(method);
    return index ? policy_admits(entry_at(index), method) : !(method->access & ACC_NATIVE);
}

/* Whether `glue` takes what `method` is passed. The receiver's type is not compared, as glue may be unable to name it.
 */
static bool takes_same_arguments(const Method *glue, const Method *method)
{
    return glue->argument_count == method->argument_count && glue->result_type == method->result_type &&
           (glue->argument_count == 0 ||
            memcmp(glue->argument_types, method->argument_types, method->argument_count * sizeof(BasicType)) == 0);
}

static Method *find_forward(Thread *thread, const NativeMethod *row, const Method *method)
{
    Class *class = boot_class(thread, row->forward_to);
    if (!class || !class_initialize(thread, class))
        return NULL;
    for (Method *glue = class->methods; glue != class->methods + class->method_count; glue++)
        if ((glue->access & ACC_STATIC) && text_equal(method_name(glue), row->name) &&
            takes_same_arguments(glue, method))
            return glue;
    throw_new(thread, "java/lang/NoSuchMethodError", "%s.%s", row->forward_to, row->name);
    return NULL;
}

bool native_bind(Thread *thread, Method *method)
{
    if (!method->owner->trusted)
        gate->guest_has_run = true;
    uint16_t index = find_row(method);
    if (index) {
        Entry *entry = entry_at(index);
        if (entry->row->forward_to && policy_admits(entry, method)) {
            Method *forward = find_forward(thread, entry->row, method);
            if (!forward)
                return false;
            method->forward = forward;
            method->kind = METHOD_FORWARD;
        } else {
            method->kind = METHOD_NATIVE;
        }
    }
    method->native_index = index;
    method->bound = true;
    return true;
}

static Value refuse(Thread *thread, const NativeMethod *row, const Method *method, Value *arguments)
{
    static const char *const exceptions[] = {
        [REFUSAL_SECURITY_EXCEPTION] = "java/lang/SecurityException",
        [REFUSAL_IO_EXCEPTION] = "java/io/IOException",
        [REFUSAL_LINK_ERROR] = "java/lang/UnsatisfiedLinkError",
    };
    char target[MAX_NAME];
    size_t length = strlen(class_external_name(method->owner, target, sizeof target));
    snprintf(target + length, sizeof target - length, ".%s", row->name);
    const char *message = host_deny(row->capability, target);
    if (row->refuse)
        return row->refuse(thread, arguments);
    thread->is_refusing = true;
    throw_new(thread, exceptions[capability_info[row->capability].refusal], "%s", message);
    thread->is_refusing = false;
    return NO_VALUE;
}

/* A policy binds the guest. It cannot forbid what the library needs in order to start, to word a refusal, or to run
 * plain Java, whose lambdas and enums rest on reflection and whose classes have to be read and defined. */
static bool serves_library(Thread *thread, Capability capability)
{
    if (capability_info[capability].grant == GRANT_NEVER)
        return false;
    return !gate->guest_has_run || thread->is_refusing || callers_are_loading_class(thread) ||
           (capability == CAPABILITY_REFLECTION && !callers_guest_is_reflecting(thread)) ||
           (capability == CAPABILITY_CLASS_LOADER && callers_class_author(thread) != AUTHOR_GUEST);
}

static Value (*call_in_library)(Thread *thread, Method *method, Value *arguments);

void native_set_guest_linker(Value (*call)(Thread *thread, Method *method, Value *arguments))
{
    call_in_library = call;
}

static NO_INLINE Value call_slowly(Thread *thread, Method *method, Value *arguments)
{
    Entry *entry = entry_at(method->native_index);
    const NativeMethod *row = entry->row;
    if (!row && call_in_library && !method->owner->trusted)
        return call_in_library(thread, method, arguments);
    if (!row) {
        throw_new(thread, "java/lang/UnsatisfiedLinkError", "'%s'", word_method(method).text);
        return NO_VALUE;
    }
    if (!policy_admits(entry, method) && !serves_library(thread, row->capability))
        return refuse(thread, row, method, arguments);
    if (row->call)
        return row->call(thread, arguments);
    const Method *glue = find_forward(thread, row, method);
    return glue ? java_call(thread, (Method *)glue, arguments) : NO_VALUE;
}

static void stop_others_for(const Method *method)
{
    const NativeMethod *row = entry_at(method->native_index)->row;
    if (!row || !row->is_concurrent)
        carriers_stop();
}

void native_stop_others(Thread *thread)
{
    if (!thread->stack.top || thread->stack.top_is_compiled)
        return;
    const Method *method = method_at(stack_top_frame(thread)->method);
    if (method->kind == METHOD_NATIVE)
        stop_others_for(method);
}

Value native_call(Thread *thread, Method *method, Value *arguments)
{
    if (carriers_are_several())
        stop_others_for(method);
    NativeFunction call = entries[method->native_index].call;
    Value result = LIKELY(call) ? call(thread, arguments) : call_slowly(thread, method, arguments);
    if (UNLIKELY(thread->has_memory_fault) && !thread->exception && !thread->must_suspend)
        signals_throw_memory_fault(thread);
    return result;
}
