/* worker/classfile/member_attributes.c: the attributes of fields, methods and code (JVMS 4.7). */
#include "worker/classfile/attributes.h"
#include "worker/classfile/key_map.h"

enum { LOCAL_VARIABLE_SIZE = 10 };

static bool parse_constant_value(Parser *parser, MemberInfo *field, uint32_t length)
{
    if (length != 2)
        return PARSER_MALFORMED(parser, "Invalid ConstantValue field attribute length %u", length);
    REQUIRE(parser_u2(parser, &field->constant_value));
    unsigned index = field->constant_value;
    if (index == 0 || index >= parser->file->constant_count)
        return PARSER_MALFORMED(parser, "Bad initial value index %u in ConstantValue attribute", index);
    ConstantTag expected = CONSTANT_INTEGER;
    switch (field->descriptor->text[0]) {
    case '[': return PARSER_MALFORMED(parser, "Unable to set initial value %u", index);
    case 'L':
        return (parser_has(parser, index, CONSTANT_STRING) && symbol_equals(field->descriptor, "Ljava/lang/String;")) ||
               PARSER_MALFORMED(parser, "Bad string initial value");
    case 'J': expected = CONSTANT_LONG; break;
    case 'F': expected = CONSTANT_FLOAT; break;
    case 'D': expected = CONSTANT_DOUBLE; break;
    default: break;
    }
    return parser_has(parser, index, expected) || PARSER_MALFORMED(parser, "Inconsistent constant value type");
}

bool parse_field_attributes(Parser *parser, MemberInfo *field)
{
    AttributeList list = {.place = field->access & ACC_STATIC ? IN_STATIC_FIELD : IN_INSTANCE_FIELD};
    uint16_t count;
    REQUIRE(parser_u2(parser, &count));
    while (count--) {
        REQUIRE(attribute_begin(parser, &list));
        if (list.kind == ATTRIBUTE_CONSTANT_VALUE)
            REQUIRE(parse_constant_value(parser, field, list.length));
        else
            REQUIRE(attribute_parse_common(parser, &list, &field->access, &field->annotations));
    }
    return true;
}

static bool parse_handlers(Parser *parser, Code *code)
{
    const uint8_t *entry;
    REQUIRE(parser_table(parser, 8, &code->handler_count, &entry));
    if (code->handler_count == 0)
        return true;
    ExceptionHandler *handlers = POOL_NEW(parser->pool, ExceptionHandler, code->handler_count);
    code->handlers = handlers;
    for (unsigned i = 0; i < code->handler_count; i++, entry += 8) {
        ExceptionHandler handler = {bytes_u2(entry), bytes_u2(entry + 2), bytes_u2(entry + 4), bytes_u2(entry + 6)};
        if (handler.start >= handler.end || handler.end > code->length)
            return PARSER_MALFORMED(parser, "Illegal exception table range");
        if (handler.handler >= code->length)
            return PARSER_MALFORMED(parser, "Illegal exception table handler");
        if (handler.catch_type && !parser_has(parser, handler.catch_type, CONSTANT_CLASS))
            return PARSER_MALFORMED(parser, "Catch type in exception table has bad constant type");
        handlers[i] = handler;
    }
    return true;
}

static bool parse_line_numbers(Parser *parser, const Code *code, uint32_t length)
{
    uint16_t count;
    const uint8_t *entry;
    REQUIRE(parser_u2(parser, &count));
    if (length != 2 + count * 4U)
        return PARSER_MALFORMED(parser, "LineNumberTable attribute has wrong length");
    REQUIRE(parser_take(parser, length - 2, &entry));
    for (; count > 0 && !parser->options->trusted; count--, entry += 4) {
        if (bytes_u2(entry) >= code->length)
            return PARSER_MALFORMED(parser, "Invalid pc in LineNumberTable");
    }
    return true;
}

static bool check_local_variable(Parser *parser, const Code *code, AttributeKind kind, const uint8_t *entry)
{
    const char *table = attribute_name(kind);
    unsigned start = bytes_u2(entry);
    unsigned length = bytes_u2(entry + 2);
    uint16_t name = bytes_u2(entry + 4);
    uint16_t descriptor = bytes_u2(entry + 6);
    unsigned local = bytes_u2(entry + 8);
    if (start >= code->length)
        return PARSER_MALFORMED(parser, "Invalid start_pc %u in %s", start, table);
    if (start + length > code->length)
        return PARSER_MALFORMED(parser, "Invalid length %u in %s", length, table);
    if (!parser_has(parser, name, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Name index %u in %s has bad constant type", name, table);
    if (!parser_has(parser, descriptor, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Signature index %u in %s has bad constant type", descriptor, table);
    REQUIRE(check_field_name(parser, name));
    unsigned slots = 1;
    if (kind == ATTRIBUTE_LOCAL_VARIABLES) {
        REQUIRE(check_field_descriptor(parser, name, descriptor));
        Span text = classfile_text(parser->file, descriptor);
        slots += span_equals(text, "J") || span_equals(text, "D");
    }
    return local + slots <= code->max_locals || PARSER_MALFORMED(parser, "Invalid index %u in %s", local, table);
}

static bool parse_local_variables(Parser *parser, const Code *code, const AttributeList *list, size_t *variable_count)
{
    uint16_t count;
    const uint8_t *entry;
    REQUIRE(parser_u2(parser, &count));
    if (list->length != 2U + count * LOCAL_VARIABLE_SIZE)
        return PARSER_MALFORMED(parser, "%s has wrong length", attribute_name(list->kind));
    REQUIRE(parser_take(parser, list->length - 2, &entry));
    if (list->kind == ATTRIBUTE_LOCAL_VARIABLES)
        *variable_count += count;
    for (; count > 0; count--, entry += LOCAL_VARIABLE_SIZE)
        REQUIRE(check_local_variable(parser, code, list->kind, entry));
    return true;
}

/* Enters the variables of every table of `kind`. Each is declared once, and may then be given a generic type once. */
static bool enter_local_variables(Parser *parser, const Code *code, AttributeKind kind, KeyMap *variables)
{
    enum { UNSEEN, DECLARED, TYPED };
    uint32_t expected = kind == ATTRIBUTE_LOCAL_VARIABLES ? UNSEEN : DECLARED;
    for (AttributeWalk walk = attribute_walk(classfile_code_attributes(code)); attribute_walk_next(&walk);) {
        if (parser->facts[walk.name].attribute != kind + 1)
            continue;
        for (uint32_t at = 2; at < walk.body.size; at += LOCAL_VARIABLE_SIZE) {
            const uint8_t *entry = walk.body.data + at;
            uint16_t name = bytes_u2(entry + 4);
            uint64_t key = (uint64_t)(uint32_t)bytes_s4(entry) << 32 | (uint32_t)name << 16 | bytes_u2(entry + 8);
            uint32_t *state = key_map_at(variables, key);
            if (*state == expected) {
                ++*state;
                continue;
            }
            Span text = classfile_text(parser->file, name);
            if (*state == UNSEEN)
                return PARSER_FAIL(parser, "LVTT entry for '%.*s' in class file %s does not match any LVT entry",
                                   SPAN_ARGUMENTS(text), parser->class_name);
            return PARSER_MALFORMED(parser, "Duplicated %s attribute entry for '%.*s'", attribute_name(kind),
                                    SPAN_ARGUMENTS(text));
        }
    }
    return true;
}

static bool check_distinct_variables(Parser *parser, const Code *code, size_t count)
{
    if (count == 0 || parser->options->trusted || parser->file->major_version < JAVA_5_VERSION)
        return true;
    KeyMap variables;
    if (!key_map_open(&variables, count))
        return PARSER_OUT_OF_MEMORY(parser);
    bool distinct = enter_local_variables(parser, code, ATTRIBUTE_LOCAL_VARIABLES, &variables) &&
                    enter_local_variables(parser, code, ATTRIBUTE_LOCAL_VARIABLE_TYPES, &variables);
    key_map_close(&variables);
    return distinct;
}

static bool parse_code_attributes(Parser *parser, const Code *code, size_t *variable_count)
{
    AttributeList list = {.place = IN_CODE};
    uint16_t count;
    const uint8_t *body;
    REQUIRE(parser_u2(parser, &count));
    while (count--) {
        REQUIRE(attribute_begin(parser, &list));
        switch (list.kind) {
        case ATTRIBUTE_LINE_NUMBERS: REQUIRE(parse_line_numbers(parser, code, list.length)); break;
        case ATTRIBUTE_LOCAL_VARIABLES:
        case ATTRIBUTE_LOCAL_VARIABLE_TYPES: REQUIRE(parse_local_variables(parser, code, &list, variable_count)); break;
        default: REQUIRE(parser_take(parser, list.length, &body));
        }
    }
    return true;
}

static bool parse_code(Parser *parser, MethodInfo *method, uint32_t length, unsigned argument_slots)
{
    Code *code = &method->code;
    const uint8_t *head;
    if (method->member.access & (ACC_NATIVE | ACC_ABSTRACT))
        return PARSER_MALFORMED(parser, "Code attribute in native or abstract methods");
    REQUIRE(parser_take(parser, 8, &head));
    code->max_stack = bytes_u2(head);
    code->max_locals = bytes_u2(head + 2);
    uint32_t code_length = (uint32_t)bytes_s4(head + 4);
    if (argument_slots > code->max_locals)
        return PARSER_MALFORMED(parser, "Arguments can't fit into locals");
    if (code_length == 0 || code_length > UINT16_MAX)
        return PARSER_MALFORMED(parser, "Invalid method Code length %u", code_length);
    code->length = (uint16_t)code_length;
    size_t variable_count = 0;
    REQUIRE(parser_take(parser, code_length, &code->bytes) && parse_handlers(parser, code) &&
            parse_code_attributes(parser, code, &variable_count));
    if ((size_t)(parser->next - head) != length)
        return PARSER_MALFORMED(parser, "Code segment has wrong length");
    return check_distinct_variables(parser, code, variable_count);
}

static bool parse_exceptions(Parser *parser, uint32_t length)
{
    uint16_t count;
    const uint8_t *entries;
    REQUIRE(parser_table(parser, 2, &count, &entries));
    for (size_t i = 0; i < count; i++) {
        uint16_t index = bytes_u2(entries + 2 * i);
        if (!parser_has(parser, index, CONSTANT_CLASS))
            return PARSER_MALFORMED(parser, "Exception name has bad type at constant pool %u", index);
    }
    return length == 2 + count * 2U || PARSER_MALFORMED(parser, "Exceptions attribute has wrong length");
}

static bool parse_method_parameters(Parser *parser, uint32_t length)
{
    const uint8_t *bytes;
    REQUIRE(parser_take(parser, 1, &bytes));
    if (length != 1 + *bytes * 4U)
        return PARSER_FAIL(parser, "Invalid MethodParameters method attribute length %u in class file", length);
    return parser_take(parser, length - 1, &bytes);
}

bool parse_method_attributes(Parser *parser, MethodInfo *method, unsigned argument_slots)
{
    AttributeList list = {.place = IN_METHOD};
    MemberInfo *member = &method->member;
    uint16_t count;
    REQUIRE(parser_u2(parser, &count));
    while (count--) {
        REQUIRE(attribute_begin(parser, &list));
        switch (list.kind) {
        case ATTRIBUTE_CODE: REQUIRE(parse_code(parser, method, list.length, argument_slots)); break;
        case ATTRIBUTE_EXCEPTIONS: REQUIRE(parse_exceptions(parser, list.length)); break;
        case ATTRIBUTE_METHOD_PARAMETERS: REQUIRE(parse_method_parameters(parser, list.length)); break;
        default: REQUIRE(attribute_parse_common(parser, &list, &member->access, &member->annotations));
        }
    }
    return method->code.bytes || (member->access & (ACC_NATIVE | ACC_ABSTRACT)) ||
           PARSER_MALFORMED(parser, "Absent Code attribute in method that is not native or abstract");
}
