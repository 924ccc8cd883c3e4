/* java.lang.invoke.MethodHandleNatives. A resolved MemberName's `vmtarget` is the id of its Method or Field, which its
 * `clazz` keeps alive. */
#include "classlib-bridge/java_lang_reflect/members.h"
#include "classlib-bridge/natives.h"
#include "worker/jit/jit.h"
#include "worker/link/resolve.h"

#include <string.h>

#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"
#define MEMBER_OFFSET(field) FIELD_OFFSET("java/lang/invoke/MemberName", field)
#define TYPE_OFFSET(field) FIELD_OFFSET("java/lang/invoke/MethodType", field)

/* MethodHandleNatives.Constants */
enum {
    IS_METHOD = 1 << 16,
    IS_CONSTRUCTOR = 1 << 17,
    IS_FIELD = 1 << 18,
    CALLER_SENSITIVE = 1 << 20,
    TRUSTED_FINAL = 1 << 21,
    HIDDEN_MEMBER = 1 << 22,
    KIND_SHIFT = 24,
    KIND_MASK = 15,
    LOOKUP_UNCONDITIONAL = 32,
};

static int32_t flags_of(Ref member)
{
    return OBJECT_FIELD(int32_t, member, MEMBER_OFFSET("flags"));
}

static ReferenceKind kind_of(Ref member)
{
    return flags_of(member) >> KIND_SHIFT & KIND_MASK;
}

/* NULL while it is unresolved. */
static void *target_of(Ref member)
{
    uint32_t id = OBJECT_FIELD(uint32_t, member, MEMBER_OFFSET("vmtarget"));
    return id ? metadata_at(id) : NULL;
}

static void set_target(Ref member, const Class *class, const void *target, int32_t flags, ReferenceKind kind)
{
    object_store(member, MEMBER_OFFSET("clazz"), *class->mirror);
    OBJECT_FIELD(uint32_t, member, MEMBER_OFFSET("vmtarget")) = metadata_id(target);
    OBJECT_FIELD(int32_t, member, MEMBER_OFFSET("flags")) = flags | (int32_t)kind << KIND_SHIFT;
}

static void set_field(Ref member, const Field *field, bool setter)
{
    ReferenceKind kind = field->access & ACC_STATIC ? REF_GET_STATIC : REF_GET_FIELD;
    set_target(member, field->owner, field,
               field_modifiers(field) | IS_FIELD | (field_is_trusted_final(field) ? TRUSTED_FINAL : 0),
               setter ? kind + (REF_PUT_FIELD - REF_GET_FIELD) : kind);
}

static void set_method(Ref member, const Class *named, const Method *method, Dispatch dispatch)
{
    static const ReferenceKind kinds[] = {[DISPATCH_STATIC] = REF_INVOKE_STATIC,
                                          [DISPATCH_DIRECT] = REF_INVOKE_SPECIAL,
                                          [DISPATCH_VIRTUAL] = REF_INVOKE_VIRTUAL,
                                          [DISPATCH_INTERFACE] = REF_INVOKE_INTERFACE};
    uint16_t annotations = method->info->member.annotations;
    int32_t flags = method_modifiers(method) | (method_is_constructor(method) ? IS_CONSTRUCTOR : IS_METHOD) |
                    (annotations & ANNOTATION_CALLER_SENSITIVE ? CALLER_SENSITIVE : 0) |
                    (annotations & ANNOTATION_HIDDEN ? HIDDEN_MEMBER : 0);
    /* To the library, what a class inherits from an interface is a virtual method of that class. */
    if (dispatch == DISPATCH_INTERFACE && !class_is_interface(named))
        set_target(member, named, method, flags, REF_INVOKE_VIRTUAL);
    else
        set_target(member, method->owner, method, flags, kinds[dispatch]);
}

/* (MemberName member, Object reflected) */
NATIVE(init)
{
    if (object_class(arguments[1].ref)->name == SYMBOL("java/lang/reflect/Field")) {
        set_field(arguments[0].ref, reflected_field(arguments[1].ref), false);
        return NO_VALUE;
    }
    const Method *method = reflected_method(arguments[1].ref);
    if (!method_is_signature_polymorphic(method))
        set_method(arguments[0].ref, method->owner, method, method_dispatch(method));
    return NO_VALUE;
}

/* Appends the class's descriptor to `text` if that is not NULL, and returns the new length. */
static size_t append_descriptor(char *text, size_t length, Ref mirror)
{
    const Class *class = mirror_class(mirror);
    if (class_is_primitive(class)) {
        if (text)
            text[length] = "ZCFDBSIJLV"[class->element_type - TYPE_BOOLEAN];
        return length + 1;
    }
    size_t wrap = class->file != NULL;
    if (text) {
        text[length] = 'L';
        memcpy(text + length + wrap, class->name->text, class->name->length);
        text[length + wrap + class->name->length] = ';';
    }
    return length + class->name->length + 2 * wrap;
}

/* `type` is a Class or MethodType. `text` is NULL, or has room for one byte more than the length that is returned. */
static size_t write_descriptor(char *text, Ref type)
{
    if (object_class(type) == core_class(CORE_CLASS))
        return append_descriptor(text, 0, type);
    Ref parameters = object_load(type, TYPE_OFFSET("ptypes"));
    size_t length = 1;
    for (int32_t i = 0; i < array_length(parameters); i++)
        length = append_descriptor(text, length, array_load(parameters, i));
    if (text) {
        text[0] = '(';
        text[length] = ')';
    }
    return append_descriptor(text, length + 1, object_load(type, TYPE_OFFSET("rtype")));
}

/* A new reference, or NULL if no member can have the type. */
static Symbol *descriptor_of(Ref type)
{
    if (object_class(type) == core_class(CORE_STRING))
        return string_to_symbol(type, false);
    size_t length = write_descriptor(NULL, type);
    if (length > UINT16_MAX)
        return NULL;
    char *text = memory_allocate(ARENA_SCRATCH, length + 1);
    write_descriptor(text, type);
    Symbol *descriptor = symbol_intern(text, length);
    memory_free(ARENA_SCRATCH, text, length + 1);
    return descriptor;
}

/* `member` is rooted. Returns false, perhaps with no exception, if there is no such method. */
static bool resolve_executable(Thread *thread, const Ref *member, const MemberQuery *query, bool speculative)
{
    Opcode opcode = reference_kind_opcode(kind_of(*member));
    bool constructor = flags_of(*member) & IS_CONSTRUCTOR;
    if (constructor ? query->name != SYMBOL("<init>") : query->name->text[0] == '<')
        return false;
    if (speculative && !lookup_method(query->named, query->name, query->descriptor))
        return false;
    Method *method = resolve_check_named(thread, query->named, opcode) ? resolve_method(thread, query) : NULL;
    LinkedCall call;
    if (!method || !resolve_dispatch(thread, query, opcode, method, &call))
        return false;
    /* The library makes sure that the handle's types are those that the member's class sees, and for what a class
     * inherits from an interface it is told that class (set_method). So their two loaders have to agree. */
    MemberQuery as_heir = {query->named, query->name, query->descriptor, .from = query->named};
    if (call.dispatch == DISPATCH_INTERFACE && !class_is_interface(query->named) && !resolve_method(thread, &as_heir))
        return false;
    /* The library spins invokers for the other signature-polymorphic methods. */
    if (method_is_signature_polymorphic(method))
        call.target = handle_primitive(method, query->descriptor);
    if (call.target)
        set_method(*member, query->named, call.target, call.dispatch);
    return call.target != NULL;
}

static bool resolve_member(Thread *thread, const Ref *member, MemberQuery *query, bool speculative)
{
    if (!query->name || !query->descriptor || class_is_primitive(query->named) || !class_link(thread, query->named))
        return false;
    if (class_is_array(query->named))
        query->named = core_class(CORE_OBJECT);
    if (!(flags_of(*member) & IS_FIELD))
        return resolve_executable(thread, member, query, speculative);
    /* The library checks access to fields itself. */
    query->check_access = false;
    const Field *field = resolve_field(thread, query);
    if (field)
        set_field(*member, field, kind_of(*member) >= REF_PUT_FIELD);
    return field != NULL;
}

/* (MemberName member, Class caller, int lookupModes, boolean speculative) */
NATIVE(resolve)
{
    const Ref *member = &arguments[0].ref;
    if (target_of(*member))
        return arguments[0];
    Class *named = mirror_class(object_load(*member, MEMBER_OFFSET("clazz")));
    Class *caller = arguments[1].ref ? mirror_class(arguments[1].ref) : NULL;
    MemberQuery query = {
        .named = named,
        .name = string_to_symbol(object_load(*member, MEMBER_OFFSET("name")), false),
        .descriptor = descriptor_of(object_load(*member, MEMBER_OFFSET("type"))),
        .from = caller,
        .check_access = caller != NULL,
        .unconstrained = arguments[2].i & LOOKUP_UNCONDITIONAL,
    };
    bool speculative = arguments[3].i;
    bool found = resolve_member(thread, member, &query, speculative);
    if (query.name)
        symbol_release(query.name);
    if (query.descriptor)
        symbol_release(query.descriptor);
    if (found)
        return arguments[0];
    if (speculative)
        thread->exception = 0;
    else if (!thread->exception && (flags_of(*member) & IS_FIELD))
        throw_new(thread, "java/lang/NoSuchFieldError", "field resolution failed");
    else if (!thread->exception)
        throw_new(thread, "java/lang/NoSuchMethodError", "method resolution failed");
    return NO_VALUE;
}

/* Fills in a missing name and type. The library takes a descriptor for the type. */
NATIVE(expand)
{
    const void *target = target_of(arguments[0].ref);
    if (!target) {
        throw_new(thread, "java/lang/InternalError", "nothing to expand");
        return NO_VALUE;
    }
    const MemberInfo *info =
        flags_of(arguments[0].ref) & IS_FIELD ? ((const Field *)target)->info : &((const Method *)target)->info->member;
    const struct {
        uint32_t offset;
        const Symbol *text;
    } parts[] = {{MEMBER_OFFSET("name"), info->name}, {MEMBER_OFFSET("type"), info->descriptor}};
    for (size_t i = 0; i < COUNT_OF(parts) && !thread->exception; i++) {
        if (!object_load(arguments[0].ref, parts[i].offset)) {
            Ref string = string_intern_symbol(thread, parts[i].text);
            object_store(arguments[0].ref, parts[i].offset, string);
        }
    }
    return NO_VALUE;
}

static const Field *require_field(Thread *thread, Ref member, bool is_static)
{
    const Field *field = flags_of(member) & IS_FIELD ? target_of(member) : NULL;
    if (field && is_static == !!(field->access & ACC_STATIC))
        return field;
    throw_new(thread, "java/lang/InternalError", "%s field required", is_static ? "static" : "non-static");
    return NULL;
}

NATIVE(object_field_offset)
{
    const Field *field = require_field(thread, arguments[0].ref, false);
    return long_value(field ? field->offset : 0);
}

NATIVE(static_field_offset)
{
    const Field *field = require_field(thread, arguments[0].ref, true);
    return long_value(field ? field->offset : 0);
}

NATIVE(static_field_base)
{
    const Field *field = require_field(thread, arguments[0].ref, true);
    return ref_value(field ? *field->owner->mirror : 0);
}

/* For the library's assertions: {a field's offset, its class}, or {a negative number unless dispatched, the member}. */
NATIVE(member_info)
{
    const Field *field = flags_of(arguments[0].ref) & IS_FIELD ? target_of(arguments[0].ref) : NULL;
    ReferenceKind kind = kind_of(arguments[0].ref);
    int64_t index = kind == REF_INVOKE_VIRTUAL || kind == REF_INVOKE_INTERFACE ? 0 : -1;
    Ref box = box_value(thread, TYPE_LONG, long_value(field ? field->offset : index));
    ROOT(thread, box);
    Ref pair = box ? heap_new_array(thread, core_class(CORE_OBJECT_ARRAY), 2) : 0;
    if (pair) {
        array_store(pair, 0, box);
        array_store(pair, 1, field ? *field->owner->mirror : arguments[0].ref);
    }
    return ref_value(pair);
}

NATIVE(set_call_site_target)
{
    object_store(arguments[0].ref, FIELD_OFFSET("java/lang/invoke/CallSite", "target"), arguments[1].ref);
    jit_call_site_changed(arguments[0].ref);
    return NO_VALUE;
}

#define SET_TARGET "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"

/* Bootstrap arguments are always resolved beforehand, so the library never calls copyOutBootstrapArguments. */
NATIVE_CLASS("java/lang/invoke/MethodHandleNatives", NOTHING_TO_DO("registerNatives", "()V"),
             NOTHING_TO_DO("getNamedCon", "(I[Ljava/lang/Object;)I"),
             ROW("init", "(" MEMBER_NAME "Ljava/lang/Object;)V", CAPABILITY_REFLECTION, init),
             ROW("expand", "(" MEMBER_NAME ")V", CAPABILITY_REFLECTION, expand),
             ROW("resolve", "(" MEMBER_NAME "Ljava/lang/Class;IZ)" MEMBER_NAME, CAPABILITY_REFLECTION, resolve),
             ROW("objectFieldOffset", "(" MEMBER_NAME ")J", CAPABILITY_REFLECTION, object_field_offset),
             ROW("staticFieldOffset", "(" MEMBER_NAME ")J", CAPABILITY_REFLECTION, static_field_offset),
             ROW("staticFieldBase", "(" MEMBER_NAME ")Ljava/lang/Object;", CAPABILITY_REFLECTION, static_field_base),
             ROW("getMemberVMInfo", "(" MEMBER_NAME ")Ljava/lang/Object;", CAPABILITY_REFLECTION, member_info),
             ROW("setCallSiteTargetNormal", SET_TARGET, CAPABILITY_REFLECTION, set_call_site_target),
             ROW("setCallSiteTargetVolatile", SET_TARGET, CAPABILITY_REFLECTION, set_call_site_target));

static Value refuse_reflective_call(Thread *thread, const char *name)
{
    throw_new(thread, "java/lang/UnsupportedOperationException", "MethodHandle.%s cannot be invoked reflectively",
              name);
    return NO_VALUE;
}

NATIVE(reflective_invoke)
{
    return refuse_reflective_call(thread, "invoke");
}

NATIVE(reflective_invoke_exact)
{
    return refuse_reflective_call(thread, "invokeExact");
}

NATIVE_CLASS("java/lang/invoke/MethodHandle",
             ROW("invoke", "([Ljava/lang/Object;)Ljava/lang/Object;", CAPABILITY_COMPUTE, reflective_invoke),
             ROW("invokeExact", "([Ljava/lang/Object;)Ljava/lang/Object;", CAPABILITY_COMPUTE,
                 reflective_invoke_exact));
