/* worker/classfile/constant_pool.c: reads and checks the constant pool (JVMS 4.4). */
#include "worker/classfile/parser.h"

enum { CONSTANT_MODULE = 19, CONSTANT_PACKAGE = 20 };

/* JVMS 5.4.3.5. */
enum {
    HANDLE_GET_FIELD = 1,
    HANDLE_PUT_STATIC = 4,
    HANDLE_INVOKE_VIRTUAL,
    HANDLE_INVOKE_STATIC,
    HANDLE_INVOKE_SPECIAL,
    HANDLE_NEW_INVOKE_SPECIAL,
    HANDLE_INVOKE_INTERFACE,
};

static bool require_version(Parser *parser, unsigned tag, unsigned version)
{
    return parser->file->major_version >= version ||
           PARSER_MALFORMED(parser, "Class file version does not support constant tag %u", tag);
}

static inline bool read_text(Parser *parser, Constant *constant)
{
    uint16_t size;
    const uint8_t *text;
    constant->bits = (uint32_t)(parser->next - parser->file->bytes.data) << 1 | TEXT_NOT_INTERNED;
    REQUIRE(parser_table(parser, 1, &size, &text));
    return parser->options->trusted || check_utf8(parser, text, size);
}

static inline bool read_pair(Parser *parser, Constant *constant)
{
    const uint8_t *bytes;
    REQUIRE(parser_take(parser, 4, &bytes));
    *constant = (Constant){.first = bytes_u2(bytes), .second = bytes_u2(bytes + 2)};
    return true;
}

static inline bool read_word(Parser *parser, Constant *constant)
{
    const uint8_t *bytes;
    REQUIRE(parser_take(parser, 4, &bytes));
    constant->bits = (uint32_t)bytes_s4(bytes);
    return true;
}

static inline bool read_entry(Parser *parser, unsigned tag, unsigned index)
{
    Constant *constant = &parser->file->constants[index];
    const uint8_t *bytes;
    switch (tag) {
    case CONSTANT_UTF8: return read_text(parser, constant);
    case CONSTANT_CLASS:
    case CONSTANT_STRING: return parser_u2(parser, &constant->first);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
    case CONSTANT_NAME_AND_TYPE: return read_pair(parser, constant);
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT: return read_word(parser, constant);
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        if (index + 1 >= parser->file->constant_count)
            return PARSER_MALFORMED(parser, "Invalid constant pool entry %u", index);
        return read_word(parser, constant) && read_word(parser, constant + 1);
    case CONSTANT_METHOD_TYPE:
        return require_version(parser, tag, JAVA_7_VERSION) && parser_u2(parser, &constant->first);
    case CONSTANT_METHOD_HANDLE:
        REQUIRE(require_version(parser, tag, JAVA_7_VERSION) && parser_take(parser, 3, &bytes));
        *constant = (Constant){.first = bytes[0], .second = bytes_u2(bytes + 1)};
        return true;
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        REQUIRE(require_version(parser, tag, tag == CONSTANT_DYNAMIC ? JAVA_11_VERSION : JAVA_7_VERSION));
        REQUIRE(read_pair(parser, constant));
        parser->bootstraps_needed = MAX(parser->bootstraps_needed, constant->first + 1U);
        return true;
    default:
        if ((tag != CONSTANT_MODULE && tag != CONSTANT_PACKAGE) || parser->file->major_version < JAVA_9_VERSION)
            return PARSER_MALFORMED(parser, "Unknown constant tag %u", tag);
        /* The access flags, which come later, decide which error this is. */
        parser->module_tag = (uint8_t)tag;
        return parser_u2(parser, &constant->first);
    }
}

static inline bool require_tag(Parser *parser, uint16_t index, ConstantTag tag)
{
    return parser_has(parser, index, tag) || PARSER_MALFORMED(parser, "Invalid constant pool index %u", index);
}

static bool check_handle_target(Parser *parser, unsigned index)
{
    Constant handle = parser->file->constants[index];
    if (handle.second == 0 || handle.second >= parser->file->constant_count)
        return PARSER_MALFORMED(parser, "Invalid constant pool index %u", handle.second);
    ConstantTag tag = parser->file->tags[handle.second];
    const char *expected = "a method";
    bool legal = tag == CONSTANT_METHODREF;
    switch (handle.first) {
    case HANDLE_GET_FIELD ... HANDLE_PUT_STATIC:
        expected = "a field";
        legal = tag == CONSTANT_FIELDREF;
        break;
    case HANDLE_INVOKE_VIRTUAL:
    case HANDLE_NEW_INVOKE_SPECIAL: break;
    case HANDLE_INVOKE_STATIC:
    case HANDLE_INVOKE_SPECIAL:
        legal |= tag == CONSTANT_INTERFACE_METHODREF && parser->file->major_version >= JAVA_8_VERSION;
        break;
    case HANDLE_INVOKE_INTERFACE:
        expected = "an interface method";
        legal = tag == CONSTANT_INTERFACE_METHODREF;
        break;
    default: return PARSER_MALFORMED(parser, "Bad method handle kind at constant pool index %u", index);
    }
    return legal || PARSER_FAIL(parser, "Invalid constant pool index %u in class file %s (not %s)", handle.second,
                                parser->class_name, expected);
}

/* Each index in the entry names an entry of the right kind. */
static inline bool check_links(Parser *parser, unsigned index)
{
    Constant constant = parser->file->constants[index];
    switch (parser->file->tags[index]) {
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE: return require_tag(parser, constant.first, CONSTANT_UTF8);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
        return require_tag(parser, constant.first, CONSTANT_CLASS) &&
               require_tag(parser, constant.second, CONSTANT_NAME_AND_TYPE);
    case CONSTANT_NAME_AND_TYPE:
        return require_tag(parser, constant.first, CONSTANT_UTF8) &&
               require_tag(parser, constant.second, CONSTANT_UTF8);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC: return require_tag(parser, constant.second, CONSTANT_NAME_AND_TYPE);
    case CONSTANT_METHOD_HANDLE: return check_handle_target(parser, index);
    default: return true;
    }
}

static bool starts_with(const Parser *parser, uint16_t index, char first)
{
    Span text = classfile_text(parser->file, index);
    return text.size > 0 && text.data[0] == (uint8_t)first;
}

static bool require_text(Parser *parser, uint16_t index)
{
    return classfile_text(parser->file, index).size > 0 ||
           PARSER_FAIL(parser, "Illegal zero length constant pool entry at %u in class %s", index, parser->class_name);
}

static bool check_name_and_type(Parser *parser, uint16_t name, uint16_t descriptor)
{
    REQUIRE(require_text(parser, descriptor) && require_text(parser, name));
    if (starts_with(parser, descriptor, '('))
        return check_method_name(parser, name) && check_method_descriptor(parser, name, descriptor);
    return check_field_name(parser, name) && check_field_descriptor(parser, name, descriptor);
}

static bool check_reference(Parser *parser, ConstantTag tag, Constant name_and_type)
{
    uint16_t name = name_and_type.first;
    uint16_t descriptor = name_and_type.second;
    bool is_method = starts_with(parser, descriptor, '(');
    if (tag == CONSTANT_FIELDREF || tag == CONSTANT_DYNAMIC)
        return !is_method ||
               illegal_descriptor(parser, tag == CONSTANT_DYNAMIC ? "CONSTANT_Dynamic" : "Field", name, descriptor);
    if (!is_method)
        return illegal_descriptor(parser, "Method", name, descriptor);
    if (tag != CONSTANT_METHODREF || !starts_with(parser, name, '<'))
        return true;
    if (!span_equals(classfile_text(parser->file, name), "<init>"))
        return PARSER_MALFORMED(parser, "Bad method name at constant pool index %u", name);
    Span text = classfile_text(parser->file, descriptor);
    return text.data[text.size - 1] == 'V' || illegal_descriptor(parser, "Method", name, descriptor);
}

static bool check_handle_name(Parser *parser, Constant handle)
{
    if (handle.first < HANDLE_INVOKE_VIRTUAL || handle.first > HANDLE_NEW_INVOKE_SPECIAL)
        return true;
    const Constant *constants = parser->file->constants;
    uint16_t name = constants[constants[handle.second].second].first;
    bool constructor = span_equals(classfile_text(parser->file, name), "<init>");
    if (handle.first == HANDLE_NEW_INVOKE_SPECIAL)
        return constructor || PARSER_MALFORMED(parser, "Bad constructor name at constant pool index %u", name);
    return !constructor || PARSER_MALFORMED(parser, "Bad method name at constant pool index %u", name);
}

static bool check_names(Parser *parser, unsigned index)
{
    Constant constant = parser->file->constants[index];
    ConstantTag tag = parser->file->tags[index];
    switch (tag) {
    case CONSTANT_CLASS: return check_class_name(parser, constant.first);
    case CONSTANT_NAME_AND_TYPE: return check_name_and_type(parser, constant.first, constant.second);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC: return check_reference(parser, tag, parser->file->constants[constant.second]);
    case CONSTANT_METHOD_HANDLE: return check_handle_name(parser, constant);
    case CONSTANT_METHOD_TYPE: return check_method_descriptor(parser, 0, constant.first);
    default: return true;
    }
}

bool parse_constant_pool(Parser *parser)
{
    ClassFile *file = parser->file;
    uint16_t count;
    const uint8_t *tag;
    REQUIRE(parser_u2(parser, &count) && parser_take(parser, 1, &tag));
    if (count == 0)
        return PARSER_MALFORMED(parser, "Illegal constant pool size 0");
    ConstantTag *tags = POOL_NEW(parser->pool, ConstantTag, count);
    file->tags = tags;
    file->constants = POOL_NEW(parser->pool, Constant, count);
    file->constant_count = count;
    parser->facts = memory_try_allocate(ARENA_SCRATCH, count * sizeof(TextFacts));
    if (!parser->facts)
        return PARSER_OUT_OF_MEMORY(parser);

    /* Each entry is read together with the byte after it, which goes back at the end. */
    for (unsigned index = 1; index < count; index++) {
        REQUIRE(read_entry(parser, *tag, index));
        tags[index] = *tag;
        index += *tag == CONSTANT_LONG || *tag == CONSTANT_DOUBLE;
        REQUIRE(parser_take(parser, 1, &tag));
    }
    parser->next--;
    parser->left++;
    if (parser->module_tag)
        return true;
    for (unsigned index = 1; index < count; index++)
        REQUIRE(check_links(parser, index));
    for (unsigned index = 1; index < count && !parser->options->trusted; index++)
        REQUIRE(check_names(parser, index));
    return true;
}
