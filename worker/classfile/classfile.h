/* worker/classfile/classfile.h: a class file, parsed and format-checked (JVMS 4.1 to 4.8), and immutable from then on.
 * The parser knows nothing of threads, the heap or other classes. */
#ifndef CORDON_WORKER_CLASSFILE_CLASSFILE_H
#define CORDON_WORKER_CLASSFILE_CLASSFILE_H

#include "worker/classfile/symbol.h"
#include "worker/memory/memory.h"

enum {
    ACC_PUBLIC = 0x0001,
    ACC_PRIVATE = 0x0002,
    ACC_PROTECTED = 0x0004,
    ACC_STATIC = 0x0008,
    ACC_FINAL = 0x0010,
    ACC_SUPER = 0x0020,
    ACC_SYNCHRONIZED = 0x0020,
    ACC_VOLATILE = 0x0040,
    ACC_BRIDGE = 0x0040,
    ACC_TRANSIENT = 0x0080,
    ACC_VARARGS = 0x0080,
    ACC_NATIVE = 0x0100,
    ACC_INTERFACE = 0x0200,
    ACC_ABSTRACT = 0x0400,
    ACC_STRICT = 0x0800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

typedef enum __attribute__((packed)) {
    CONSTANT_UNUSED = 0,
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_STRING = 8,
    CONSTANT_FIELDREF = 9,
    CONSTANT_METHODREF = 10,
    CONSTANT_INTERFACE_METHODREF = 11,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE = 16,
    CONSTANT_DYNAMIC = 17,
    CONSTANT_INVOKE_DYNAMIC = 18,
} ConstantTag;

/* The major versions at which the format or its rules changed. */
enum {
    JAVA_1_VERSION = 45,
    JAVA_1_4_VERSION = 48,
    JAVA_5_VERSION = 49,
    JAVA_6_VERSION = 50,
    JAVA_7_VERSION = 51,
    JAVA_8_VERSION = 52,
    JAVA_9_VERSION = 53,
    JAVA_11_VERSION = 55,
    JAVA_12_VERSION = 56,
    JAVA_17_VERSION = 61,
    JAVA_NEWEST_VERSION = 69,
};

/* A long or double keeps its high word at its own index and its low word at the next. */
typedef union {
    uint32_t bits;
    struct {
        uint16_t first; /* The entry's first index; for a method handle, its reference kind. */
        uint16_t second;
    };
} Constant;

/* The JDK's annotations for the VM, honoured only when ParseOptions asks for them. */
enum {
    ANNOTATION_HIDDEN = 1 << 0,
    ANNOTATION_CALLER_SENSITIVE = 1 << 1,
    ANNOTATION_FORCE_INLINE = 1 << 2,
    ANNOTATION_DONT_INLINE = 1 << 3,
    ANNOTATION_LAMBDA_FORM = 1 << 4, /* LambdaForm.Compiled */
    ANNOTATION_SCOPED = 1 << 5,
    ANNOTATION_STABLE = 1 << 6,
    ANNOTATION_CONTENDED = 1 << 7,
};

/* A checked part of the class file's bytes, still big-endian. `data` is NULL when it is absent. */
typedef struct {
    const uint8_t *data;
    uint32_t size;
} Span;

typedef struct {
    uint16_t start;
    uint16_t end;
    uint16_t handler;
    uint16_t catch_type; /* Zero catches everything. */
} ExceptionHandler;

/* A field or method. Rarely needed attributes stay in the bytes: see classfile_attribute. */
typedef struct {
    Symbol *name;
    Symbol *descriptor;
    const uint8_t *attributes; /* At attributes_count. */
    uint16_t access;
    uint16_t annotations;
    uint16_t constant_value; /* A static field's ConstantValue index, or zero. */
} MemberInfo;

/* A Code attribute. `bytes` is NULL for a native or abstract method. */
typedef struct {
    const uint8_t *bytes;
    const ExceptionHandler *handlers;
    uint16_t length;
    uint16_t max_stack;
    uint16_t max_locals;
    uint16_t handler_count;
} Code;

typedef struct {
    MemberInfo member;
    Code code;
} MethodInfo;

struct ClassFile {
    Span bytes;
    uint16_t major_version;
    uint16_t minor_version;
    uint16_t access;
    uint16_t this_class;
    uint16_t super_class;
    uint16_t constant_count;
    uint16_t interface_count;
    uint16_t field_count;
    uint16_t method_count;
    uint16_t bootstrap_count;
    uint16_t annotations;
    bool inner_classes_ignored; /* The InnerClasses attribute is circular or lists a class twice. */
    const ConstantTag *tags;
    Constant *constants; /* Read text through classfile_symbol. */
    const uint16_t *interfaces;
    const MemberInfo *fields;
    const MethodInfo *methods;
    const uint8_t *const *bootstraps; /* Each at its bootstrap_method_ref. */
    const uint8_t *attributes;        /* At attributes_count. */
};

typedef struct {
    bool trusted;        /* From the JDK: names and descriptors need no checking. Bounds always do. */
    bool vm_annotations; /* Fill in `annotations`, of the class and its members. */
    bool enable_preview; /* Accept the preview minor version of the newest major version. */
    const char *name;    /* For messages; may be NULL. */
} ParseOptions;

/* A LinkageError to be thrown, or an OutOfMemoryError where scratch memory ran short. */
typedef struct {
    const char *exception; /* Such as "java/lang/ClassFormatError". */
    char message[1024];
} ClassError;

/* Parses `bytes`, which the result borrows, into `pool`. Returns NULL and fills `error` for a bad class. */
ClassFile *classfile_parse(Span bytes, const ParseOptions *options, Pool *pool, ClassError *error);
/* Gives back the file's symbols. Its memory goes with its pool. */
void classfile_release(ClassFile *file);

/* The text of a Utf8 entry, or of the one that a Class, String or MethodType entry names. Borrowed from `file`. */
Symbol *classfile_symbol(const ClassFile *file, uint16_t index);
/* The same text without making a symbol of it, and so without a terminating NUL. */
Span classfile_text(const ClassFile *file, uint16_t index);

/* Makes this_class, and no other entry, stand for `name`, which the file borrows. */
void classfile_rename(ClassFile *file, const Symbol *name);

/* The tag at any `index`: CONSTANT_UNUSED outside the pool. */
static inline ConstantTag classfile_tag(const ClassFile *file, uint32_t index)
{
    return index < file->constant_count ? file->tags[index] : CONSTANT_UNUSED;
}

/* A field, method or dynamic reference, taken apart. */
typedef struct {
    uint16_t owner; /* The Class entry, or the bootstrap method of a dynamic entry. */
    Symbol *name;
    Symbol *descriptor;
} MemberReference;

MemberReference classfile_member(const ClassFile *file, uint16_t index);

/* The body of the first attribute called `name` in the list at `attributes`. It is absent too where the class file's
 * version gives that attribute no meaning, so a body that is returned from a list where JVMS 4.7 allows it has passed
 * the parser's checks. As in HotSpot, those leave out annotations and the name indices of MethodParameters. */
Span classfile_attribute(const ClassFile *file, const uint8_t *attributes, const char *name);
/* The attribute list inside a Code attribute. */
const uint8_t *classfile_code_attributes(const Code *code);
/* The source line of `bci`, or -1. */
int classfile_line_number(const ClassFile *file, const Code *code, uint32_t bci);
/* The name that the debug information gives `local` at `bci`. */
Span classfile_local_name(const ClassFile *file, const Code *code, uint32_t local, uint32_t bci);

#endif
