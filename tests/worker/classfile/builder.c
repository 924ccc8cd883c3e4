#include "tests/worker/classfile/builder.h"

static void put(Buffer *buffer, Span bytes)
{
    if (bytes.size)
        buffer_append(buffer, bytes.data, bytes.size);
}

static Span contents(const Buffer *buffer)
{
    return (Span){buffer->bytes, (uint32_t)buffer->size};
}

static void put_sized(Buffer *buffer, Span bytes)
{
    put(buffer, BYTES(U2(bytes.size >> 16), U2(bytes.size)));
    put(buffer, bytes);
}

static void move_section(Buffer *buffer, Section *section)
{
    put(buffer, BYTES(U2(section->count)));
    put(buffer, contents(&section->bytes));
    buffer_free(&section->bytes);
    *section = (Section){0};
}

Builder builder_open(uint16_t major_version, const char *superclass)
{
    Builder builder = {.major_version = major_version, .access = ACC_PUBLIC, .constants.count = 1};
    builder.this_class = builder_class(&builder, "Subject");
    builder.super_class = builder_class(&builder, superclass);
    return builder;
}

Span builder_close(Builder *builder)
{
    static Buffer file;
    file.size = 0;
    put(&file, BYTES(0xca, 0xfe, 0xba, 0xbe, U2(builder->minor_version), U2(builder->major_version)));
    move_section(&file, &builder->constants);
    put(&file, BYTES(U2(builder->access), U2(builder->this_class), U2(builder->super_class), U2(0)));
    move_section(&file, &builder->fields);
    move_section(&file, &builder->methods);
    move_section(&file, &builder->attributes);
    return contents(&file);
}

uint16_t builder_constant(Builder *builder, Span entry)
{
    put(&builder->constants.bytes, entry);
    return builder->constants.count++;
}

uint16_t builder_text(Builder *builder, const char *text)
{
    uint32_t size = (uint32_t)strlen(text);
    uint16_t index = builder_constant(builder, BYTES(CONSTANT_UTF8, U2(size)));
    put(&builder->constants.bytes, (Span){(const uint8_t *)text, size});
    return index;
}

uint16_t builder_class(Builder *builder, const char *name)
{
    uint16_t text = builder_text(builder, name);
    return builder_constant(builder, BYTES(CONSTANT_CLASS, U2(text)));
}

uint16_t builder_reference(Builder *builder, ConstantTag tag, const char *owner, const char *name,
                           const char *descriptor)
{
    uint16_t owner_index = builder_class(builder, owner);
    uint16_t name_index = builder_text(builder, name);
    uint16_t descriptor_index = builder_text(builder, descriptor);
    uint16_t pair = builder_constant(builder, BYTES(CONSTANT_NAME_AND_TYPE, U2(name_index), U2(descriptor_index)));
    return builder_constant(builder, BYTES(tag, U2(owner_index), U2(pair)));
}

static void add_attribute(Builder *builder, Section *list, const char *name, Span body)
{
    uint16_t index = builder_text(builder, name);
    put(&list->bytes, BYTES(U2(index)));
    put_sized(&list->bytes, body);
    list->count++;
}

void builder_attribute(Builder *builder, const char *name, Span body)
{
    add_attribute(builder, &builder->attributes, name, body);
}

void builder_code(Builder *builder, Body body)
{
    Buffer code = {0};
    Section attributes = {0};
    put(&code, BYTES(U2(body.max_stack), U2(body.max_locals)));
    put_sized(&code, body.code);
    put(&code, BYTES(U2(body.handlers.size / 8)));
    put(&code, body.handlers);
    if (body.stack_map.data)
        add_attribute(builder, &attributes, "StackMapTable", body.stack_map);
    move_section(&code, &attributes);
    builder_attribute(builder, "Code", contents(&code));
    buffer_free(&code);
}

void builder_member(Builder *builder, uint16_t access, const char *name, const char *descriptor)
{
    Section *members = descriptor[0] == '(' ? &builder->methods : &builder->fields;
    uint16_t name_index = builder_text(builder, name);
    uint16_t descriptor_index = builder_text(builder, descriptor);
    put(&members->bytes, BYTES(U2(access), U2(name_index), U2(descriptor_index)));
    move_section(&members->bytes, &builder->attributes);
    members->count++;
}
