#include "worker/link/state.h"

#include <string.h>

Field *reflected_field(Ref field)
{
    Class *owner = mirror_class(object_load(field, FIELD_OFFSET("java/lang/reflect/Field", "clazz")));
    return &owner->fields[OBJECT_FIELD(int32_t, field, FIELD_OFFSET("java/lang/reflect/Field", "slot"))];
}

#define REFLECTED_METHOD(object, class_name)                               \
    (&mirror_class(object_load(object, FIELD_OFFSET(class_name, "clazz"))) \
          ->methods[OBJECT_FIELD(int32_t, object, FIELD_OFFSET(class_name, "slot"))])

Method *reflected_method(Ref executable)
{
    if (object_class(executable)->name == SYMBOL("java/lang/reflect/Method"))
        return REFLECTED_METHOD(executable, "java/lang/reflect/Method");
    return REFLECTED_METHOD(executable, "java/lang/reflect/Constructor");
}

/* In one access, as other carriers may be looking. */
static void move_whole(void *to, const void *from, BasicType type)
{
    switch (type_size_shift(type)) {
    case 0: memcpy(to, from, sizeof(uint8_t)); break;
    case 1: memcpy(to, from, sizeof(uint16_t)); break;
    case 2: memcpy(to, from, sizeof(uint32_t)); break;
    default: memcpy(to, from, sizeof(uint64_t));
    }
}

Value value_load(const void *address, BasicType type)
{
    Value value = {.bits = 0};
    if (type == TYPE_BYTE)
        value.i = (int32_t) * (const int8_t *)address;
    else if (type == TYPE_SHORT)
        value.i = *(const int16_t *)address;
    else
        move_whole(&value, address, type);
    return value;
}

void value_store(void *address, BasicType type, Value value)
{
    if (type == TYPE_BOOLEAN)
        value.i &= 1;
    move_whole(address, &value, type);
}

static Symbol *box_name(BasicType type)
{
    switch (type) {
    case TYPE_BOOLEAN: return SYMBOL("java/lang/Boolean");
    case TYPE_CHAR: return SYMBOL("java/lang/Character");
    case TYPE_FLOAT: return SYMBOL("java/lang/Float");
    case TYPE_DOUBLE: return SYMBOL("java/lang/Double");
    case TYPE_BYTE: return SYMBOL("java/lang/Byte");
    case TYPE_SHORT: return SYMBOL("java/lang/Short");
    case TYPE_INT: return SYMBOL("java/lang/Integer");
    default: return SYMBOL("java/lang/Long");
    }
}

/* A box has one instance field. */
enum { BOX_VALUE_OFFSET = OBJECT_FIELDS_OFFSET };

Ref box_value(Thread *thread, BasicType type, Value value)
{
    if (type == TYPE_REFERENCE || type == TYPE_VOID)
        return type == TYPE_VOID ? 0 : value.ref;
    Class *class = loader_load(thread, linker->built_in[LOADER_BOOT], box_name(type));
    if (!class || !class_initialize(thread, class))
        return 0;
    ASSERT(class_declared_field(class, "value")->offset == BOX_VALUE_OFFSET);
    Ref box = heap_new_object(thread, class);
    if (box)
        value_store(object_address(box) + BOX_VALUE_OFFSET, type, value);
    return box;
}

BasicType unbox_value(Ref box, Value *value)
{
    for (BasicType type = TYPE_BOOLEAN; box && type <= TYPE_LONG; type++) {
        if (object_class(box)->name == box_name(type)) {
            *value = value_load(object_address(box) + BOX_VALUE_OFFSET, type);
            return type;
        }
    }
    return TYPE_VOID;
}

bool value_widen(Value *value, BasicType from, BasicType to)
{
    static const uint8_t rank[TYPE_VOID + 1] = {[TYPE_BYTE] = 1, [TYPE_SHORT] = 2, [TYPE_CHAR] = 2,  [TYPE_INT] = 3,
                                                [TYPE_LONG] = 4, [TYPE_FLOAT] = 5, [TYPE_DOUBLE] = 6};
    if (from == to)
        return true;
    if (rank[from] == 0 || rank[from] >= rank[to] || to == TYPE_CHAR)
        return false;
    int64_t whole = from == TYPE_LONG ? value->j : value->i;
    if (to == TYPE_LONG)
        value->j = whole;
    else if (to == TYPE_FLOAT)
        value->f = (float)whole;
    else if (to == TYPE_DOUBLE)
        value->d = from == TYPE_FLOAT ? (double)value->f : (double)whole;
    return true;
}

Ref array_of_class(Thread *thread, Class *component, int32_t length)
{
    Class *array_class = class_array_of(thread, component);
    return array_class ? heap_new_array(thread, array_class, length) : 0;
}

Ref parameter_mirrors(Thread *thread, Loader *loader, const Symbol *descriptor)
{
    int32_t count = 0;
    for (const char *at = descriptor->text + 1; *at != ')'; at = descriptor_skip(at))
        count++;
    Ref mirrors = array_of_class(thread, core_class(CORE_CLASS), count);
    if (!mirrors)
        return 0;
    ROOT(thread, mirrors);
    const char *at = descriptor->text + 1;
    for (int32_t i = 0; i < count; i++, at = descriptor_skip(at)) {
        const Class *type = loader_load_type(thread, loader, at);
        if (!type)
            return 0;
        array_store(mirrors, i, *type->mirror);
    }
    return mirrors;
}

Ref class_name_string(Thread *thread, Class *class)
{
    Ref name = object_load(*class->mirror, MIRROR_OFFSET("name"));
    if (name)
        return name;
    size_t size = class->name->length + 1;
    char *text = memory_allocate(ARENA_SCRATCH, size);
    name = string_of(thread, class_external_name(class, text, size));
    memory_free(ARENA_SCRATCH, text, size);
    if (name)
        name = string_intern(thread, name);
    if (name)
        object_store(*class->mirror, MIRROR_OFFSET("name"), name);
    return name;
}

InnerClass inner_class_at(Span rows, uint16_t index)
{
    const uint8_t *row = rows.data + 2 + 8 * (size_t)index;
    return (InnerClass){bytes_u2(row), bytes_u2(row + 2), bytes_u2(row + 4), bytes_u2(row + 6)};
}

static bool entry_names(const ClassFile *file, uint16_t index, const Symbol *name)
{
    Span text = classfile_text(file, index);
    return text.size == name->length && memcmp(text.data, name->text, text.size) == 0;
}

InnerClass classfile_own_inner_class(const ClassFile *file)
{
    Span rows = classfile_attribute(file, file->attributes, "InnerClasses");
    uint16_t count = rows.data ? bytes_u2(rows.data) : 0;
    const Symbol *name = classfile_symbol(file, file->this_class);
    for (uint16_t i = 0; i < count; i++) {
        InnerClass row = inner_class_at(rows, i);
        if (row.inner && entry_names(file, row.inner, name))
            return row;
    }
    return (InnerClass){0};
}

bool class_attribute_lists(const Class *class, const char *attribute, const Symbol *name)
{
    Span list = classfile_attribute(class->file, class->file->attributes, attribute);
    uint16_t count = list.data ? bytes_u2(list.data) : 0;
    for (uint16_t i = 0; i < count; i++)
        if (entry_names(class->file, bytes_u2(list.data + 2 + 2 * (size_t)i), name))
            return true;
    return false;
}

Value classfile_number(const ClassFile *file, uint16_t index)
{
    Value value = {.bits = file->constants[index].bits};
    if (file->tags[index] == CONSTANT_LONG || file->tags[index] == CONSTANT_DOUBLE)
        value.bits = value.bits << 32 | file->constants[index + 1].bits;
    return value;
}

Ref classfile_string(Thread *thread, const ClassFile *file, uint16_t index)
{
    Span text = classfile_text(file, index);
    return string_intern_text(thread, (const char *)text.data, text.size);
}
