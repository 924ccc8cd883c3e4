/* What the linker leaves to java.lang.invoke: method types and handles, dynamic constants and call sites, and
 * signature-polymorphic calls (JVMS 5.4.3.5 and 5.4.3.6). */
#include "worker/link/access.h"
#include "worker/link/state.h"

#include <string.h>

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"

/* The static method that a call runs, and its extra last argument. */
typedef struct {
    Method *target;
    Ref *appendix;
} Adapter;

/* One invokedynamic instruction. The slot of its entry leads to a list of them. */
typedef struct {
    uint32_t next;
    MethodId method;
    uint32_t bci;
    uint32_t slot;
} CallSite;

static Class *accessible_type(Thread *thread, Class *from, const char *descriptor)
{
    Class *class = loader_load_type(thread, class_loader(from), descriptor);
    return class && (from->trusted || access_check_class(thread, from, class)) ? class : NULL;
}

static Ref method_type(Thread *thread, Class *from, const Symbol *descriptor)
{
    Ref parameters = parameter_mirrors(thread, class_loader(from), descriptor);
    if (!parameters)
        return 0;
    ROOT(thread, parameters);
    for (int32_t i = 0; !from->trusted && i < array_length(parameters); i++)
        if (!access_check_class(thread, from, mirror_class(array_load(parameters, i))))
            return 0;
    const Class *result = accessible_type(thread, from, descriptor_result(descriptor->text));
    if (!result)
        return 0;
    Value arguments[] = {{.ref = *result->mirror}, {.ref = parameters}};
    return java_call_static(thread, NATIVES, "findMethodHandleType",
                            "(" CLASS "[" CLASS ")Ljava/lang/invoke/MethodType;", arguments)
        .ref;
}

/* The MethodType or Class of a method or field descriptor. */
static Ref type_object(Thread *thread, Class *from, const Symbol *descriptor)
{
    if (descriptor->text[0] == '(')
        return method_type(thread, from, descriptor);
    const Class *class = accessible_type(thread, from, descriptor->text);
    return class ? *class->mirror : 0;
}

THROWER static void refuse_handle_tag(Thread *thread, const Class *from, uint16_t index, const Class *named)
{
    MemberReference reference = classfile_member(from->file, from->file->constants[index].second);
    bool interface = class_is_interface(named);
    throw_new(
        thread, "java/lang/IncompatibleClassChangeError",
        "Inconsistent constant pool data in classfile for class %s. Method '%s' at index %u is CONSTANT_%sMethodRef "
        "and should be CONSTANT_%sMethodRef",
        named->name->text, word_signature(NULL, reference.name, reference.descriptor).text, index,
        interface ? "" : "Interface", interface ? "Interface" : "");
}

/* The library resolves the member too, but words its errors as for a Lookup. */
static bool check_member(Thread *thread, const MemberQuery *query, ReferenceKind kind)
{
    if (kind < REF_INVOKE_VIRTUAL)
        return lookup_field(query->named, query->name, query->descriptor) || resolve_field(thread, query);
    Opcode opcode = reference_kind_opcode(kind);
    Method *method = resolve_check_named(thread, query->named, opcode) ? resolve_method(thread, query) : NULL;
    LinkedCall call;
    return method && resolve_dispatch(thread, query, opcode, method, &call);
}

static Ref method_handle(Thread *thread, Class *from, uint16_t index)
{
    Constant entry = from->file->constants[index];
    MemberReference reference = classfile_member(from->file, entry.second);
    Class *named = link_class(thread, from, reference.owner);
    if (!named)
        return 0;
    ConstantTag tag = from->file->tags[entry.second];
    if (tag != CONSTANT_FIELDREF && class_is_interface(named) != (tag == CONSTANT_INTERFACE_METHODREF)) {
        refuse_handle_tag(thread, from, index, named);
        return 0;
    }
    Ref type = type_object(thread, from, reference.descriptor);
    ROOT(thread, type);
    MemberQuery query = {named, reference.name, reference.descriptor, from, .check_access = true};
    if (thread->exception || (!from->trusted && !check_member(thread, &query, entry.first)))
        return 0;
    Ref name = string_intern_symbol(thread, reference.name);
    if (!name)
        return 0;
    Value arguments[] = {
        {.ref = *from->mirror}, {.i = entry.first}, {.ref = *named->mirror}, {.ref = name}, {.ref = type}};
    return java_call_static(thread, NATIVES, "linkMethodHandleConstant",
                            "(" CLASS "I" CLASS STRING OBJECT ")Ljava/lang/invoke/MethodHandle;", arguments)
        .ref;
}

static Ref boxed_constant(Thread *thread, Class *from, uint16_t index)
{
    Value value;
    BasicType type;
    if (!link_constant(thread, from, index, &value, &type))
        return 0;
    return from->file->tags[index] == CONSTANT_DYNAMIC ? *linked_constant(from, index) : box_value(thread, type, value);
}

/* The library takes null for no arguments, and otherwise an array or a lone argument that cannot be taken for one. */
static Ref static_arguments(Thread *thread, Class *from, const uint8_t *specifier)
{
    uint16_t count = bytes_u2(specifier + 2);
    Ref array = count ? heap_new_array(thread, core_class(CORE_OBJECT_ARRAY), count) : 0;
    ROOT(thread, array);
    for (uint16_t i = 0; i < count && !thread->exception; i++) {
        Ref argument = boxed_constant(thread, from, bytes_u2(specifier + 4 + 2 * (size_t)i));
        if (thread->exception)
            return 0;
        if (count == 1 && argument && !class_is_array(object_class(argument)))
            return argument;
        array_store(array, i, argument);
    }
    return array;
}

/* Calls linkDynamicConstant, or with `appendix`, a rooted Object[1], linkCallSite. */
static Ref call_bootstrap(Thread *thread, Class *from, uint16_t index, const Ref *appendix)
{
    MemberReference reference = classfile_member(from->file, index);
    const uint8_t *specifier = from->file->bootstraps[reference.owner];
    Ref handle = boxed_constant(thread, from, bytes_u2(specifier));
    ROOT(thread, handle);
    Ref type = thread->exception ? 0 : type_object(thread, from, reference.descriptor);
    ROOT(thread, type);
    Ref extra = thread->exception ? 0 : static_arguments(thread, from, specifier);
    ROOT(thread, extra);
    Ref name = thread->exception ? 0 : string_intern_symbol(thread, reference.name);
    if (!name)
        return 0;
    Value arguments[] = {{.ref = *from->mirror}, {.ref = handle}, {.ref = name},
                         {.ref = type},          {.ref = extra},  {.ref = appendix ? *appendix : 0}};
    if (appendix)
        return java_call_static(thread, NATIVES, "linkCallSite",
                                "(" OBJECT OBJECT OBJECT OBJECT OBJECT "[" OBJECT ")" MEMBER_NAME, arguments)
            .ref;
    return java_call_static(thread, NATIVES, "linkDynamicConstant", "(" OBJECT OBJECT OBJECT OBJECT OBJECT ")" OBJECT,
                            arguments)
        .ref;
}

static Ref bootstrap(Thread *thread, Class *from, uint16_t index, const Ref *appendix)
{
    /* A dynamic constant can be among its own static arguments. */
    if (!linker_descend(thread))
        return 0;
    Ref result = call_bootstrap(thread, from, index, appendix);
    linker_ascend(thread);
    if (thread->exception && !exception_is(thread, SYMBOL("java/lang/Error")))
        throw_caused(thread, exception_take(thread), "java/lang/BootstrapMethodError",
                     "bootstrap method initialization exception");
    return result;
}

static Ref compute_constant(Thread *thread, Class *from, uint16_t index)
{
    switch (from->file->tags[index]) {
    case CONSTANT_STRING: return classfile_string(thread, from->file, index);
    case CONSTANT_METHOD_TYPE: return method_type(thread, from, classfile_symbol(from->file, index));
    case CONSTANT_METHOD_HANDLE: return method_handle(thread, from, index);
    default: return bootstrap(thread, from, index, NULL);
    }
}

static const Ref *object_constant(Thread *thread, Class *from, uint16_t index)
{
    if (from->file->tags[index] == CONSTANT_CLASS) {
        const Class *class = link_class(thread, from, index);
        return class ? class->mirror : NULL;
    }
    uint32_t *slot = resolution_slot(from, index);
    if (!*slot) {
        Ref value = compute_constant(thread, from, index);
        if (thread->exception)
            resolution_record_failure(thread, from, slot);
        else if (!*slot)
            *slot = metadata_id(global_new(&from->group->globals, value));
    }
    return resolution_outcome(thread, *slot);
}

bool link_constant(Thread *thread, Class *from, uint16_t index, Value *value, BasicType *type)
{
    static const BasicType number_types[CONSTANT_INVOKE_DYNAMIC + 1] = {[CONSTANT_INTEGER] = TYPE_INT,
                                                                        [CONSTANT_FLOAT] = TYPE_FLOAT,
                                                                        [CONSTANT_LONG] = TYPE_LONG,
                                                                        [CONSTANT_DOUBLE] = TYPE_DOUBLE};
    ConstantTag tag = from->file->tags[index];
    *type = number_types[tag];
    if (*type) {
        *value = classfile_number(from->file, index);
        return true;
    }
    const Ref *global = object_constant(thread, from, index);
    if (!global)
        return false;
    *value = (Value){.bits = *global};
    *type = TYPE_REFERENCE;
    if (tag == CONSTANT_DYNAMIC)
        *type = descriptor_type(classfile_member(from->file, index).descriptor->text[0]);
    if (*type != TYPE_REFERENCE) {
        /* The library has converted the result to the box of its type. */
        CHECK(unbox_value(*global, value) == *type);
        *type = type_size_shift(*type) < 2 ? TYPE_INT : *type;
    }
    return true;
}

/* Fills `slot`, unless another thread has, from the outcome of an upcall that gives a MemberName and an appendix. */
static void record_adapter(Thread *thread, Class *from, uint32_t *slot, Ref member, Ref appendix_box)
{
    if (thread->exception) {
        resolution_record_failure(thread, from, slot);
    } else if (!*slot) {
        Adapter *adapter = POOL_NEW(&from->group->pool, Adapter, 1);
        adapter->target =
            method_at(OBJECT_FIELD(MethodId, member, FIELD_OFFSET("java/lang/invoke/MemberName", "vmtarget")));
        group_depend(from->group, adapter->target->owner);
        if (array_load(appendix_box, 0))
            adapter->appendix = global_new(&from->group->globals, array_load(appendix_box, 0));
        *slot = metadata_id(adapter) | SLOT_ADAPTER;
    }
}

static bool call_adapter(Thread *thread, uint32_t slot, LinkedCall *call)
{
    const Adapter *adapter = resolution_outcome(thread, slot);
    if (adapter)
        *call = (LinkedCall){.target = adapter->target, .appendix = adapter->appendix, .dispatch = DISPATCH_STATIC};
    return adapter != NULL;
}

static CallSite *call_site_at(const Method *from, uint32_t bci, uint16_t index)
{
    uint32_t *first = resolution_slot(from->owner, index);
    for (uint32_t id = *first; id;) {
        CallSite *site = metadata_at(id);
        if (site->method == metadata_id(from) && site->bci == bci)
            return site;
        id = site->next;
    }
    CallSite *site = POOL_NEW(&from->owner->group->pool, CallSite, 1);
    *site = (CallSite){.next = *first, .method = metadata_id(from), .bci = bci};
    *first = metadata_id(site);
    return site;
}

bool adapter_lasts(uint32_t slot)
{
    const Adapter *adapter = metadata_at(slot & ~SLOT_TAGS);
    return adapter->appendix && global_is_sealed(adapter->appendix);
}

void call_sites_rewind(uint32_t first)
{
    for (uint32_t id = first; id;) {
        CallSite *site = metadata_at(id);
        if (!(site->slot & SLOT_ADAPTER) || !adapter_lasts(site->slot))
            site->slot = 0;
        id = site->next;
    }
}

bool link_call_site(Thread *thread, const Method *from, uint32_t bci, uint16_t index, LinkedCall *call)
{
    CallSite *site = call_site_at(from, bci, index);
    if (!site->slot) {
        Ref appendix = heap_new_array(thread, core_class(CORE_OBJECT_ARRAY), 1);
        ROOT(thread, appendix);
        Ref member = appendix ? bootstrap(thread, from->owner, index, &appendix) : 0;
        record_adapter(thread, from->owner, &site->slot, member, appendix);
    }
    return call_adapter(thread, site->slot, call);
}

static void link_invoker(Thread *thread, const MemberQuery *query, const Class *owner, uint32_t *slot)
{
    Ref appendix = heap_new_array(thread, core_class(CORE_OBJECT_ARRAY), 1);
    ROOT(thread, appendix);
    Ref type = thread->exception ? 0 : method_type(thread, query->from, query->descriptor);
    ROOT(thread, type);
    Ref name = thread->exception ? 0 : string_intern_symbol(thread, query->name);
    Ref member = 0;
    if (name) {
        Value arguments[] = {{.ref = *query->from->mirror},
                             {.i = REF_INVOKE_VIRTUAL},
                             {.ref = *owner->mirror},
                             {.ref = name},
                             {.ref = type},
                             {.ref = appendix}};
        member = java_call_static(thread, NATIVES, "linkMethod",
                                  "(" CLASS "I" CLASS STRING OBJECT "[" OBJECT ")" MEMBER_NAME, arguments)
                     .ref;
    }
    record_adapter(thread, query->from, slot, member, appendix);
}

bool link_polymorphic_call(Thread *thread, const MemberQuery *query, uint32_t *slot, LinkedCall *call)
{
    Method *primitive = handle_primitive(call->target, query->descriptor);
    if (primitive) {
        call->target = primitive;
        if (!*slot)
            *slot = metadata_id(primitive);
        return true;
    }
    if (!*slot)
        link_invoker(thread, query, call->target->owner, slot);
    return call_adapter(thread, *slot, call);
}

static MethodKind primitive_kind(const Symbol *name)
{
    if (name == SYMBOL("invokeBasic"))
        return METHOD_INVOKE_BASIC;
    if (name == SYMBOL("linkToStatic"))
        return METHOD_LINK_TO_STATIC;
    if (name == SYMBOL("linkToSpecial"))
        return METHOD_LINK_TO_SPECIAL;
    if (name == SYMBOL("linkToVirtual"))
        return METHOD_LINK_TO_VIRTUAL;
    return name == SYMBOL("linkToInterface") ? METHOD_LINK_TO_INTERFACE : METHOD_NATIVE;
}

/* Every reference becomes Object, and every type narrower than int becomes int. */
static Symbol *erased_descriptor(const Symbol *descriptor)
{
    char text[sizeof OBJECT * (UINT8_MAX + 2)];
    char *end = text;
    for (const char *at = descriptor->text; *at; at = strchr("()V", *at) ? at + 1 : descriptor_skip(at)) {
        if (*at == 'L' || *at == '[')
            end = stpcpy(end, OBJECT);
        else
            *end++ = strchr("ZBCS", *at) ? 'I' : *at;
    }
    return symbol_intern(text, (size_t)(end - text));
}

Method *handle_primitive(const Method *declared, const Symbol *descriptor)
{
    MethodKind kind = primitive_kind(declared->info->member.name);
    if (kind == METHOD_NATIVE)
        return NULL;
    Symbol *erased = erased_descriptor(descriptor);
    Method *method = table_get(&linker->handle_primitives[kind], erased);
    if (method) {
        symbol_release(erased);
        return method;
    }
    Pool *pool = &declared->owner->group->pool;
    MethodInfo *info = POOL_NEW(pool, MethodInfo, 1);
    *info = *declared->info;
    info->member.descriptor = erased;
    info->member.annotations |= ANNOTATION_HIDDEN;
    info->member.access = (info->member.access & ~ACC_VARARGS) | ACC_FINAL | ACC_SYNTHETIC;
    BasicType types[UINT8_MAX + 1];
    method = POOL_NEW(pool, Method, 1);
    method_describe(method, info, types);
    method->argument_types =
        memcpy(POOL_NEW(pool, BasicType, method->argument_count + 1), types, method->argument_count);
    method->owner = declared->owner;
    method->kind = kind;
    method->bound = true;
    table_put(&linker->handle_primitives[kind], erased, method);
    return method;
}
