/* Finding the member that a reference means, and what an invoke instruction does with it. */
#include "worker/link/access.h"
#include "worker/link/resolve.h"
#include "worker/link/state.h"

static const char *const INCOMPATIBLE = "java/lang/IncompatibleClassChangeError";

/* JVMS 5.4.3.2 searches superinterfaces depth first. This goes down only where the field is, so it never backs up. */
static Field *lookup_interface_field(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    for (bool deeper = true; deeper;) {
        deeper = false;
        for (uint16_t i = 0; i < class->interface_count && !deeper; i++) {
            const Class *interface = class->interfaces[i];
            Field *field = class_find_field(interface, name, descriptor);
            if (field)
                return field;
            for (uint32_t j = 0; j < interface->all_interface_count && !deeper; j++)
                deeper = class_find_field(class_at(interface->all_interfaces[j]), name, descriptor) != NULL;
            if (deeper)
                class = interface;
        }
    }
    return NULL;
}

Field *lookup_field(const Class *named, const Symbol *name, const Symbol *descriptor)
{
    Field *field = NULL;
    for (const Class *class = named; class && !field; class = class->super) {
        field = class_find_field(class, name, descriptor);
        if (!field)
            field = lookup_interface_field(class, name, descriptor);
    }
    return field;
}

static bool has_polymorphic_methods(const Class *class)
{
    return class->name == SYMBOL("java/lang/invoke/MethodHandle") ||
           class->name == SYMBOL("java/lang/invoke/VarHandle");
}

bool method_is_signature_polymorphic(const Method *method)
{
    const uint16_t flags = ACC_NATIVE | ACC_VARARGS;
    return (method->access & flags) == flags && has_polymorphic_methods(method->owner);
}

static Method *find_polymorphic(const Class *class, const Symbol *name)
{
    Method *method = has_polymorphic_methods(class) ? class_declared_method(class, name->text, NULL) : NULL;
    return method && method_is_signature_polymorphic(method) ? method : NULL;
}

Method *lookup_method(const Class *named, const Symbol *name, const Symbol *descriptor)
{
    for (const Class *class = named; class; class = class->super) {
        Method *method = class_find_method(class, name, descriptor);
        if (!method)
            method = find_polymorphic(class, name);
        /* An interface sees only the public instance methods of Object. */
        if (method && (class == named || !class_is_interface(named) ||
                       (method->access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC))
            return method;
    }
    InterfaceMethods found = class_interface_methods(named, name, descriptor);
    return found.concrete[0] ? found.concrete[0] : found.any;
}

/* The JDK's loaders agree on the classes that the JDK itself mentions. */
static const char *violated_constraint(const MemberQuery *query, const Class *owner)
{
    if (!query->from || query->unconstrained || (query->from->trusted && owner->trusted))
        return NULL;
    return constraints_impose(query->descriptor, class_loader(query->from), class_loader(owner));
}

THROWER static void throw_missing_field(Thread *thread, const MemberQuery *query)
{
    throw_new(thread, "java/lang/NoSuchFieldError", "Class %s does not have member field '%s %s'",
              word_class(query->named).text, word_type(query->descriptor->text).text, query->name->text);
}

THROWER static void throw_field_violation(Thread *thread, const Class *from, const Field *field, const char *type)
{
    throw_new(thread, "java/lang/LinkageError",
              "loader constraint violation: when resolving field \"%s\" of type %s, the class loader %s of the current "
              "class, %s, and the class loader %s for the field's defining %s, %s, have different Class objects for "
              "type %s (%s; %s)",
              field->info->name->text, word_type_name(type).text, word_loader(class_loader(from)).text,
              word_class(from).text, word_loader(class_loader(field->owner)).text, word_kind(field->owner),
              word_class(field->owner).text, word_type_name(type).text, word_place(from, true).text,
              word_place(field->owner, true).text);
}

Field *resolve_field(Thread *thread, const MemberQuery *query)
{
    Field *field = lookup_field(query->named, query->name, query->descriptor);
    if (!field) {
        throw_missing_field(thread, query);
        return NULL;
    }
    if (query->check_access && !access_check_field(thread, query->from, query->named, field))
        return NULL;
    const char *type = violated_constraint(query, field->owner);
    if (type)
        throw_field_violation(thread, query->from, field, type);
    return type ? NULL : field;
}

/* Throws, with the method as the query names it between two texts. */
THROWER static bool refuse(Thread *thread, const char *error, const char *before, const MemberQuery *query,
                           const char *after)
{
    throw_new(thread, error, "%s'%s'%s", before, word_signature(query->named, query->name, query->descriptor).text,
              after);
    return false;
}

THROWER static void throw_method_violation(Thread *thread, const MemberQuery *query, const Class *owner,
                                           const char *type)
{
    throw_new(thread, "java/lang/LinkageError",
              "loader constraint violation: when resolving %s '%s' the class loader %s of the current class, %s, and "
              "the class loader %s for the method's defining class, %s, have different Class objects for the type %s "
              "used in the signature (%s; %s)",
              class_is_interface(query->named) ? "interface method" : "method",
              word_signature(query->named, query->name, query->descriptor).text,
              word_loader(class_loader(query->from)).text, query->from->name->text,
              word_loader(class_loader(owner)).text, owner->name->text, word_internal_type(type).text,
              word_place(query->from, true).text, word_place(owner, true).text);
}

Method *resolve_method(Thread *thread, const MemberQuery *query)
{
    Method *method = lookup_method(query->named, query->name, query->descriptor);
    if (!method) {
        refuse(thread, "java/lang/NoSuchMethodError", "", query, "");
        return NULL;
    }
    if (query->check_access && !access_check_method(thread, query->from, query->named, method, query->descriptor))
        return NULL;
    if (method_is_signature_polymorphic(method))
        return method;
    const char *type = violated_constraint(query, method->owner);
    if (type)
        throw_method_violation(thread, query, method->owner, type);
    return type ? NULL : method;
}

THROWER static void throw_wrong_sort(Thread *thread, const Class *named)
{
    bool interface = class_is_interface(named);
    throw_new(thread, INCOMPATIBLE, "Found %s %s, but %s was expected", interface ? "interface" : "class",
              word_class(named).text, interface ? "class" : "interface");
}

bool resolve_check_named(Thread *thread, const Class *named, Opcode opcode)
{
    if (opcode != (class_is_interface(named) ? OP_INVOKEVIRTUAL : OP_INVOKEINTERFACE))
        return true;
    throw_wrong_sort(thread, named);
    return false;
}

static bool names_direct_superinterface(const Class *from, const Class *interface)
{
    for (uint16_t i = 0; i < from->interface_count; i++)
        if (from->interfaces[i] == interface)
            return true;
    return from == interface;
}

THROWER static bool refuse_indirect_interface(Thread *thread, const MemberQuery *query)
{
    throw_new(thread, INCOMPATIBLE, "Interface method reference: '%s', is in an indirect superinterface of %s",
              word_signature(query->named, query->name, query->descriptor).text, word_class(query->from).text);
    return false;
}

THROWER static bool refuse_inherited_constructor(Thread *thread, const MemberQuery *query)
{
    throw_new(thread, "java/lang/NoSuchMethodError", "%s: method '%s' not found", word_class(query->named).text,
              word_signature(NULL, query->name, query->descriptor).text);
    return false;
}

/* JVMS 6.5 invokespecial. */
static bool dispatch_special(Thread *thread, const MemberQuery *query, LinkedCall *call)
{
    Class *from = query->from;
    const Class *start = query->named;
    if (method_is_constructor(call->target))
        return call->target->owner == start || refuse_inherited_constructor(thread, query);
    if (from && class_is_interface(start) && !names_direct_superinterface(from, start))
        return refuse_indirect_interface(thread, query);
    if (from && from != start && !class_is_interface(start) && class_is_subtype(from, start)) {
        start = from->super;
        call->target = lookup_method(start, query->name, query->descriptor);
        /* A static one lies below the class that was named, so the search ends at the resolved method at the latest. */
        while (call->target->access & ACC_STATIC)
            call->target = lookup_method(call->target->owner->super, query->name, query->descriptor);
        const char *type = violated_constraint(query, call->target->owner);
        if (type) {
            throw_method_violation(thread, query, call->target->owner, type);
            return false;
        }
    }
    if (call->target->access & ACC_ABSTRACT)
        return refuse(thread, "java/lang/AbstractMethodError", "", query, "");
    if (call->target->owner != start && class_is_interface(call->target->owner) &&
        class_interface_methods(start, query->name, query->descriptor).concrete[1]) {
        throw_conflicting_defaults(thread, start, call->target);
        return false;
    }
    /* The verifier takes any object for an interface. */
    if (from && class_is_interface(from))
        call->required_interface = from;
    return true;
}

Dispatch method_dispatch(const Method *method)
{
    if (method->access & ACC_STATIC)
        return DISPATCH_STATIC;
    if (method->access & (ACC_PRIVATE | ACC_FINAL))
        return DISPATCH_DIRECT;
    if (class_is_interface(method->owner))
        return DISPATCH_INTERFACE;
    return method->vtable_index == NO_VTABLE_INDEX || (method->owner->access & ACC_FINAL) ? DISPATCH_DIRECT
                                                                                          : DISPATCH_VIRTUAL;
}

bool resolve_dispatch(Thread *thread, const MemberQuery *query, Opcode opcode, Method *method, LinkedCall *call)
{
    *call = (LinkedCall){.target = method, .dispatch = opcode == OP_INVOKESTATIC ? DISPATCH_STATIC : DISPATCH_DIRECT};
    if (opcode == OP_INVOKESTATIC)
        return (method->access & ACC_STATIC) || refuse(thread, INCOMPATIBLE, "Expected static method ", query, "");
    if (method->access & ACC_STATIC)
        return refuse(thread, INCOMPATIBLE,
                      opcode == OP_INVOKEVIRTUAL ? "Expecting non-static method "
                                                 : "Expected instance not static method ",
                      query, "");
    if (opcode == OP_INVOKESPECIAL)
        return dispatch_special(thread, query, call);
    call->dispatch = method_dispatch(method);
    if (opcode == OP_INVOKEVIRTUAL && call->dispatch == DISPATCH_INTERFACE)
        call->target = interface_method_as_virtual(method);
    /* Selection for an interface method tests for that method's own interface. */
    if (opcode == OP_INVOKEINTERFACE && (call->dispatch != DISPATCH_INTERFACE || method->owner != query->named))
        call->required_interface = query->named;
    return true;
}
