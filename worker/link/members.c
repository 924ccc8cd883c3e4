/* The fields and methods of a class, and finding them by name. */
#include "worker/link/state.h"

#include <string.h>

/* Up to this many members are searched one by one. */
enum { LINEAR_SEARCH_LIMIT = 8, MAX_ARGUMENTS = 256 };

/* A class file's fields or methods, each of which starts with a MemberInfo. */
typedef struct {
    const void *first;
    size_t stride;
    uint32_t count;
} Members;

static Members fields_of(const ClassFile *file)
{
    return (Members){file->fields, sizeof(MemberInfo), file->field_count};
}

static Members methods_of(const ClassFile *file)
{
    return (Members){file->methods, sizeof(MethodInfo), file->method_count};
}

static const MemberInfo *member_at(Members members, uint32_t position)
{
    return (const MemberInfo *)((const uint8_t *)members.first + position * members.stride);
}

/* An index has one more than a member's position in each used slot, and is at most two thirds full. */
static uint32_t index_size(Members members)
{
    return members.count + members.count / 2 + 1;
}

static uint32_t index_start(Members members, const Symbol *name, const Symbol *descriptor)
{
    uint32_t hash = (metadata_id(name) * 31 + metadata_id(descriptor)) * 0x9e3779b1U;
    return (uint32_t)(((uint64_t)hash * index_size(members)) >> 32);
}

static uint32_t index_next(Members members, uint32_t slot)
{
    return slot + 1 == index_size(members) ? 0 : slot + 1;
}

static const uint16_t *index_create(Members members, Pool *pool)
{
    if (members.count <= LINEAR_SEARCH_LIMIT)
        return NULL;
    uint16_t *index = POOL_NEW(pool, uint16_t, index_size(members));
    for (uint32_t i = 0; i < members.count; i++) {
        uint32_t slot = index_start(members, member_at(members, i)->name, member_at(members, i)->descriptor);
        while (index[slot])
            slot = index_next(members, slot);
        index[slot] = (uint16_t)(i + 1);
    }
    return index;
}

/* The member's position, or -1. */
static ALWAYS_INLINE int32_t find(Members members, const uint16_t *index, const Symbol *name, const Symbol *descriptor)
{
    if (!index) {
        for (uint32_t i = 0; i < members.count; i++)
            if (member_at(members, i)->name == name && member_at(members, i)->descriptor == descriptor)
                return (int32_t)i;
        return -1;
    }
    for (uint32_t slot = index_start(members, name, descriptor); index[slot]; slot = index_next(members, slot)) {
        const MemberInfo *member = member_at(members, index[slot] - 1);
        if (member->name == name && member->descriptor == descriptor)
            return index[slot] - 1;
    }
    return -1;
}

Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    int32_t position = class->file ? find(fields_of(class->file), class->field_index, name, descriptor) : -1;
    return position < 0 ? NULL : &class->fields[position];
}

Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    int32_t position = class->file ? find(methods_of(class->file), class->method_index, name, descriptor) : -1;
    return position < 0 ? NULL : &class->methods[position];
}

Field *class_declared_field(const Class *class, const char *name)
{
    const Symbol *symbol = symbol_find(name, strlen(name));
    for (uint16_t i = 0; i < class->field_count; i++)
        if (class->fields[i].info->name == symbol)
            return &class->fields[i];
    return NULL;
}

Method *class_declared_method(const Class *class, const char *name, const char *descriptor)
{
    const Symbol *symbol = symbol_find(name, strlen(name));
    if (descriptor)
        return class_find_method(class, symbol, symbol_find(descriptor, strlen(descriptor)));
    for (uint16_t i = 0; i < class->method_count; i++)
        if (class->file->methods[i].member.name == symbol)
            return &class->methods[i];
    return NULL;
}

static void create_fields(Class *class, Pool *pool)
{
#define AS_ROW(owner, name) {owner, sizeof(owner) - 1, name},
    static const struct {
        const char *owner;
        size_t owner_length;
        const char *name;
    } rows[] = {INJECTED_FIELDS(AS_ROW)};
#undef AS_ROW
    const char *injected[COUNT_OF(rows)];
    size_t injected_count = 0;
    for (size_t i = 0; class->trusted && i < COUNT_OF(rows); i++)
        if (class->name->length == rows[i].owner_length && symbol_equals(class->name, rows[i].owner))
            injected[injected_count++] = rows[i].name;

    const ClassFile *file = class->file;
    class->fields = POOL_NEW(pool, Field, file->field_count + injected_count);
    for (uint16_t i = 0; i < file->field_count; i++) {
        const MemberInfo *info = &file->fields[i];
        class->fields[class->field_count++] =
            (Field){.info = info, .access = info->access, .type = descriptor_type(info->descriptor->text[0])};
    }
    for (size_t i = 0; i < injected_count; i++) {
        MemberInfo *info = POOL_NEW(pool, MemberInfo, 1);
        *info = (MemberInfo){.name = symbol_of(injected[i]), .descriptor = SYMBOL("I"), .access = ACC_PRIVATE};
        class->fields[class->field_count++] =
            (Field){.info = info, .access = info->access, .type = TYPE_INT, .injected = true};
    }
    class->field_index = index_create(fields_of(file), pool);
}

void method_describe(Method *method, const MethodInfo *info, BasicType *types)
{
    uint16_t access = info->member.access;
    unsigned count = 0;
    if (!(access & ACC_STATIC))
        types[count++] = TYPE_REFERENCE;
    unsigned slots = count;
    const char *at = info->member.descriptor->text + 1;
    for (; *at != ')'; at = descriptor_skip(at)) {
        types[count] = descriptor_type(*at);
        slots += type_slots(types[count++]);
    }
    *method = (Method){
        .entry = interpreter_entry(),
        .info = info,
        .argument_types = types,
        .vtable_index = NO_VTABLE_INDEX,
        .access = access,
        .argument_count = (uint8_t)count,
        .argument_slots = (uint8_t)slots,
        .result_type = descriptor_type(at[1]),
        .kind = info->code.bytes ? METHOD_BYTECODE : (access & ACC_NATIVE ? METHOD_NATIVE : METHOD_ABSTRACT),
    };
}

static void create_methods(Class *class, Pool *pool)
{
    const ClassFile *file = class->file;
    class->method_count = file->method_count;
    class->methods = POOL_NEW(pool_to_pack_in(pool, &linker->method_pool), Method, file->method_count);
    /* The short lists of argument types are packed into shared blocks. */
    BasicType *block = NULL;
    size_t room = 0;
    for (uint16_t i = 0; i < file->method_count; i++) {
        Method *method = &class->methods[i];
        BasicType types[MAX_ARGUMENTS];
        method_describe(method, &file->methods[i], types);
        if (!block || method->argument_count > room) {
            room = align_up(method->argument_count + MIN((size_t)file->method_count - i, 32) * 2, 8);
            block = POOL_NEW(pool, BasicType, room);
        }
        method->argument_types = memcpy(block, types, method->argument_count);
        block += method->argument_count;
        room -= method->argument_count;

        bool selectable = !(method->access & (ACC_STATIC | ACC_PRIVATE));
        class->declares_finals |= selectable && (method->access & ACC_FINAL);
        if (class_is_interface(class)) {
            class->declares_defaults |= !(method->access & (ACC_STATIC | ACC_ABSTRACT));
            /* Classes select for interface methods on demand, so nobody keeps track. */
            method->overridden = selectable;
        }
    }
    class->method_index = index_create(methods_of(file), pool);
}

void members_create(Class *class, Pool *pool)
{
    create_fields(class, pool);
    create_methods(class, pool);
}
