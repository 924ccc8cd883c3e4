/* worker/classfile/classfile.c: reading a class file that has been parsed. */
#include "worker/classfile/classfile.h"

#include "worker/classfile/attributes.h"

static Constant *text_constant(const ClassFile *file, uint16_t index)
{
    Constant *constant = &file->constants[index];
    return file->tags[index] == CONSTANT_UTF8 ? constant : &file->constants[constant->first];
}

Span classfile_text(const ClassFile *file, uint16_t index)
{
    uint32_t bits = text_constant(file, index)->bits;
    if (bits & TEXT_NOT_INTERNED) {
        const uint8_t *length = file->bytes.data + (bits >> 1);
        return (Span){.data = length + 2, .size = bytes_u2(length)};
    }
    const Symbol *symbol = metadata_at(bits);
    return (Span){.data = (const uint8_t *)symbol->text, .size = symbol->length};
}

Symbol *classfile_symbol(const ClassFile *file, uint16_t index)
{
    Constant *constant = text_constant(file, index);
    if (constant->bits & TEXT_NOT_INTERNED) {
        Span text = classfile_text(file, index);
        constant->bits = metadata_id(symbol_intern((const char *)text.data, text.size));
    }
    return metadata_at(constant->bits);
}

void classfile_rename(ClassFile *file, const Symbol *name)
{
    /* No class file can use entry zero. */
    file->constants[0].bits = metadata_id(name);
    file->constants[file->this_class].first = 0;
}

void classfile_release(ClassFile *file)
{
    for (unsigned index = 1; index < file->constant_count; index++) {
        if (file->tags[index] == CONSTANT_UTF8 && !(file->constants[index].bits & TEXT_NOT_INTERNED))
            symbol_release(metadata_at(file->constants[index].bits));
    }
    file->constant_count = 0;
}

MemberReference classfile_member(const ClassFile *file, uint16_t index)
{
    Constant reference = file->constants[index];
    Constant name_and_type = file->constants[reference.second];
    return (MemberReference){
        .owner = reference.first,
        .name = classfile_symbol(file, name_and_type.first),
        .descriptor = classfile_symbol(file, name_and_type.second),
    };
}

Span classfile_attribute(const ClassFile *file, const uint8_t *attributes, const char *name)
{
    for (AttributeWalk walk = attribute_walk(attributes); attribute_walk_next(&walk);) {
        Span found = classfile_text(file, walk.name);
        if (!span_equals(found, name))
            continue;
        AttributeKind kind = attribute_kind(file, found);
        if (kind == ATTRIBUTE_UNKNOWN || (kind == ATTRIBUTE_INNER_CLASSES && file->inner_classes_ignored))
            break;
        return walk.body;
    }
    return (Span){0};
}

const uint8_t *classfile_code_attributes(const Code *code)
{
    return code->bytes + code->length + 2 + (size_t)code->handler_count * 8;
}

/* As in HotSpot, the first entry for exactly `bci` wins, and otherwise the last of the nearest ones before it. */
int classfile_line_number(const ClassFile *file, const Code *code, uint32_t bci)
{
    if (!code->bytes || bci >= code->length)
        return -1;
    int line = -1;
    uint32_t nearest = 0;
    for (AttributeWalk walk = attribute_walk(classfile_code_attributes(code)); attribute_walk_next(&walk);) {
        if (!span_equals(classfile_text(file, walk.name), "LineNumberTable"))
            continue;
        for (uint32_t at = 2; at < walk.body.size; at += 4) {
            uint32_t start = bytes_u2(walk.body.data + at);
            if (start > bci || start < nearest)
                continue;
            nearest = start;
            line = bytes_u2(walk.body.data + at + 2);
            if (start == bci)
                return line;
        }
    }
    return line;
}

Span classfile_local_name(const ClassFile *file, const Code *code, uint32_t local, uint32_t bci)
{
    for (AttributeWalk walk = attribute_walk(classfile_code_attributes(code)); attribute_walk_next(&walk);) {
        if (!span_equals(classfile_text(file, walk.name), "LocalVariableTable"))
            continue;
        for (uint32_t at = 2; at < walk.body.size; at += 10) {
            const uint8_t *entry = walk.body.data + at;
            uint32_t start = bytes_u2(entry);
            if (bci >= start && bci <= start + bytes_u2(entry + 2) && bytes_u2(entry + 8) == local)
                return classfile_text(file, bytes_u2(entry + 4));
        }
    }
    return (Span){0};
}
