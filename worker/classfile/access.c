/* worker/classfile/access.c: the legal combinations of access flags (JVMS 4.1, 4.5, 4.6), with the latitude that
 * HotSpot gives to old compilers. */
#include "worker/classfile/parser.h"

enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_FLAGS =
        ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM,
    INNER_CLASS_FLAGS = CLASS_FLAGS | VISIBILITY | ACC_STATIC,
    FIELD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM,
    METHOD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE |
                   ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
};

static bool has_all(unsigned access, unsigned flags)
{
    return (access & flags) == flags;
}

static bool has_several(unsigned access, unsigned flags)
{
    unsigned present = access & flags;
    return present & (present - 1);
}

/* `flags` in a file of at least `version`, and none in an older one. */
static unsigned since(const Parser *parser, unsigned version, unsigned flags)
{
    return parser->file->major_version >= version ? flags : 0;
}

/* ACC_STRICT lost its meaning in Java 17. */
static unsigned strict_flag(const Parser *parser)
{
    return parser->file->major_version < JAVA_17_VERSION ? ACC_STRICT : 0;
}

bool check_class_access(Parser *parser, uint16_t *access, bool inner)
{
    *access &= (inner ? INNER_CLASS_FLAGS : CLASS_FLAGS) | since(parser, JAVA_9_VERSION, ACC_MODULE);
    if (*access & ACC_MODULE)
        return PARSER_THROW(parser, "java/lang/NoClassDefFoundError",
                            "%s is not a class because access_flag ACC_MODULE is set", parser->class_name);
    bool legal;
    if (*access & ACC_INTERFACE) {
        if (parser->file->major_version < JAVA_6_VERSION)
            *access |= ACC_ABSTRACT;
        legal = (*access & ACC_ABSTRACT) && !(*access & since(parser, JAVA_5_VERSION, ACC_SUPER | ACC_ENUM));
    } else {
        legal = !(*access & since(parser, JAVA_5_VERSION, ACC_ANNOTATION));
    }
    if (parser->options->trusted || (legal && !has_all(*access, ACC_ABSTRACT | ACC_FINAL)))
        return true;
    return PARSER_FAIL(parser, "Illegal class modifiers in class %s: 0x%X", parser->class_name, *access);
}

bool check_field_access(Parser *parser, uint16_t *access)
{
    *access &= FIELD_FLAGS;
    bool legal = !has_several(*access, VISIBILITY) && !has_all(*access, ACC_FINAL | ACC_VOLATILE);
    if (parser->file->access & ACC_INTERFACE)
        legal = legal && has_all(*access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
                !(*access & (ACC_TRANSIENT | since(parser, JAVA_5_VERSION, ACC_ENUM)));
    if (legal || parser->options->trusted)
        return true;
    return PARSER_FAIL(parser, "Illegal field modifiers in class %s: 0x%X", parser->class_name, *access);
}

static bool is_legal_interface_method(const Parser *parser, unsigned access)
{
    if (parser->file->major_version < JAVA_8_VERSION) {
        unsigned later = since(parser, JAVA_5_VERSION, ACC_PRIVATE | ACC_PROTECTED | ACC_SYNCHRONIZED | ACC_STRICT);
        return has_all(access, ACC_PUBLIC | ACC_ABSTRACT) && !(access & (ACC_STATIC | ACC_FINAL | ACC_NATIVE | later));
    }
    unsigned forbidden = ACC_NATIVE | ACC_FINAL | ACC_SYNCHRONIZED;
    if (access & ACC_ABSTRACT)
        forbidden |= ACC_PRIVATE | ACC_STATIC | strict_flag(parser);
    unsigned visibility = access & VISIBILITY;
    return (visibility == ACC_PUBLIC || visibility == ACC_PRIVATE) && !(access & forbidden);
}

static bool is_legal_class_method(const Parser *parser, unsigned access, bool constructor)
{
    unsigned forbidden = 0;
    if (constructor)
        forbidden = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                    since(parser, JAVA_5_VERSION, ACC_BRIDGE);
    else if (access & ACC_ABSTRACT)
        forbidden = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC |
                    since(parser, JAVA_5_VERSION, ACC_SYNCHRONIZED | strict_flag(parser));
    return !has_several(access, VISIBILITY) && !(access & forbidden);
}

bool check_method_access(Parser *parser, uint16_t *access, const Symbol *name)
{
    bool special = name->text[0] == '<';
    if (special && symbol_equals(name, "<clinit>")) {
        if (parser->file->major_version >= JAVA_7_VERSION && !(*access & ACC_STATIC))
            return PARSER_MALFORMED(parser, "Method <clinit> is not static");
        *access = ACC_STATIC | (*access & since(parser, JAVA_7_VERSION, strict_flag(parser)));
        return true;
    }
    bool in_interface = parser->file->access & ACC_INTERFACE;
    if (!parser->options->trusted &&
        !(in_interface ? is_legal_interface_method(parser, *access) : is_legal_class_method(parser, *access, special)))
        return PARSER_FAIL(parser, "Method %s in class %s has illegal modifiers: 0x%X", name->text, parser->class_name,
                           *access);
    if (special && in_interface)
        return PARSER_FAIL(parser, "Interface cannot have a method named <init>, class file %s", parser->class_name);
    *access &= METHOD_FLAGS;
    return true;
}
