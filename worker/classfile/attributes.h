/* worker/classfile/attributes.h: the attributes that the parser knows (JVMS 4.7), and the walk over a list of them.
 * Private to this folder. */
#ifndef CORDON_WORKER_CLASSFILE_ATTRIBUTES_H
#define CORDON_WORKER_CLASSFILE_ATTRIBUTES_H

#include "worker/classfile/parser.h"

/* Where a list of attributes stands. */
typedef enum {
    IN_CLASS = 1 << 0,
    IN_STATIC_FIELD = 1 << 1,
    IN_INSTANCE_FIELD = 1 << 2,
    IN_METHOD = 1 << 3,
    IN_CODE = 1 << 4,
    IN_COMPONENT = 1 << 5,
    IN_MEMBER = IN_STATIC_FIELD | IN_INSTANCE_FIELD | IN_METHOD,
    IN_DECLARATION = IN_CLASS | IN_MEMBER | IN_COMPONENT,
} AttributePlace;

/*    kind, name, first major version, places, whether a list may hold several */
/* clang-format off */
#define ATTRIBUTES(X) \
    X(CODE,                            "Code",                                 45, IN_METHOD,            false) \
    X(LINE_NUMBERS,                    "LineNumberTable",                      45, IN_CODE,              true)  \
    X(LOCAL_VARIABLES,                 "LocalVariableTable",                   45, IN_CODE,              true)  \
    X(LOCAL_VARIABLE_TYPES,            "LocalVariableTypeTable",               49, IN_CODE,              true)  \
    X(STACK_MAP,                       "StackMapTable",                        50, IN_CODE,              false) \
    X(SOURCE_FILE,                     "SourceFile",                           45, IN_CLASS,             false) \
    X(SIGNATURE,                       "Signature",                            49, IN_DECLARATION,       false) \
    X(EXCEPTIONS,                      "Exceptions",                           45, IN_METHOD,            false) \
    X(CONSTANT_VALUE,                  "ConstantValue",                        45, IN_STATIC_FIELD,      false) \
    X(INNER_CLASSES,                   "InnerClasses",                         45, IN_CLASS,             false) \
    X(BOOTSTRAP_METHODS,               "BootstrapMethods",                     51, IN_CLASS,             false) \
    X(NEST_HOST,                       "NestHost",                             55, IN_CLASS,             false) \
    X(NEST_MEMBERS,                    "NestMembers",                          55, IN_CLASS,             false) \
    X(ENCLOSING_METHOD,                "EnclosingMethod",                      49, IN_CLASS,             false) \
    X(METHOD_PARAMETERS,               "MethodParameters",                     45, IN_METHOD,            false) \
    X(VISIBLE_ANNOTATIONS,             "RuntimeVisibleAnnotations",            49, IN_DECLARATION,       false) \
    X(INVISIBLE_ANNOTATIONS,           "RuntimeInvisibleAnnotations",          49, IN_DECLARATION,       false) \
    X(VISIBLE_TYPE_ANNOTATIONS,        "RuntimeVisibleTypeAnnotations",        49, IN_DECLARATION,       false) \
    X(INVISIBLE_TYPE_ANNOTATIONS,      "RuntimeInvisibleTypeAnnotations",      49, IN_DECLARATION,       false) \
    X(VISIBLE_PARAMETER_ANNOTATIONS,   "RuntimeVisibleParameterAnnotations",   49, IN_METHOD,            false) \
    X(INVISIBLE_PARAMETER_ANNOTATIONS, "RuntimeInvisibleParameterAnnotations", 49, IN_METHOD,            false) \
    X(ANNOTATION_DEFAULT,              "AnnotationDefault",                    49, IN_METHOD,            false) \
    X(SYNTHETIC,                       "Synthetic",                            45, IN_CLASS | IN_MEMBER, true)  \
    X(DEPRECATED,                      "Deprecated",                           45, IN_CLASS | IN_MEMBER, true)  \
    X(SOURCE_DEBUG_EXTENSION,          "SourceDebugExtension",                 45, IN_CLASS,             false) \
    X(RECORD,                          "Record",                               60, IN_CLASS,             false) \
    X(PERMITTED_SUBCLASSES,            "PermittedSubclasses",                  61, IN_CLASS,             false)
/* clang-format on */

#define ATTRIBUTE_AS_ENUM(kind, ...) ATTRIBUTE_##kind,
typedef enum { ATTRIBUTES(ATTRIBUTE_AS_ENUM) ATTRIBUTE_UNKNOWN } AttributeKind;
#undef ATTRIBUTE_AS_ENUM

/* ATTRIBUTE_UNKNOWN also where the file's version is too old for the name. */
AttributeKind attribute_kind(const ClassFile *file, Span name);
const char *attribute_name(AttributeKind kind);

typedef struct {
    AttributePlace place;
    uint32_t seen; /* A bit for each kind. */
    /* The attribute whose body comes next. Its length is not yet known to fit in the file. */
    AttributeKind kind;
    uint32_t length;
} AttributeList;

static inline bool attribute_was_seen(const AttributeList *list, AttributeKind kind)
{
    return list->seen >> kind & 1;
}

/* Reads the head of the list's next attribute, and refuses one that may not be repeated. */
MUST_CHECK bool attribute_begin(Parser *parser, AttributeList *list);
/* Reads a body that means the same in every place, or skips one that has nothing to check. `access` gains
 * ACC_SYNTHETIC from the attribute of that name; `annotations` may be NULL. */
MUST_CHECK bool attribute_parse_common(Parser *parser, const AttributeList *list, uint16_t *access,
                                       uint16_t *annotations);

#endif
