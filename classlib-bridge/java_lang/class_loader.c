/* java.lang.ClassLoader. This is where a class's origin, and so its trust, is decided. */
#include "classlib-bridge/java_lang_reflect/guards.h"
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/link/access.h"
#include "worker/runtime/callers.h"

#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define LOADER "Ljava/lang/ClassLoader;"
#define DOMAIN "Ljava/security/ProtectionDomain;"

/* MethodHandleNatives.Constants */
enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4 };

/* Only the application loader's own code gives it a source and a domain without a Lookup. Checking a signature starts
 * the security providers, which no image may hold, so each run reads a signed class itself. */
static bool is_from_class_path(const Definition *definition)
{
    if (!definition->protection_domain || definition->loader->kind != LOADER_APPLICATION ||
        !host_job()->keeps_class_path)
        return false;
    Ref place =
        object_load(definition->protection_domain, FIELD_OFFSET("java/security/ProtectionDomain", "codesource"));
    return place && !object_load(place, FIELD_OFFSET("java/security/CodeSource", "signers"));
}

/* `name` and `source` are Strings or null. */
static Class *define(Thread *thread, Definition *definition, Ref name, Ref source)
{
    char source_text[256];
    if (source && host_job()->options.verbose_class) {
        string_encode(source, ENCODING_UTF8, source_text, sizeof source_text);
        definition->source = source_text;
    }
    definition->name = name ? string_to_symbol(name, true) : NULL;
    if (name && !definition->name) {
        throw_new(thread, "java/lang/NoClassDefFoundError", "Class name exceeds maximum length of %d", UINT16_MAX);
        return NULL;
    }
    definition->on_class_path = source && is_from_class_path(definition);
    Class *class = class_define(thread, definition);
    if (definition->name)
        symbol_release(definition->name);
    return class;
}

static bool require_range(Thread *thread, int32_t offset, int32_t length, int32_t capacity)
{
    if (offset < 0 || length < 0 || length > capacity - offset)
        throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException",
                  "Array region %d..%lld out of bounds for length %d", offset, (long long)offset + length, capacity);
    return !thread->exception;
}

/* `range` is a byte[], an offset and a length. */
static bool take_array(Thread *thread, Definition *definition, const Value *range)
{
    if (!require_non_null(thread, range[0].ref) ||
        !require_range(thread, range[1].i, range[2].i, array_length(range[0].ref)))
        return false;
    definition->array = range[0].ref;
    definition->array_offset = range[1].i;
    definition->bytes.size = (uint32_t)range[2].i;
    return true;
}

/* (ClassLoader loader, String name, byte[] bytes, int offset, int length, ProtectionDomain domain, String source) */
NATIVE(define_from_array)
{
    Author author = callers_class_author(thread);
    Definition definition = {
        .loader = loader_of_object(arguments[0].ref),
        .by_library = author == AUTHOR_LIBRARY,
        .protection_domain = arguments[5].ref,
    };
    if (!take_array(thread, &definition, arguments + 2))
        return NO_VALUE;
    Class *class = define(thread, &definition, arguments[1].ref, arguments[6].ref);
    if (class)
        class->from_class_path = author == AUTHOR_CLASS_PATH;
    return ref_value(class ? *class->mirror : 0);
}

static bool is_image_class(const Definition *definition, Ref name)
{
    Symbol *symbol = name ? string_to_symbol(name, true) : NULL;
    if (!symbol)
        return false;
    bool is_owned = loader_owns_image_class(definition->loader, symbol, definition->bytes);
    symbol_release(symbol);
    return is_owned;
}

/* The library hands the buffer over without holding on to its memory, so an arena may be closed already, or close while
 * the VM waits for room. The buffer's own `get` guards against both. */
static bool copy_buffer(Thread *thread, Definition *definition, const Value *range)
{
    Ref copy = heap_new_primitive_array(thread, TYPE_BYTE, range[2].i);
    ROOT(thread, copy);
    if (copy)
        java_call_virtual(thread, "java/nio/ByteBuffer", "get", "(I[B)Ljava/nio/ByteBuffer;",
                          (Value[]){range[0], range[1], {.ref = copy}});
    definition->array = copy;
    return !thread->exception;
}

/* The same with a direct ByteBuffer, which is how the built-in loaders pass the classes of the module image. */
NATIVE(define_from_buffer)
{
    Ref buffer = arguments[2].ref;
    if (!require_non_null(thread, buffer) ||
        !require_range(thread, arguments[3].i, arguments[4].i,
                       OBJECT_FIELD(int32_t, buffer, FIELD_OFFSET("java/nio/Buffer", "capacity"))))
        return NO_VALUE;
    const uint8_t *address = OBJECT_FIELD(const uint8_t *, buffer, FIELD_OFFSET("java/nio/Buffer", "address"));
    Definition definition = {
        .loader = loader_of_object(arguments[0].ref),
        .bytes = {address + arguments[3].i, (uint32_t)arguments[4].i},
    };
    if (is_image_class(&definition, arguments[1].ref))
        definition.origin = ORIGIN_IMAGE;
    else if (!copy_buffer(thread, &definition, arguments + 2))
        return NO_VALUE;
    definition.protection_domain = arguments[5].ref;
    const Class *class = define(thread, &definition, arguments[1].ref, arguments[6].ref);
    return ref_value(class ? *class->mirror : 0);
}

/* (ClassLoader loader, Class lookup, String name, byte[] bytes, int offset, int length, ProtectionDomain domain,
 * boolean initialize, int flags, Object classData) */
NATIVE(define_through_lookup)
{
    Class *lookup = mirror_class(arguments[1].ref);
    int32_t flags = arguments[8].i;
    bool by_library = callers_class_author(thread) == AUTHOR_LIBRARY;
    if (class_module(lookup)->in_image && !by_library) {
        refuse_internals(thread, "java/lang/SecurityException", lookup);
        return NO_VALUE;
    }
    Class *host = flags & NESTMATE_CLASS ? class_nest_host(thread, lookup) : NULL;
    Definition definition = {
        .loader = class_loader(lookup),
        .origin = lookup->trusted && class_module(lookup)->in_image ? ORIGIN_GENERATED : ORIGIN_GUEST,
        .by_library = by_library,
        .protection_domain = arguments[6].ref,
        .class_data = arguments[9].ref,
        .source = lookup->name->text,
        .hidden = flags & HIDDEN_CLASS,
        .strong = flags & STRONG_LOADER_LINK,
        .nest_host = host,
    };
    if (thread->exception || !take_array(thread, &definition, arguments + 3))
        return NO_VALUE;
    Class *class = define(thread, &definition, arguments[2].ref, 0);
    if (!class)
        return NO_VALUE;
    Ref mirror = *class->mirror;
    ROOT(thread, mirror);
    bool ready = arguments[7].i ? class_initialize(thread, class) : class_link(thread, class);
    return ref_value(ready ? mirror : 0);
}

NATIVE(find_bootstrap_class)
{
    Symbol *name = arguments[0].ref ? string_to_symbol(arguments[0].ref, true) : NULL;
    if (!name)
        return NO_VALUE;
    const Class *class = name->text[0] == '[' ? NULL : loader_try_load(thread, loader_of_object(0), name);
    symbol_release(name);
    return ref_value(class ? *class->mirror : 0);
}

NATIVE(find_loaded_class)
{
    Symbol *name = arguments[1].ref ? string_to_symbol(arguments[1].ref, true) : NULL;
    if (!name)
        return NO_VALUE;
    const Class *class = loader_find_loaded(loader_of_object(arguments[0].ref), name);
    symbol_release(name);
    return ref_value(class ? *class->mirror : 0);
}

NATIVE_CLASS("java/lang/ClassLoader", NOTHING_TO_DO("registerNatives", "()V"),
             ROW("defineClass0", "(" LOADER CLASS STRING "[BII" DOMAIN "ZILjava/lang/Object;)" CLASS,
                 CAPABILITY_CLASS_LOADER, define_through_lookup),
             ROW("defineClass1", "(" LOADER STRING "[BII" DOMAIN STRING ")" CLASS, CAPABILITY_CLASS_LOADER,
                 define_from_array),
             ROW("defineClass2", "(" LOADER STRING "Ljava/nio/ByteBuffer;II" DOMAIN STRING ")" CLASS,
                 CAPABILITY_CLASS_LOADER, define_from_buffer),
             ROW("findBootstrapClass", "(" STRING ")" CLASS, CAPABILITY_COMPUTE, find_bootstrap_class),
             ROW("findLoadedClass0", "(" STRING ")" CLASS, CAPABILITY_COMPUTE, find_loaded_class));

NATIVE(image_buffer)
{
    char path[4096];
    string_encode(arguments[0].ref, ENCODING_UTF8, path, sizeof path);
    const char *rest = text_after(path, host_job()->java_home);
    if (!rest || !text_equal(rest, "/lib/modules"))
        return NO_VALUE;
    size_t size;
    Value values[3] = {{0}, {.bits = (uintptr_t)link_image_bytes(&size)}};
    values[2].bits = size;
    return ref_value(java_construct(thread, "java/nio/DirectByteBuffer", "(JJ)V", values));
}

NATIVE_CLASS("jdk/internal/jimage/NativeImageBuffer",
             ROW("getNativeMap", "(" STRING ")Ljava/nio/ByteBuffer;", CAPABILITY_COMPUTE, image_buffer));
