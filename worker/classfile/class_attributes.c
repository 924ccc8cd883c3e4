/* worker/classfile/class_attributes.c: the attributes of a class and of its record components (JVMS 4.7). */
#include "worker/classfile/attributes.h"
#include "worker/classfile/key_map.h"

enum { INNER_CLASS_SIZE = 8 };

static bool parse_source_file(Parser *parser, uint32_t length)
{
    uint16_t index;
    if (length != 2)
        return PARSER_MALFORMED(parser, "Wrong SourceFile attribute length");
    REQUIRE(parser_u2(parser, &index));
    return parser_has(parser, index, CONSTANT_UTF8) ||
           PARSER_MALFORMED(parser, "Invalid SourceFile attribute at constant pool index %u", index);
}

static bool parse_enclosing_method(Parser *parser, uint32_t length)
{
    const uint8_t *body;
    if (length != 4)
        return PARSER_MALFORMED(parser, "Wrong EnclosingMethod attribute length %u", length);
    REQUIRE(parser_take(parser, 4, &body));
    uint16_t owner = bytes_u2(body);
    uint16_t method = bytes_u2(body + 2);
    if (owner == 0)
        return PARSER_MALFORMED(parser, "Invalid class index in EnclosingMethod attribute");
    if (!parser_has(parser, owner, CONSTANT_CLASS))
        return PARSER_MALFORMED(parser, "Invalid or out-of-bounds class index in EnclosingMethod attribute");
    return method == 0 || parser_has(parser, method, CONSTANT_NAME_AND_TYPE) ||
           PARSER_MALFORMED(parser, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static bool parse_nest_host(Parser *parser, const AttributeList *list)
{
    uint16_t index;
    if (attribute_was_seen(list, ATTRIBUTE_NEST_MEMBERS))
        return PARSER_MALFORMED(parser, "Conflicting NestMembers and NestHost attributes");
    if (list->length != 2)
        return PARSER_MALFORMED(parser, "Wrong NestHost attribute length");
    REQUIRE(parser_u2(parser, &index));
    return parser_has(parser, index, CONSTANT_CLASS) ||
           PARSER_MALFORMED(parser, "Nest-host class_info_index %u has bad constant type", index);
}

static bool is_loadable(ConstantTag tag)
{
    return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
           (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
}

static bool parse_bootstrap(Parser *parser, const uint8_t *end)
{
    const uint8_t *head;
    const uint8_t *arguments;
    REQUIRE(parser_take(parser, 4, &head));
    uint16_t method = bytes_u2(head);
    size_t count = bytes_u2(head + 2);
    if (!parser_has(parser, method, CONSTANT_METHOD_HANDLE))
        return PARSER_MALFORMED(parser, "bootstrap_method_index %u has bad constant type", method);
    if ((ptrdiff_t)(2 * count) > end - parser->next)
        return PARSER_MALFORMED(parser,
                                "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    REQUIRE(parser_take(parser, 2 * count, &arguments));
    for (size_t i = 0; i < count; i++) {
        uint16_t index = bytes_u2(arguments + 2 * i);
        if (!is_loadable(classfile_tag(parser->file, index)))
            return PARSER_MALFORMED(parser, "argument_index %u has bad constant type", index);
    }
    return true;
}

static bool parse_bootstraps(Parser *parser, uint32_t length)
{
    ClassFile *file = parser->file;
    if (length < 2)
        return PARSER_MALFORMED(parser, "Invalid BootstrapMethods attribute length %u", length);
    if (length > parser->left)
        return PARSER_FAIL(parser, "Truncated class file");
    const uint8_t *end = parser->next + length;
    REQUIRE(parser_u2(parser, &file->bootstrap_count));
    if (file->bootstrap_count < parser->bootstraps_needed)
        return PARSER_MALFORMED(parser, "Short length on BootstrapMethods");
    const uint8_t **bootstraps = POOL_NEW(parser->pool, const uint8_t *, file->bootstrap_count);
    file->bootstraps = bootstraps;
    for (unsigned i = 0; i < file->bootstrap_count; i++) {
        bootstraps[i] = parser->next;
        REQUIRE(parse_bootstrap(parser, end));
    }
    return parser->next == end || PARSER_MALFORMED(parser, "Bad length on BootstrapMethods");
}

/* Returns the entry's bytes as one number, with its access flags as the VM sees them. */
static bool check_inner_class(Parser *parser, const uint8_t *entry, uint64_t *identity)
{
    uint16_t inner = bytes_u2(entry);
    uint16_t outer = bytes_u2(entry + 2);
    uint16_t name = bytes_u2(entry + 4);
    uint16_t access = bytes_u2(entry + 6);
    if (!parser_has(parser, inner, CONSTANT_CLASS))
        return PARSER_MALFORMED(parser, "inner_class_info_index %u has bad constant type", inner);
    if (outer && !parser_has(parser, outer, CONSTANT_CLASS))
        return PARSER_MALFORMED(parser, "outer_class_info_index %u has bad constant type", outer);
    if (outer && classfile_text(parser->file, outer).data[0] == '[')
        return PARSER_MALFORMED(parser, "Outer class is an array class");
    if (name && !parser_has(parser, name, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "inner_name_index %u has bad constant type", name);
    if (inner == outer)
        return PARSER_MALFORMED(parser, "Class is both outer and inner class");
    REQUIRE(check_class_access(parser, &access, true));
    *identity = (uint64_t)inner << 48 | (uint64_t)outer << 32 | (uint64_t)name << 16 | access;
    return true;
}

/* The entries of InnerClasses, numbered from 1. The map's keys are one of these tags plus a number. */
typedef struct {
    Parser *parser;
    const uint8_t *entries;
    KeyMap map;
} InnerClasses;

#define FIRST_WITH_NAME ((uint64_t)1 << 32)
#define FIRST_WITH_INDEX ((uint64_t)2 << 32)
#define SECOND_WITH_INDEX ((uint64_t)3 << 32)
#define REACHED_FROM ((uint64_t)4 << 32)

static const uint8_t *inner_entry(const InnerClasses *table, uint32_t number)
{
    return table->entries + (size_t)(number - 1) * INNER_CLASS_SIZE;
}

static uint32_t *first_with_name(InnerClasses *table, uint16_t index)
{
    return key_map_at(&table->map, FIRST_WITH_NAME + metadata_id(classfile_symbol(table->parser->file, index)));
}

/* Whether the chain of outer classes from an entry never ends. Those of all earlier entries do end. */
static bool is_circular(InnerClasses *table, uint32_t start)
{
    for (uint32_t number = start; number;) {
        uint32_t *reached_from = key_map_at(&table->map, REACHED_FROM + number);
        if (*reached_from)
            return *reached_from == start;
        *reached_from = start;
        uint16_t outer = bytes_u2(inner_entry(table, number) + 2);
        number = outer ? *first_with_name(table, outer) : 0;
    }
    return false;
}

/* HotSpot refuses an entry that is repeated exactly. It ignores the attribute if it meets a cycle or two different
 * entries for one class first. */
static bool check_inner_class_graph(InnerClasses *table, uint32_t count)
{
    Parser *parser = table->parser;
    for (uint32_t number = 1; number <= count; number++) {
        uint16_t inner = bytes_u2(inner_entry(table, number));
        uint32_t *first = first_with_name(table, inner);
        *first = *first ? *first : number;
        first = key_map_at(&table->map, FIRST_WITH_INDEX + inner);
        if (*first)
            first = key_map_at(&table->map, SECOND_WITH_INDEX + inner);
        *first = *first ? *first : number;
    }
    for (uint32_t number = 1; number <= count && !parser->file->inner_classes_ignored; number++) {
        const uint8_t *entry = inner_entry(table, number);
        uint32_t second = *key_map_at(&table->map, SECOND_WITH_INDEX + bytes_u2(entry));
        bool circular = is_circular(table, number);
        parser->file->inner_classes_ignored = circular || second;
        if (circular || !second || parser->file->major_version < JAVA_5_VERSION)
            continue;
        uint64_t identities[2];
        REQUIRE(check_inner_class(parser, entry, &identities[0]) &&
                check_inner_class(parser, inner_entry(table, second), &identities[1]));
        if (identities[0] == identities[1])
            return PARSER_MALFORMED(parser, "Duplicate entry in InnerClasses attribute");
    }
    return true;
}

static bool parse_inner_classes(Parser *parser, uint32_t length)
{
    InnerClasses table;
    uint16_t count;
    uint64_t identity;
    table.parser = parser;
    REQUIRE(parser_table(parser, INNER_CLASS_SIZE, &count, &table.entries));
    for (uint32_t number = 1; number <= count; number++)
        REQUIRE(check_inner_class(parser, inner_entry(&table, number), &identity));
    if (!parser->options->trusted) {
        if (!key_map_open(&table.map, (size_t)count * 3))
            return PARSER_OUT_OF_MEMORY(parser);
        bool legal = check_inner_class_graph(&table, count);
        key_map_close(&table.map);
        REQUIRE(legal);
    }
    return length == 2U + count * INNER_CLASS_SIZE || parser->file->major_version < JAVA_5_VERSION ||
           PARSER_MALFORMED(parser, "Wrong InnerClasses attribute length");
}

static bool parse_class_list(Parser *parser, AttributeKind kind, uint32_t length)
{
    uint16_t count;
    const uint8_t *entries;
    REQUIRE(parser_table(parser, 2, &count, &entries));
    for (size_t i = 0; i < count; i++) {
        uint16_t index = bytes_u2(entries + 2 * i);
        if (!parser_has(parser, index, CONSTANT_CLASS))
            return PARSER_MALFORMED(parser, "%s class_info_index %u has bad constant type",
                                    kind == ATTRIBUTE_NEST_MEMBERS ? "Nest member" : "Permitted subclass", index);
    }
    return length == 2 + count * 2U || PARSER_MALFORMED(parser, "Wrong %s attribute length", attribute_name(kind));
}

static bool parse_component(Parser *parser)
{
    const uint8_t *head;
    REQUIRE(parser_take(parser, 6, &head));
    uint16_t name = bytes_u2(head);
    uint16_t descriptor = bytes_u2(head + 2);
    if (!parser_has(parser, name, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Invalid constant pool index %u for name in Record attribute", name);
    REQUIRE(check_field_name(parser, name));
    if (!parser_has(parser, descriptor, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Invalid constant pool index %u for descriptor in Record attribute",
                                descriptor);
    REQUIRE(check_field_descriptor(parser, name, descriptor));
    AttributeList list = {.place = IN_COMPONENT};
    uint16_t access = 0;
    for (unsigned count = bytes_u2(head + 4); count > 0; count--)
        REQUIRE(attribute_begin(parser, &list) && attribute_parse_common(parser, &list, &access, NULL));
    return true;
}

static bool parse_record(Parser *parser, uint32_t length)
{
    const uint8_t *start = parser->next;
    uint16_t count;
    REQUIRE(parser_u2(parser, &count));
    while (count--)
        REQUIRE(parse_component(parser));
    return (size_t)(parser->next - start) == length || PARSER_MALFORMED(parser, "Record attribute has wrong length");
}

/* These bodies are checked after the whole list, in this order. */
static const AttributeKind deferred_kinds[] = {ATTRIBUTE_INNER_CLASSES, ATTRIBUTE_NEST_MEMBERS, ATTRIBUTE_RECORD,
                                               ATTRIBUTE_PERMITTED_SUBCLASSES};

static bool parse_deferred(const Parser *outer, AttributeKind kind)
{
    Span body = classfile_attribute(outer->file, outer->file->attributes, attribute_name(kind));
    Parser parser = *outer;
    parser.left += (size_t)(parser.next - body.data);
    parser.next = body.data;
    switch (kind) {
    case ATTRIBUTE_INNER_CLASSES: return parse_inner_classes(&parser, body.size);
    case ATTRIBUTE_RECORD: return parse_record(&parser, body.size);
    default: return parse_class_list(&parser, kind, body.size);
    }
}

static bool parse_class_attribute(Parser *parser, const AttributeList *list)
{
    switch (list->kind) {
    case ATTRIBUTE_SOURCE_FILE: return parse_source_file(parser, list->length);
    case ATTRIBUTE_ENCLOSING_METHOD: return parse_enclosing_method(parser, list->length);
    case ATTRIBUTE_BOOTSTRAP_METHODS: return parse_bootstraps(parser, list->length);
    case ATTRIBUTE_NEST_HOST: return parse_nest_host(parser, list);
    case ATTRIBUTE_NEST_MEMBERS:
        if (attribute_was_seen(list, ATTRIBUTE_NEST_HOST))
            return PARSER_MALFORMED(parser, "Conflicting NestHost and NestMembers attributes");
        break;
    case ATTRIBUTE_PERMITTED_SUBCLASSES:
        if (parser->file->access & ACC_FINAL)
            return PARSER_FAIL(parser, "PermittedSubclasses attribute in final class file %s", parser->class_name);
        break;
    default: break;
    }
    return attribute_parse_common(parser, list, &parser->file->access, &parser->file->annotations);
}

bool parse_class_attributes(Parser *parser)
{
    AttributeList list = {.place = IN_CLASS};
    uint16_t count;
    parser->file->attributes = parser->next;
    REQUIRE(parser_u2(parser, &count));
    while (count--)
        REQUIRE(attribute_begin(parser, &list) && parse_class_attribute(parser, &list));
    for (size_t i = 0; i < COUNT_OF(deferred_kinds); i++) {
        if (attribute_was_seen(&list, deferred_kinds[i]))
            REQUIRE(parse_deferred(parser, deferred_kinds[i]));
    }
    return parser->bootstraps_needed == 0 || attribute_was_seen(&list, ATTRIBUTE_BOOTSTRAP_METHODS) ||
           PARSER_MALFORMED(parser, "Missing BootstrapMethods attribute");
}
