/* worker/classfile/names.c: legal modified UTF-8, names and descriptors (JVMS 4.2, 4.3, 4.4.7). */
#include "worker/classfile/identifier.h"
#include "worker/classfile/parser.h"

typedef enum {
    AS_CLASS_NAME = 1 << 0,
    AS_FIELD_NAME = 1 << 1,
    AS_METHOD_NAME = 1 << 2,
    AS_FIELD_DESCRIPTOR = 1 << 3,
    AS_METHOD_DESCRIPTOR = 1 << 4,
} TextRole;

enum { MAXIMUM_DIMENSIONS = 255 };

/* Whether every byte is between 1 and 127. */
static inline bool is_plain_word(const uint8_t *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return !((word | (word - 0x0101010101010101U)) & 0x8080808080808080U);
}

/* Reads one UTF-16 unit. Returns the bytes that it takes, or zero if they are malformed. */
static size_t decode_unit(const uint8_t *at, const uint8_t *end, uint32_t *unit)
{
    size_t size = 0;
    if (*at < 0x80) {
        *unit = *at;
        return *at != 0;
    }
    if (*at >> 5 == 6)
        size = 2;
    else if (*at >> 4 == 14)
        size = 3;
    if (size == 0 || size > (size_t)(end - at))
        return 0;
    *unit = *at & (size == 2 ? 0x1f : 0x0f);
    for (size_t i = 1; i < size; i++) {
        if (at[i] >> 6 != 2)
            return 0;
        *unit = *unit << 6 | (at[i] & 0x3f);
    }
    return size;
}

bool check_utf8(Parser *parser, const uint8_t *text, size_t size)
{
    const uint8_t *at = text;
    const uint8_t *end = text + size;
    while (end - at >= 8 && is_plain_word(at))
        at += 8;
    if (size >= 8 && end - at < 8 && is_plain_word(end - 8))
        return true;
    while (at < end) {
        uint32_t unit = 0;
        size_t unit_size = decode_unit(at, end, &unit);
        bool overlong = (unit_size == 2 && unit != 0 && unit < 0x80) || (unit_size == 3 && unit < 0x800);
        if (unit_size == 0 || (overlong && parser->file->major_version >= JAVA_1_4_VERSION))
            return PARSER_MALFORMED(parser, "Illegal UTF8 string in constant pool");
        at += unit_size;
    }
    return true;
}

/* The text has passed check_utf8. */
static const uint8_t *decode_code_point(const uint8_t *at, const uint8_t *end, uint32_t *code_point)
{
    at += decode_unit(at, end, code_point);
    uint32_t low = 0;
    if (*code_point >> 10 != 0xd800 >> 10 || at == end || decode_unit(at, end, &low) != 3 || low >> 10 != 0xdc00 >> 10)
        return at;
    *code_point = 0x10000 + ((*code_point & 0x3ff) << 10 | (low & 0x3ff));
    return at + 3;
}

/* Before Java 5, a name is a Java identifier; in a class name, single slashes may stand anywhere but at the end.
 * Returns where the name stops, or NULL if there is none. */
static const uint8_t *skip_old_name(const uint8_t *start, const uint8_t *end, bool slashes)
{
    const uint8_t *at = start;
    while (at < end) {
        if (*at == '/' && slashes) {
            if (at > start && at[-1] == '/')
                return NULL;
            at++;
            continue;
        }
        uint32_t code_point = 0;
        const uint8_t *next = decode_code_point(at, end, &code_point);
        bool control = *at < ' ' || *at == 0x7f;
        if (control || !(at == start ? is_identifier_start(code_point) : is_identifier_part(code_point)))
            return at > start ? at : NULL;
        at = next;
    }
    return at > start && at[-1] != '/' ? at : NULL;
}

static bool is_unqualified_name(const uint8_t *start, const uint8_t *end, TextRole role)
{
    enum { ANY_NAME = AS_CLASS_NAME | AS_FIELD_NAME | AS_METHOD_NAME };
    static const uint8_t suspect_in[256] = {
        ['.'] = ANY_NAME, [';'] = ANY_NAME,       ['['] = ANY_NAME,
        ['/'] = ANY_NAME, ['<'] = AS_METHOD_NAME, ['>'] = AS_METHOD_NAME,
    };
    for (const uint8_t *at = start; at < end; at++) {
        if (!(suspect_in[*at] & role))
            continue;
        if (*at != '/' || role != AS_CLASS_NAME || at == start || at + 1 == end || at[1] == '/')
            return false;
    }
    return start < end;
}

static bool is_legal_name(const Parser *parser, Span text, TextRole role)
{
    const uint8_t *end = text.data + text.size;
    if (parser->file->major_version < JAVA_5_VERSION)
        return skip_old_name(text.data, end, role == AS_CLASS_NAME) == end;
    return is_unqualified_name(text.data, end, role);
}

/* Moves `*at` past a field descriptor, or sets it to NULL if none is there. False for the faults that have messages of
 * their own. */
static bool skip_field_descriptor(Parser *parser, const uint8_t **at, const uint8_t *end)
{
    const uint8_t *start = *at;
    const uint8_t *element = start;
    *at = NULL;
    while (element < end && *element == '[')
        element++;
    if (element - start > MAXIMUM_DIMENSIONS)
        return PARSER_MALFORMED(parser, "Array type descriptor has more than 255 dimensions");
    if (element == end)
        return true;
    const uint8_t *name = element + 1;
    const uint8_t *stop;
    switch (*element) {
    case 'Z':
    case 'B':
    case 'C':
    case 'S':
    case 'I':
    case 'J':
    case 'F':
    case 'D': *at = name; return true;
    case 'L': break;
    default: return true;
    }
    if (parser->file->major_version < JAVA_5_VERSION) {
        stop = skip_old_name(name, end, true);
    } else {
        stop = memchr(name, ';', (size_t)(end - name));
        if (stop && !is_unqualified_name(name, stop, AS_CLASS_NAME))
            return PARSER_MALFORMED(parser, "Class name is empty or contains illegal character in descriptor");
    }
    if (stop && stop < end && *stop == ';')
        *at = stop + 1;
    return true;
}

/* Whether the check can be skipped. A check that fails ends the parse, so the answer is noted in advance. */
static bool already_legal(Parser *parser, uint16_t index, TextRole role)
{
    bool legal = parser->options->trusted || (parser->facts[index].legal_as & role);
    parser->facts[index].legal_as |= role;
    return legal;
}

bool check_class_name(Parser *parser, uint16_t name)
{
    if (already_legal(parser, name, AS_CLASS_NAME))
        return true;
    Span text = classfile_text(parser->file, name);
    if (text.size > 0 && text.data[0] == '[') {
        const uint8_t *at = text.data;
        REQUIRE(skip_field_descriptor(parser, &at, text.data + text.size));
        if (at == text.data + text.size)
            return true;
    } else if (is_legal_name(parser, text, AS_CLASS_NAME)) {
        return true;
    }
    return PARSER_MALFORMED(parser, "Illegal class name \"%.*s\"", SPAN_ARGUMENTS(text));
}

bool check_field_name(Parser *parser, uint16_t name)
{
    if (already_legal(parser, name, AS_FIELD_NAME))
        return true;
    Span text = classfile_text(parser->file, name);
    if (is_legal_name(parser, text, AS_FIELD_NAME))
        return true;
    return PARSER_FAIL(parser, "Illegal field name \"%.*s\" in class %s", SPAN_ARGUMENTS(text), parser->class_name);
}

bool check_method_name(Parser *parser, uint16_t name)
{
    if (already_legal(parser, name, AS_METHOD_NAME))
        return true;
    Span text = classfile_text(parser->file, name);
    if (is_legal_name(parser, text, AS_METHOD_NAME) || span_equals(text, "<init>") || span_equals(text, "<clinit>"))
        return true;
    return PARSER_FAIL(parser, "Illegal method name \"%.*s\" in class %s", SPAN_ARGUMENTS(text), parser->class_name);
}

bool illegal_descriptor(Parser *parser, const char *subject, uint16_t name, uint16_t descriptor)
{
    Span name_text = name ? classfile_text(parser->file, name) : (Span){(const uint8_t *)"type", 4};
    Span text = classfile_text(parser->file, descriptor);
    return PARSER_FAIL(parser, "%s \"%.*s\" in class %s has illegal signature \"%.*s\"", subject,
                       SPAN_ARGUMENTS(name_text), parser->class_name, SPAN_ARGUMENTS(text));
}

bool check_field_descriptor(Parser *parser, uint16_t name, uint16_t descriptor)
{
    if (already_legal(parser, descriptor, AS_FIELD_DESCRIPTOR))
        return true;
    Span text = classfile_text(parser->file, descriptor);
    const uint8_t *at = text.data;
    REQUIRE(skip_field_descriptor(parser, &at, text.data + text.size));
    return at == text.data + text.size || illegal_descriptor(parser, "Field", name, descriptor);
}

bool check_method_descriptor(Parser *parser, uint16_t name, uint16_t descriptor)
{
    if (already_legal(parser, descriptor, AS_METHOD_DESCRIPTOR))
        return true;
    Span text = classfile_text(parser->file, descriptor);
    const uint8_t *end = text.data + text.size;
    const uint8_t *at = text.size > 0 && text.data[0] == '(' ? text.data + 1 : NULL;
    unsigned slots = 0;
    while (at && at < end && *at != ')') {
        slots += *at == 'J' || *at == 'D' ? 2 : 1;
        REQUIRE(skip_field_descriptor(parser, &at, end));
    }
    if (!at || at == end)
        return illegal_descriptor(parser, "Method", name, descriptor);
    parser->facts[descriptor].argument_slots = (uint16_t)MIN(slots, UINT16_MAX);
    at++;
    if (at < end && *at == 'V')
        at++;
    else
        REQUIRE(skip_field_descriptor(parser, &at, end));
    return at == end || illegal_descriptor(parser, "Method", name, descriptor);
}
