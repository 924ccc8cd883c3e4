/* worker/classfile/parser.h: what the parts of the class-file parser share. Private to this folder.
 * A function that returns false has filled in the parser's error. Checks run in HotSpot's order, and like HotSpot the
 * parser reads an attribute's contents before it compares their size with the declared one, so that a class with
 * several faults gets the same message from both. */
#ifndef CORDON_WORKER_CLASSFILE_PARSER_H
#define CORDON_WORKER_CLASSFILE_PARSER_H

#include "worker/classfile/spans.h"

/* A Utf8 constant holds its symbol's metadata id, or until it needs one, this bit and twice the offset of its length.
 */
enum { TEXT_NOT_INTERNED = 1 };

/* What is known of one Utf8 constant, so that text with many uses is examined once. */
typedef struct {
    uint8_t legal_as;        /* The roles that it has passed the checks for. */
    uint8_t attribute;       /* One more than its AttributeKind; zero until it has named an attribute. */
    uint16_t argument_slots; /* Of a legal method descriptor. */
} TextFacts;

typedef struct {
    const uint8_t *next;
    size_t left;
    ClassFile *file;
    const ParseOptions *options;
    Pool *pool;
    ClassError *error;
    const char *class_name;
    TextFacts *facts;
    uint32_t bootstraps_needed;
    uint8_t module_tag; /* Of the last constant that only a module-info file may have. */
} Parser;

COLD PRINTF_LIKE(3, 4) void parser_report(Parser *parser, const char *exception, const char *format, ...);

#define PARSER_THROW(parser, exception, ...) (parser_report(parser, exception, __VA_ARGS__), false)
#define PARSER_FAIL(parser, ...) PARSER_THROW(parser, "java/lang/ClassFormatError", __VA_ARGS__)
/* The usual form of message, which ends by naming the class file. */
#define PARSER_MALFORMED(parser, format, ...) \
    PARSER_FAIL(parser, format " in class file %s", ##__VA_ARGS__, (parser)->class_name)
#define PARSER_OUT_OF_MEMORY(parser) \
    PARSER_THROW(parser, "java/lang/OutOfMemoryError", "No memory to parse class file %s", (parser)->class_name)

/* The one bounds check: moves past the next `count` bytes and points `*bytes` at them. */
MUST_CHECK static inline bool parser_take(Parser *parser, size_t count, const uint8_t **bytes)
{
    if (UNLIKELY(count > parser->left))
        return PARSER_FAIL(parser, "Truncated class file");
    *bytes = parser->next;
    parser->next += count;
    parser->left -= count;
    return true;
}

MUST_CHECK static inline bool parser_u2(Parser *parser, uint16_t *value)
{
    const uint8_t *bytes;
    REQUIRE(parser_take(parser, 2, &bytes));
    *value = bytes_u2(bytes);
    return true;
}

/* A two-byte count and that many entries of `entry_size` bytes. */
MUST_CHECK static inline bool parser_table(Parser *parser, size_t entry_size, uint16_t *count, const uint8_t **entries)
{
    return parser_u2(parser, count) && parser_take(parser, *count * entry_size, entries);
}

static inline bool parser_has(const Parser *parser, uint32_t index, ConstantTag tag)
{
    return classfile_tag(parser->file, index) == tag;
}

/* constant_pool.c */
MUST_CHECK bool parse_constant_pool(Parser *parser);

/* names.c. Each takes indices of Utf8 constants, and passes anything in a trusted class. */
MUST_CHECK bool check_utf8(Parser *parser, const uint8_t *text, size_t size);
MUST_CHECK bool check_class_name(Parser *parser, uint16_t name);
MUST_CHECK bool check_field_name(Parser *parser, uint16_t name);
MUST_CHECK bool check_method_name(Parser *parser, uint16_t name);
MUST_CHECK bool check_field_descriptor(Parser *parser, uint16_t name, uint16_t descriptor);
/* Notes the descriptor's argument_slots. A `name` of zero stands for a MethodType constant. */
MUST_CHECK bool check_method_descriptor(Parser *parser, uint16_t name, uint16_t descriptor);
/* Always false. `subject` is "Field", "Method" or "CONSTANT_Dynamic". */
COLD bool illegal_descriptor(Parser *parser, const char *subject, uint16_t name, uint16_t descriptor);

/* access.c. Each turns the flags in the file into those that the VM uses, and checks them. */
MUST_CHECK bool check_class_access(Parser *parser, uint16_t *access, bool inner);
MUST_CHECK bool check_field_access(Parser *parser, uint16_t *access);
MUST_CHECK bool check_method_access(Parser *parser, uint16_t *access, const Symbol *name);

/* member_attributes.c and class_attributes.c. Each starts at an attributes_count. */
MUST_CHECK bool parse_field_attributes(Parser *parser, MemberInfo *field);
MUST_CHECK bool parse_method_attributes(Parser *parser, MethodInfo *method, unsigned argument_slots);
MUST_CHECK bool parse_class_attributes(Parser *parser);

/* annotations.c: the ANNOTATION_ bits in a RuntimeVisibleAnnotations body. Stops where the body is malformed. */
uint16_t find_vm_annotations(const ClassFile *file, Span body);

#endif
