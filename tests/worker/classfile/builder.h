/* tests/worker/classfile/builder.h: assembles class files, valid or not, byte by byte. */
#ifndef CORDON_TESTS_WORKER_CLASSFILE_BUILDER_H
#define CORDON_TESTS_WORKER_CLASSFILE_BUILDER_H

#include "shared/text.h"
#include "worker/classfile/spans.h"

#define BYTES(...) ((Span){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})
#define U2(value) (uint8_t)((value) >> 8), (uint8_t)(value)
#define NOTHING ((Span){0})

typedef struct {
    Buffer bytes;
    uint16_t count;
} Section;

/* A member's attributes are added before the member; those that are left at the end belong to the class. */
typedef struct {
    uint16_t major_version;
    uint16_t minor_version;
    uint16_t access;
    uint16_t this_class;
    uint16_t super_class;
    Section constants;
    Section fields;
    Section methods;
    Section attributes;
} Builder;

typedef struct {
    Span code;
    Span handlers;
    Span stack_map;
    uint16_t max_stack;
    uint16_t max_locals;
} Body;

/* A public class called Subject. */
Builder builder_open(uint16_t major_version, const char *superclass);
/* The bytes last until the next call. */
Span builder_close(Builder *builder);

/* These give the new constant's index. Asking twice for the same one gives two. */
uint16_t builder_constant(Builder *builder, Span entry);
uint16_t builder_text(Builder *builder, const char *text);
uint16_t builder_class(Builder *builder, const char *name);
uint16_t builder_reference(Builder *builder, ConstantTag tag, const char *owner, const char *name,
                           const char *descriptor);

void builder_attribute(Builder *builder, const char *name, Span body);
void builder_code(Builder *builder, Body body);
/* A field or a method, according to its descriptor. */
void builder_member(Builder *builder, uint16_t access, const char *name, const char *descriptor);

#endif
