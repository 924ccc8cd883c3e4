/* worker/link/resolve.h: the resolution of members (JVMS 5.4.3), for instructions and for java.lang.invoke alike.
 * A function that takes a Thread may collect, run Java code and throw; it then returns NULL or false. */
#ifndef CORDON_WORKER_LINK_RESOLVE_H
#define CORDON_WORKER_LINK_RESOLVE_H

#include "worker/link/link.h"

/* JVMS 4.4.8. */
typedef enum {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
} ReferenceKind;

/* The instruction that a method handle of a kind from REF_INVOKE_VIRTUAL up behaves like. */
static inline Opcode reference_kind_opcode(ReferenceKind kind)
{
    switch (kind) {
    case REF_INVOKE_VIRTUAL: return OP_INVOKEVIRTUAL;
    case REF_INVOKE_STATIC: return OP_INVOKESTATIC;
    case REF_INVOKE_INTERFACE: return OP_INVOKEINTERFACE;
    default: return OP_INVOKESPECIAL;
    }
}

typedef struct {
    Class *named; /* The class in which the search starts. */
    Symbol *name;
    Symbol *descriptor;
    Class *from; /* The class that makes the reference, or NULL. */
    bool check_access;
    bool unconstrained;
} MemberQuery;

/* Lookup alone, which neither collects nor throws. A signature-polymorphic method is found under any descriptor. */
Field *lookup_field(const Class *named, const Symbol *name, const Symbol *descriptor);
Method *lookup_method(const Class *named, const Symbol *name, const Symbol *descriptor);

/* Lookup, access control and loader constraints. */
Field *resolve_field(Thread *thread, const MemberQuery *query);
Method *resolve_method(Thread *thread, const MemberQuery *query);

/* How a call reaches `method`, unless it is invokespecial. */
Dispatch method_dispatch(const Method *method);
/* Applies the rules of an invoke instruction to the method that `query` resolved to, and fills `call`. */
MUST_CHECK bool resolve_dispatch(Thread *thread, const MemberQuery *query, Opcode opcode, Method *method,
                                 LinkedCall *call);
/* Whether `opcode` may name the class. */
MUST_CHECK bool resolve_check_named(Thread *thread, const Class *named, Opcode opcode);

/* The member of a Fieldref, Methodref or InterfaceMethodref, apart from any instruction's rules. */
Field *link_field_entry(Thread *thread, Class *from, uint16_t index);
Method *link_method_entry(Thread *thread, Class *from, uint16_t index);

/* JVMS 2.9.3. */
bool method_is_signature_polymorphic(const Method *method);
/* If `declared` is invokeBasic or one of the linkTo methods, its form for a call with that descriptor; else NULL. */
Method *handle_primitive(const Method *declared, const Symbol *descriptor);

#endif
