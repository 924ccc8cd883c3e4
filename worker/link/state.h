/* worker/link/state.h: what the files of the linker share with each other and with nobody else. */
#ifndef CORDON_WORKER_LINK_STATE_H
#define CORDON_WORKER_LINK_STATE_H

#include "worker/classfile/descriptor.h"
#include "worker/interp/interpreter.h"
#include "worker/link/jimage.h"
#include "worker/link/loader.h"
#include "worker/link/reflect.h"
#include "worker/link/resolve.h"
#include "worker/runtime/strings.h"
#include "worker/runtime/throw.h"

typedef struct {
    Jimage image;
    Table glue; /* From a class's name to the Span of its bytes. */
    ClassGroup *groups;
    /* Compiled code reads classes and methods, and little else. Those of the JDK lie together, so that a run from an
     * image maps few pages. */
    Pool class_pool;
    Pool method_pool;
    Loader *built_in[LOADER_CUSTOM];
    Module *java_base;
    Class *core[CORE_CLASS_COUNT];
    Class *primitives[TYPE_VOID + 1];
    Class *array_interfaces[2];
    ClassId array_interface_ids[2];
    LookupEntry no_lookups; /* The table of every class that has given no answer yet. */
    ThreadQueue initialization_waiters;
    Table handle_primitives[METHOD_LINK_TO_INTERFACE + 1]; /* By kind, then by erased descriptor. */
    int64_t start_time;
    uint32_t initializations;
    bool is_resuming; /* See link_begin_resumption. */
    bool packs_all;   /* See link_pack_all. */
    bool has_guests;  /* A guest class has been defined, so no later module is the JDK's. */
} LinkerState;

MODULE_STATE(LinkerState, linker, STATE_CLASSES);

/* Recursion that a guest can deepen is bracketed by these. The first throws StackOverflowError when it is too deep. */
MUST_CHECK bool linker_descend(Thread *thread);

static inline void linker_ascend(Thread *thread)
{
    thread->link_depth--;
}

/* `shared`, for a class that is being defined in the pool of a built-in loader or under link_pack_all; else `pool`
 * itself. */
static inline Pool *pool_to_pack_in(Pool *pool, Pool *shared)
{
    for (LoaderKind kind = LOADER_BOOT; kind < LOADER_CUSTOM; kind++) {
        if (linker->built_in[kind] && pool == &linker->built_in[kind]->group.pool)
            return shared;
    }
    return linker->packs_all ? shared : pool;
}

/* Whether the pending exception is an instance of the boot class of that name. */
bool exception_is(const Thread *thread, const Symbol *class_name);

/* ---- group.c ---- */

/* Enters a zeroed group in the list of all groups. */
void group_open(ClassGroup *group, Loader *loader, bool permanent);
void group_add(ClassGroup *group, Class *class);
/* Keeps `class` alive for as long as `group` is. */
void group_depend(ClassGroup *group, const Class *class);

/* Meaningful only during class_groups_unload. */
static inline bool group_is_dead(const ClassGroup *group)
{
    return !group->permanent && !group->marked;
}

/* ---- loader.c ---- */

Loader *loader_create(LoaderKind kind, Ref object);
/* Whether `loader` may give `class` for its name: it gives no other, and no constraint forbids it. */
MUST_CHECK bool loader_may_record(Thread *thread, Loader *loader, const Class *class);
void loader_record(Loader *loader, Class *class);

/* ---- constraints.c (JVMS 5.3.4) ---- */

/* Makes the two loaders agree on each class that `descriptor` mentions. Where they cannot, returns the place of
 * that type in the descriptor; otherwise NULL. */
const char *constraints_impose(const Symbol *descriptor, Loader *first, Loader *second);
/* Whether two loaders could disagree on a class that `descriptor` mentions. */
bool constraints_can_apply(const Symbol *descriptor);
/* The class that `loader` is bound to give for `name`, or NULL. */
Class *constraints_required(const Loader *loader, const Symbol *name);
void constraints_note_loaded(const Loader *loader, Class *class);
/* Unbinds the loader from each class that `is_gone`. */
void constraints_forget(Loader *loader, bool (*is_gone)(const Class *class));
void constraints_release(Loader *loader);

/* ---- members.c and layout.c. `class` is being defined, and its memory comes from `pool`. ---- */

void members_create(Class *class, Pool *pool);
/* Fills in a method from its `info`. `types` has room for its arguments. */
void method_describe(Method *method, const MethodInfo *info, BasicType *types);
void layout_instances(Class *class, Pool *pool);
/* Needs java.lang.Class to be laid out. */
void layout_statics(Class *class);

/* ---- mirror.c ---- */

/* Ties the mirror to a class that has its group. Neither collects nor throws. */
void mirror_attach(Class *class, Ref mirror, Ref protection_domain);

/* ---- hierarchy.c ---- */

/* Fills in `display`, `depth` and `lookups`. `parent` is the nearest supertype with a place in displays, or NULL. */
void hierarchy_place(Class *class, const Class *parent);
void hierarchy_gather_interfaces(Class *class, Pool *pool);
/* Searches, and remembers nothing. */
bool class_implements(const Class *class, const Class *interface);
void lookups_remember(Class *class, uint32_t key, uint32_t value);
const LookupEntry *lookups_find(const Class *class, uint32_t key);
void lookups_forget_dead(Class *class);
void lookups_release(Class *class);

/* ---- dispatch.c ---- */

/* Fills `vtable`, which has room for the superclass's and one entry a method, and sets `vtable_length`. */
void vtable_build(Class *class, MethodId *vtable);
/* JVMS 5.4.5, without its transitive clause, for a method of the same name and descriptor declared in `class`. */
bool class_can_override(const Class *class, const Method *inherited);

/* The maximally specific superinterface methods (JVMS 5.4.3.3). */
typedef struct {
    Method *any;         /* NULL if there is none. */
    Method *concrete[2]; /* The first two that are not abstract. */
} InterfaceMethods;

InterfaceMethods class_interface_methods(const Class *class, const Symbol *name, const Symbol *descriptor);
/* class_select_interface for a receiver that implements the interface, without its table. */
Method *class_select_afresh(Class *receiver, Method *interface_method);
/* What invokevirtual calls for a method that its class inherits from an interface. Unlike the method itself, this
 * stand-in may select a method that is not public. */
Method *interface_method_as_virtual(Method *method);
void throw_conflicting_defaults(Thread *thread, const Class *class, const Method *method);

/* ---- resolve.c. A slot is zero, or a metadata id with at most one of these bits. ---- */

enum {
    SLOT_FAILED = 1,  /* A global that holds the error. */
    SLOT_ADAPTER = 2, /* What the library gave for a signature-polymorphic call. */
    SLOT_TAGS = 3,
};

uint32_t *resolution_slot(Class *from, uint16_t index);
/* After an attempt has thrown: records a LinkageError in an empty `slot`. If another thread has filled the slot
 * meanwhile, its outcome stands and the exception is dropped. */
void resolution_record_failure(Thread *thread, Class *from, uint32_t *slot);
/* What a slot holds; NULL, with its error thrown again if it records one. */
void *resolution_outcome(Thread *thread, uint32_t slot);

/* ---- dormant.c ---- */

/* The class is in no group's list. Of identical classes, the lowest `order` is woken first. */
void dormant_add(Class *class, uint32_t order);
/* The dormant class that `draft` would equal, now in the draft's package but in no group; or NULL. The draft of an
 * array class needs only its component and package. */
Class *dormant_wake(const Class *draft);
/* For a class that is being unloaded. If it is an image's, its memory stays and can still be asked about. */
void dormant_exile(Class *class);

/* ---- dynamic.c ---- */

/* For link_rewind. `slot` has SLOT_ADAPTER, and `first` is the slot of an InvokeDynamic entry. */
bool adapter_lasts(uint32_t slot);
void call_sites_rewind(uint32_t first);

MUST_CHECK bool link_call_site(Thread *thread, const Method *from, uint32_t bci, uint16_t index, LinkedCall *call);
/* Completes a `call` whose target is signature polymorphic. `slot` is its Methodref's. */
MUST_CHECK bool link_polymorphic_call(Thread *thread, const MemberQuery *query, uint32_t *slot, LinkedCall *call);

#endif
