/* worker/classfile/parser.c: the outline of a class file, and its fields and methods (JVMS 4.1, 4.5, 4.6). */
#include "worker/classfile/parser.h"

#include "worker/classfile/key_map.h"

#include <stdarg.h>
#include <stdio.h>

#define CLASS_MAGIC 0xcafebabeU
#define VERSION_ERROR "java/lang/UnsupportedClassVersionError"

enum { PREVIEW_MINOR_VERSION = 65535, MAXIMUM_ARGUMENT_SLOTS = 255 };

void parser_report(Parser *parser, const char *exception, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    parser->error->exception = exception;
    (void)vsnprintf(parser->error->message, sizeof parser->error->message, format, arguments);
    va_end(arguments);
}

static bool check_version(Parser *parser)
{
    const char *name = parser->class_name;
    unsigned major = parser->file->major_version;
    unsigned minor = parser->file->minor_version;
    if (major < JAVA_1_VERSION)
        return PARSER_THROW(parser, VERSION_ERROR,
                            "%s (class file version %u.%u) was compiled with an invalid major version", name, major,
                            minor);
    if (major > JAVA_NEWEST_VERSION)
        return PARSER_THROW(parser, VERSION_ERROR,
                            "%s has been compiled by a more recent version of the Java Runtime (class file version "
                            "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
                            name, major, minor, JAVA_NEWEST_VERSION);
    if (major < JAVA_12_VERSION || minor == 0)
        return true;
    if (minor != PREVIEW_MINOR_VERSION)
        return PARSER_THROW(parser, VERSION_ERROR,
                            "%s (class file version %u.%u) was compiled with an invalid non-zero minor version", name,
                            major, minor);
    if (major != JAVA_NEWEST_VERSION)
        return PARSER_THROW(parser, VERSION_ERROR,
                            "%s (class file version %u.%u) was compiled with preview features that are unsupported. "
                            "This version of the Java Runtime only recognizes preview features for class file version "
                            "%u.%u",
                            name, major, minor, JAVA_NEWEST_VERSION, PREVIEW_MINOR_VERSION);
    return parser->options->enable_preview ||
           PARSER_THROW(parser, VERSION_ERROR,
                        "Preview features are not enabled for %s (class file version %u.%u). Try running with "
                        "'--enable-preview'",
                        name, major, minor);
}

static bool parse_version(Parser *parser)
{
    const uint8_t *head;
    REQUIRE(parser_take(parser, 8, &head));
    if ((uint32_t)bytes_s4(head) != CLASS_MAGIC)
        return PARSER_MALFORMED(parser, "Incompatible magic value %u", (uint32_t)bytes_s4(head));
    parser->file->minor_version = bytes_u2(head + 4);
    parser->file->major_version = bytes_u2(head + 6);
    return check_version(parser);
}

static bool parse_identity(Parser *parser)
{
    ClassFile *file = parser->file;
    const uint8_t *head;
    REQUIRE(parser_take(parser, 8, &head));
    file->access = bytes_u2(head);
    file->this_class = bytes_u2(head + 2);
    file->super_class = bytes_u2(head + 4);
    file->interface_count = bytes_u2(head + 6);
    REQUIRE(check_class_access(parser, &file->access, false));
    if (parser->module_tag)
        return PARSER_MALFORMED(parser, "Unknown constant tag %u", parser->module_tag);
    if (!parser_has(parser, file->this_class, CONSTANT_CLASS))
        return PARSER_MALFORMED(parser, "Invalid this class index %u in constant pool", file->this_class);
    const Symbol *name = classfile_symbol(file, file->this_class);
    if (name->text[0] == '[')
        return PARSER_MALFORMED(parser, "Bad class name");
    if (!parser->options->name)
        parser->class_name = name->text;
    if (file->super_class == 0 && symbol_equals(name, "java/lang/Object"))
        return true;
    if (!parser_has(parser, file->super_class, CONSTANT_CLASS))
        return PARSER_MALFORMED(parser, "Invalid superclass index %u", file->super_class);
    return classfile_symbol(file, file->super_class)->text[0] != '[' || PARSER_MALFORMED(parser, "Bad superclass name");
}

/* The name and descriptor of the `index`th of some list; the descriptor is NULL for an interface. */
typedef MemberInfo (*Declaration)(const ClassFile *file, unsigned index);

static MemberInfo interface_at(const ClassFile *file, unsigned index)
{
    return (MemberInfo){.name = classfile_symbol(file, file->interfaces[index])};
}

static MemberInfo field_at(const ClassFile *file, unsigned index)
{
    return file->fields[index];
}

static MemberInfo method_at(const ClassFile *file, unsigned index)
{
    return file->methods[index].member;
}

static ALWAYS_INLINE bool check_distinct(Parser *parser, const char *what, unsigned count, Declaration declaration_at)
{
    if (count < 2 || parser->options->trusted)
        return true;
    KeyMap seen;
    if (!key_map_open(&seen, count))
        return PARSER_OUT_OF_MEMORY(parser);
    MemberInfo member;
    bool repeated = false;
    for (unsigned i = 0; i < count && !repeated; i++) {
        member = declaration_at(parser->file, i);
        repeated = (*key_map_at(&seen, (uint64_t)metadata_id(member.name) << 32 | metadata_id(member.descriptor)))++;
    }
    key_map_close(&seen);
    if (!repeated)
        return true;
    if (!member.descriptor)
        return PARSER_MALFORMED(parser, "Duplicate %s name \"%s\"", what, member.name->text);
    return PARSER_MALFORMED(parser, "Duplicate %s name \"%s\" with signature \"%s\"", what, member.name->text,
                            member.descriptor->text);
}

static bool parse_interfaces(Parser *parser)
{
    ClassFile *file = parser->file;
    uint16_t *interfaces = POOL_NEW(parser->pool, uint16_t, file->interface_count);
    file->interfaces = interfaces;
    for (unsigned i = 0; i < file->interface_count; i++) {
        REQUIRE(parser_u2(parser, &interfaces[i]));
        if (!parser_has(parser, interfaces[i], CONSTANT_CLASS))
            return PARSER_MALFORMED(parser, "Interface name has bad constant pool index %u", interfaces[i]);
        if (classfile_symbol(file, interfaces[i])->text[0] == '[')
            return PARSER_MALFORMED(parser, "Bad interface name");
    }
    return check_distinct(parser, "interface", file->interface_count, interface_at);
}

static bool parse_field(Parser *parser, MemberInfo *field)
{
    const uint8_t *head;
    REQUIRE(parser_take(parser, 6, &head));
    uint16_t name = bytes_u2(head + 2);
    uint16_t descriptor = bytes_u2(head + 4);
    field->access = bytes_u2(head);
    REQUIRE(check_field_access(parser, &field->access));
    if (!parser_has(parser, name, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Invalid constant pool index %u for field name", name);
    REQUIRE(check_field_name(parser, name));
    if (!parser_has(parser, descriptor, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Invalid constant pool index %u for field signature", descriptor);
    REQUIRE(check_field_descriptor(parser, name, descriptor));
    field->name = classfile_symbol(parser->file, name);
    field->descriptor = classfile_symbol(parser->file, descriptor);
    field->attributes = parser->next;
    return parse_field_attributes(parser, field);
}

/* Initializers return nothing, and since Java 7 a class's initializer takes nothing. */
static bool suits_name(const Parser *parser, const MemberInfo *method)
{
    const Symbol *descriptor = method->descriptor;
    if (method->name->text[0] != '<')
        return true;
    if (parser->file->major_version >= JAVA_7_VERSION && symbol_equals(method->name, "<clinit>"))
        return symbol_equals(descriptor, "()V");
    return descriptor->length > 0 && descriptor->text[descriptor->length - 1] == 'V';
}

static bool parse_method(Parser *parser, MethodInfo *method)
{
    MemberInfo *member = &method->member;
    const uint8_t *head;
    REQUIRE(parser_take(parser, 6, &head));
    uint16_t name = bytes_u2(head + 2);
    uint16_t descriptor = bytes_u2(head + 4);
    if (!parser_has(parser, name, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Illegal constant pool index %u for method name", name);
    REQUIRE(check_method_name(parser, name));
    if (!parser_has(parser, descriptor, CONSTANT_UTF8))
        return PARSER_MALFORMED(parser, "Illegal constant pool index %u for method signature", descriptor);
    member->name = classfile_symbol(parser->file, name);
    member->descriptor = classfile_symbol(parser->file, descriptor);
    member->access = bytes_u2(head);
    member->attributes = parser->next;
    REQUIRE(check_method_access(parser, &member->access, member->name));
    if (!suits_name(parser, member))
        return illegal_descriptor(parser, "Method", name, descriptor);
    REQUIRE(check_method_descriptor(parser, name, descriptor));
    unsigned argument_slots = parser->facts[descriptor].argument_slots + !(member->access & ACC_STATIC);
    if (argument_slots > MAXIMUM_ARGUMENT_SLOTS)
        return PARSER_MALFORMED(parser, "Too many arguments in method signature");
    return parse_method_attributes(parser, method, argument_slots);
}

/* A member takes at least eight bytes, so a short file cannot claim much memory: its parse fails before the room for
 * this many members is used up. */
static size_t member_room(const Parser *parser, size_t count)
{
    return MIN(count, parser->left / 8 + 1);
}

static bool parse_members(Parser *parser)
{
    ClassFile *file = parser->file;
    REQUIRE(parser_u2(parser, &file->field_count));
    MemberInfo *fields = POOL_NEW(parser->pool, MemberInfo, member_room(parser, file->field_count));
    file->fields = fields;
    for (unsigned i = 0; i < file->field_count; i++)
        REQUIRE(parse_field(parser, &fields[i]));
    REQUIRE(check_distinct(parser, "field", file->field_count, field_at));

    REQUIRE(parser_u2(parser, &file->method_count));
    MethodInfo *methods = POOL_NEW(parser->pool, MethodInfo, member_room(parser, file->method_count));
    file->methods = methods;
    for (unsigned i = 0; i < file->method_count; i++)
        REQUIRE(parse_method(parser, &methods[i]));
    return check_distinct(parser, "method", file->method_count, method_at);
}

static bool parse_class(Parser *parser)
{
    const ClassFile *file = parser->file;
    REQUIRE(parse_version(parser) && parse_constant_pool(parser) && parse_identity(parser) &&
            parse_interfaces(parser) && parse_members(parser) && parse_class_attributes(parser));
    if (parser->left > 0)
        return PARSER_FAIL(parser, "Extra bytes at the end of class file %s", parser->class_name);
    if (file->super_class == 0)
        return file->interface_count == 0 || PARSER_MALFORMED(parser, "java.lang.Object cannot implement an interface");
    if ((file->access & ACC_INTERFACE) && !symbol_equals(classfile_symbol(file, file->super_class), "java/lang/Object"))
        return PARSER_MALFORMED(parser, "Interfaces must have java.lang.Object as superclass");
    return true;
}

ClassFile *classfile_parse(Span bytes, const ParseOptions *options, Pool *pool, ClassError *error)
{
    ClassFile *file = POOL_NEW(pool, ClassFile, 1);
    file->bytes = bytes;
    Parser parser = {
        .next = bytes.data,
        .left = bytes.size,
        .file = file,
        .options = options,
        .pool = pool,
        .error = error,
        .class_name = options->name ? options->name : "<Unknown>",
    };
    /* Offsets of text take 31 bits, and no Java array is longer. */
    bool parsed = bytes.size <= INT32_MAX ? parse_class(&parser) : PARSER_MALFORMED(&parser, "More than 2 GB");
    memory_free(ARENA_SCRATCH, parser.facts, file->constant_count * sizeof(TextFacts));
    if (parsed)
        return file;
    classfile_release(file);
    return NULL;
}
