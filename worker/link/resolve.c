/* The run-time constant pool: each entry is resolved on first use, and its outcome kept (JVMS 5.4.3). */
#include "worker/link/resolve.h"

#include "worker/link/access.h"
#include "worker/link/state.h"

uint32_t *resolution_slot(Class *from, uint16_t index)
{
    if (UNLIKELY(!from->resolved)) {
        from->resolved = POOL_NEW(&from->group->pool, uint32_t, from->file->constant_count);
        /* This is how a hidden class, which no loader can find, refers to itself. */
        from->resolved[from->file->this_class] = metadata_id(from);
    }
    return &from->resolved[index];
}

void resolution_record_failure(Thread *thread, Class *from, uint32_t *slot)
{
    if (linker->is_resuming || !exception_is(thread, SYMBOL("java/lang/LinkageError")))
        return;
    if (*slot)
        thread->exception = 0;
    else
        *slot = metadata_id(global_new(&from->group->globals, thread->exception)) | SLOT_FAILED;
}

/* A copy of one of the JDK's errors has the stack trace of this attempt. */
THROWER static void throw_again(Thread *thread, Ref error)
{
    const Class *class = object_class(error);
    Ref detail = object_load(error, FIELD_OFFSET("java/lang/Throwable", "detailMessage"));
    if (!detail || class->package != core_class(CORE_OBJECT)->package) {
        thread->exception = error;
        return;
    }
    Ref cause = object_load(error, FIELD_OFFSET("java/lang/Throwable", "cause"));
    Value arguments[] = {{0}, {.ref = detail}};
    cause = cause == error ? 0 : cause;
    ROOT(thread, cause);
    Ref copy = java_construct(thread, class->name->text, "(Ljava/lang/String;)V", arguments);
    if (thread->exception)
        return;
    if (cause)
        object_store(copy, FIELD_OFFSET("java/lang/Throwable", "cause"), cause);
    thread->exception = copy;
}

void *resolution_outcome(Thread *thread, uint32_t slot)
{
    if (thread->exception)
        return NULL;
    void *result = metadata_at(slot & ~SLOT_TAGS);
    if (!(slot & SLOT_FAILED))
        return result;
    throw_again(thread, *(Ref *)result);
    return NULL;
}

static void *linked(const Class *from, uint16_t index)
{
    uint32_t slot = from->resolved ? from->resolved[index] : 0;
    return slot && !(slot & SLOT_TAGS) ? metadata_at(slot) : NULL;
}

Class *linked_class(const Class *from, uint16_t index)
{
    return linked(from, index);
}

Field *linked_field(const Class *from, uint16_t index)
{
    return linked(from, index);
}

Method *linked_method(const Class *from, uint16_t index)
{
    return linked(from, index);
}

Ref *linked_constant(const Class *from, uint16_t index)
{
    if (from->file->tags[index] != CONSTANT_CLASS)
        return linked(from, index);
    const Class *class = linked(from, index);
    return class ? class->mirror : NULL;
}

bool link_class_is_at_hand(const Class *from, uint16_t index)
{
    return index == from->file->this_class || linked(from, index) ||
           loader_has_at_hand(class_loader(from), classfile_symbol(from->file, index));
}

Class *link_class(Thread *thread, Class *from, uint16_t index)
{
    uint32_t *slot = resolution_slot(from, index);
    if (!*slot) {
        const Class *class = loader_load(thread, class_loader(from), classfile_symbol(from->file, index));
        if (!class || !(from->trusted || access_check_class(thread, from, class)))
            resolution_record_failure(thread, from, slot);
        else if (!*slot)
            *slot = metadata_id(class);
    }
    return resolution_outcome(thread, *slot);
}

static bool make_query(Thread *thread, Class *from, uint16_t index, MemberQuery *query)
{
    MemberReference reference = classfile_member(from->file, index);
    *query = (MemberQuery){link_class(thread, from, reference.owner), reference.name, reference.descriptor, from,
                           .check_access = !from->trusted};
    return query->named != NULL;
}

Field *link_field_entry(Thread *thread, Class *from, uint16_t index)
{
    uint32_t *slot = resolution_slot(from, index);
    MemberQuery query;
    if (!*slot && make_query(thread, from, index, &query)) {
        const Field *field = resolve_field(thread, &query);
        if (!field)
            resolution_record_failure(thread, from, slot);
        else if (!*slot)
            *slot = metadata_id(field);
    }
    return resolution_outcome(thread, *slot);
}

THROWER static void refuse_field_use(Thread *thread, const Method *from, bool wants_static, uint16_t index)
{
    const Field *field = linked_field(from->owner, index);
    const Class *named = linked_class(from->owner, classfile_member(from->owner->file, index).owner);
    const char *sort = wants_static ? "static" : "non-static";
    const char *name = field->info->name->text;
    if (wants_static != !!(field->access & ACC_STATIC))
        throw_new(thread, "java/lang/IncompatibleClassChangeError", "Expected %s field %s.%s", sort,
                  word_class(named).text, name);
    else if (field->owner != from->owner)
        throw_new(thread, "java/lang/IllegalAccessError",
                  "Update to %s final field %s.%s attempted from a different class (%s) than the field's declaring "
                  "class",
                  sort, word_class(named).text, name, word_class(from->owner).text);
    else
        throw_new(thread, "java/lang/IllegalAccessError",
                  "Update to %s final field %s.%s attempted from a different method (%s) than the initializer method "
                  "%s ",
                  sort, word_class(named).text, name, method_name(from), wants_static ? "<clinit>" : "<init>");
}

static bool may_write_final(const Method *from, const Field *field)
{
    const Symbol *initializer = field->access & ACC_STATIC ? SYMBOL("<clinit>") : SYMBOL("<init>");
    return field->owner == from->owner &&
           (from->info->member.name == initializer || from->owner->file->major_version < JAVA_9_VERSION);
}

Field *link_field(Thread *thread, Method *from, Opcode opcode, uint16_t index)
{
    Field *field = link_field_entry(thread, from->owner, index);
    if (!field)
        return NULL;
    bool wants_static = opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
    bool writes_final = (opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC) && (field->access & ACC_FINAL);
    if (wants_static == !!(field->access & ACC_STATIC) && (!writes_final || may_write_final(from, field)))
        return field;
    refuse_field_use(thread, from, wants_static, index);
    return NULL;
}

THROWER static void refuse_tag(Thread *thread, const MemberQuery *query)
{
    throw_new(thread, "java/lang/IncompatibleClassChangeError", "Method '%s' must be %sMethodref constant",
              word_signature(query->named, query->name, query->descriptor).text,
              class_is_interface(query->named) ? "Interface" : "");
}

static Method *resolve_method_entry(Thread *thread, const MemberQuery *query, uint16_t index)
{
    if (class_is_interface(query->named) == (query->from->file->tags[index] == CONSTANT_INTERFACE_METHODREF))
        return resolve_method(thread, query);
    refuse_tag(thread, query);
    return NULL;
}

Method *link_method_entry(Thread *thread, Class *from, uint16_t index)
{
    MemberQuery query;
    return make_query(thread, from, index, &query) ? resolve_method_entry(thread, &query, index) : NULL;
}

bool link_call(Thread *thread, Method *from, uint32_t bci, LinkedCall *call)
{
    const uint8_t *instruction = from->info->code.bytes + bci;
    Opcode opcode = instruction[0];
    uint16_t index = bytes_u2(instruction + 1);
    if (opcode == OP_INVOKEDYNAMIC)
        return link_call_site(thread, from, bci, index, call);
    MemberQuery query;
    if (!make_query(thread, from->owner, index, &query) || !resolve_check_named(thread, query.named, opcode))
        return false;
    uint32_t *slot = resolution_slot(from->owner, index);
    Method *method = !*slot || (*slot & SLOT_ADAPTER) ? resolve_method_entry(thread, &query, index)
                                                      : resolution_outcome(thread, *slot);
    if (!method) {
        if (!*slot)
            resolution_record_failure(thread, from->owner, slot);
        return false;
    }
    if (!resolve_dispatch(thread, &query, opcode, method, call))
        return false;
    if (method_is_signature_polymorphic(method))
        return link_polymorphic_call(thread, &query, slot, call);
    if (!*slot)
        *slot = metadata_id(method);
    return true;
}
