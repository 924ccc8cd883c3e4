#include "worker/classfile/attributes.h"

typedef struct {
    const char *name;
    uint8_t name_length;
    uint8_t first_version;
    uint8_t places;
    bool repeats;
} AttributeRule;

#define ATTRIBUTE_AS_RULE(kind, name, ...) {name, sizeof(name) - 1, __VA_ARGS__},
static const AttributeRule rules[] = {ATTRIBUTES(ATTRIBUTE_AS_RULE){.repeats = true}};

AttributeKind attribute_kind(const ClassFile *file, Span name)
{
    for (AttributeKind kind = 0; kind < ATTRIBUTE_UNKNOWN; kind++) {
        const AttributeRule *rule = &rules[kind];
        if (rule->name_length == name.size && memcmp(rule->name, name.data, name.size) == 0)
            return file->major_version >= rule->first_version ? kind : ATTRIBUTE_UNKNOWN;
    }
    return ATTRIBUTE_UNKNOWN;
}

const char *attribute_name(AttributeKind kind)
{
    return rules[kind].name;
}

static COLD bool bad_name(Parser *parser, AttributePlace place, unsigned index)
{
    switch (place) {
    case IN_CLASS: return PARSER_MALFORMED(parser, "Attribute name has bad constant pool index %u", index);
    case IN_METHOD: return PARSER_MALFORMED(parser, "Invalid method attribute name index %u", index);
    case IN_CODE: return PARSER_MALFORMED(parser, "Invalid code attribute name index %u", index);
    case IN_COMPONENT: return PARSER_MALFORMED(parser, "Invalid Record attribute name index %u", index);
    default: return PARSER_MALFORMED(parser, "Invalid field attribute index %u", index);
    }
}

static COLD bool repeated(Parser *parser, const AttributeList *list)
{
    const char *owner = " for field";
    switch (list->kind) {
    case ATTRIBUTE_CONSTANT_VALUE: return PARSER_MALFORMED(parser, "Duplicate ConstantValue attribute");
    case ATTRIBUTE_CODE:
    case ATTRIBUTE_STACK_MAP:
    case ATTRIBUTE_EXCEPTIONS:
    case ATTRIBUTE_METHOD_PARAMETERS: owner = ""; break;
    default:
        if (list->place == IN_CLASS)
            owner = "";
        else if (list->place == IN_METHOD)
            owner = " for method";
        else if (list->place == IN_COMPONENT)
            owner = " for Record component";
    }
    return PARSER_MALFORMED(parser, "Multiple %s attributes%s", attribute_name(list->kind), owner);
}

bool attribute_begin(Parser *parser, AttributeList *list)
{
    const uint8_t *head;
    REQUIRE(parser_take(parser, 6, &head));
    uint16_t name = bytes_u2(head);
    if (!parser_has(parser, name, CONSTANT_UTF8))
        return bad_name(parser, list->place, name);
    TextFacts *facts = &parser->facts[name];
    if (!facts->attribute)
        facts->attribute = (uint8_t)(attribute_kind(parser->file, classfile_text(parser->file, name)) + 1);
    AttributeKind kind = facts->attribute - 1;
    list->kind = rules[kind].places & list->place ? kind : ATTRIBUTE_UNKNOWN;
    list->length = (uint32_t)bytes_s4(head + 2);
    if (attribute_was_seen(list, list->kind) && !rules[list->kind].repeats)
        return repeated(parser, list);
    list->seen |= 1U << list->kind;
    return true;
}

static COLD bool bad_signature_length(Parser *parser, const AttributeList *list)
{
    switch (list->place) {
    case IN_CLASS: return PARSER_MALFORMED(parser, "Wrong Signature attribute length %u", list->length);
    case IN_METHOD: return PARSER_MALFORMED(parser, "Invalid Signature attribute length %u", list->length);
    case IN_COMPONENT:
        return PARSER_MALFORMED(parser, "Invalid Signature attribute length %u in Record component", list->length);
    default: return PARSER_MALFORMED(parser, "Wrong size %u for field's Signature attribute", list->length);
    }
}

static bool parse_signature(Parser *parser, const AttributeList *list)
{
    uint16_t index;
    if (list->length != 2)
        return bad_signature_length(parser, list);
    REQUIRE(parser_u2(parser, &index));
    if (parser_has(parser, index, CONSTANT_UTF8))
        return true;
    if (list->place == IN_CLASS)
        return PARSER_MALFORMED(parser, "Invalid constant pool index %u in Signature attribute", index);
    return PARSER_MALFORMED(parser, "Invalid Signature attribute at constant pool index %u", index);
}

static bool check_marker(Parser *parser, const AttributeList *list)
{
    if (list->length == 0)
        return true;
    const char *owner = "field";
    if (list->place == IN_CLASS)
        owner = "classfile";
    else if (list->place == IN_METHOD)
        owner = "method";
    return PARSER_MALFORMED(parser, "Invalid %s %s attribute length %u", attribute_name(list->kind), owner,
                            list->length);
}

bool attribute_parse_common(Parser *parser, const AttributeList *list, uint16_t *access, uint16_t *annotations)
{
    Span body = {.size = list->length};
    switch (list->kind) {
    case ATTRIBUTE_SIGNATURE: return parse_signature(parser, list);
    case ATTRIBUTE_SYNTHETIC: *access |= ACC_SYNTHETIC; return check_marker(parser, list);
    case ATTRIBUTE_DEPRECATED: return check_marker(parser, list);
    default: REQUIRE(parser_take(parser, body.size, &body.data));
    }
    if (list->kind == ATTRIBUTE_VISIBLE_ANNOTATIONS && annotations && parser->options->vm_annotations)
        *annotations = find_vm_annotations(parser->file, body);
    return true;
}
