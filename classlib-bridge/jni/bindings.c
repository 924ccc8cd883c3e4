/* From a guest's native method to a library's function, and the call through libffi. */
#include "classlib-bridge/jni/environment.h"
#include "worker/classfile/descriptor.h"
#include "worker/link/wording.h"

#include <ctype.h>
#include <ffi.h>
#include <stdio.h>

enum { BUCKET_COUNT = 1024 };

typedef struct Binding {
    struct Binding *next;
    Method *method;
    Ref *owner; /* A weak global. Once it is null, `method` may be the address of another. */
    void *function;
    ffi_cif signature;
    ffi_type *types[];
} Binding;

static Binding *buckets[BUCKET_COUNT];

static ffi_type *foreign_type(BasicType type)
{
    static ffi_type *const types[] = {
        [TYPE_BOOLEAN] = &ffi_type_uint8, [TYPE_CHAR] = &ffi_type_uint16, [TYPE_FLOAT] = &ffi_type_float,
        [TYPE_DOUBLE] = &ffi_type_double, [TYPE_BYTE] = &ffi_type_sint8,  [TYPE_SHORT] = &ffi_type_sint16,
        [TYPE_INT] = &ffi_type_sint32,    [TYPE_LONG] = &ffi_type_sint64, [TYPE_REFERENCE] = &ffi_type_pointer,
        [TYPE_VOID] = &ffi_type_void,
    };
    return types[type];
}

/* Before the method's own arguments come the JNIEnv and, if it has no receiver, its class. */
static unsigned leading_count(const Method *method)
{
    return method->access & ACC_STATIC ? 2 : 1;
}

static size_t binding_size(unsigned argument_count)
{
    return sizeof(Binding) + argument_count * sizeof(ffi_type *);
}

static Binding *new_binding(Method *method)
{
    unsigned leading = leading_count(method);
    unsigned count = leading + method->argument_count;
    Binding *binding = memory_allocate(ARENA_METADATA, binding_size(count));
    binding->method = method;
    binding->owner = global_new(globals_weak(), *method->owner->mirror);
    for (unsigned i = 0; i < count; i++)
        binding->types[i] = i < leading ? &ffi_type_pointer : foreign_type(method->argument_types[i - leading]);
    CHECK(ffi_prep_cif(&binding->signature, FFI_DEFAULT_ABI, count, foreign_type(method->result_type),
                       binding->types) == FFI_OK);
    return binding;
}

/* Frees the bindings of unloaded classes on its way. */
static Binding *binding_of(Method *method)
{
    Binding **link = &buckets[lookup_start(metadata_id(method)) % BUCKET_COUNT];
    for (Binding *binding; (binding = *link);) {
        if (!*binding->owner) {
            *link = binding->next;
            global_free(globals_weak(), binding->owner);
            memory_free(ARENA_METADATA, binding, binding_size(binding->signature.nargs));
        } else if (binding->method == method) {
            return binding;
        } else {
            link = &binding->next;
        }
    }
    return *link = new_binding(method);
}

void binding_set(Method *method, void *function)
{
    binding_of(method)->function = function;
}

/* Takes one UTF-16 unit from well-formed modified UTF-8. */
static unsigned next_unit(const char **text)
{
    unsigned unit = (uint8_t) * (*text)++;
    if (unit < 0x80)
        return unit;
    unsigned trailing = unit >= 0xe0 ? 2 : 1;
    for (unit &= 0x3fU >> trailing; trailing > 0; trailing--)
        unit = unit << 6 | (*(*text)++ & 0x3f);
    return unit;
}

/* The JNI specification's escapes. False for a name that could be taken for one, as with a digit up to 3 in front. */
static bool mangle(Buffer *out, const char *prefix, const char *text, const char *end)
{
    static const char escaped[] = "_;[";
    buffer_append(out, prefix, strlen(prefix));
    for (bool is_first = true; text < end;) {
        unsigned unit = next_unit(&text);
        if (is_first && unit >= '0' && unit <= '3')
            return false;
        is_first = unit == '/';
        const char *escape = unit > 0 && unit < 0x80 ? strchr(escaped, (int)unit) : NULL;
        char part[16];
        if (unit == '/' || (unit < 0x80 && isalnum((int)unit)))
            snprintf(part, sizeof part, "%c", unit == '/' ? '_' : (int)unit);
        else if (escape)
            snprintf(part, sizeof part, "_%d", (int)(escape - escaped) + 1);
        else
            snprintf(part, sizeof part, "_0%04x", unit);
        buffer_append(out, part, strlen(part));
    }
    return true;
}

/* Among the libraries of the method's class loader. */
static void *find_entry(Thread *thread, const Method *method, const Buffer *name)
{
    Ref entry = string_new(thread, (const char *)name->bytes, name->size);
    if (!entry)
        return NULL;
    Value arguments[] = {ref_value(class_loader_object(method->owner)), ref_value(*method->owner->mirror),
                         ref_value(entry), ref_value(entry)};
    return (void *)java_call_static(thread, "java/lang/ClassLoader", "findNative",
                                    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
                                    arguments)
        .bits;
}

/* By the short name, and then by the one with the parameters. */
static void *look_up(Thread *thread, const Method *method)
{
    const Symbol *owner = method->owner->name;
    const Symbol *member = method->info->member.name;
    const char *descriptor = method_descriptor(method);
    Buffer name = {0};
    void *function = NULL;
    if (mangle(&name, "Java_", owner->text, owner->text + owner->length) &&
        mangle(&name, "_", member->text, member->text + member->length)) {
        function = find_entry(thread, method, &name);
        if (!function && !thread->exception && mangle(&name, "__", descriptor + 1, descriptor_result(descriptor) - 1))
            function = find_entry(thread, method, &name);
    }
    buffer_free(&name);
    if (!function && !thread->exception)
        throw_new(thread, "java/lang/UnsatisfiedLinkError", "'%s'", word_method(method).text);
    return function;
}

Value binding_call(Thread *thread, Method *method, Value *arguments)
{
    Binding *binding = binding_of(method);
    if (!binding->function)
        binding->function = look_up(thread, method);
    if (!binding->function)
        return NO_VALUE;

    Activation activation;
    activation_begin(thread, &activation, method->owner, method);
    unsigned leading = leading_count(method);
    unsigned count = leading + method->argument_count;
    jvalue values[count];
    void *addresses[count];
    values[0].l = (jobject)&jni_environment;
    if (method->access & ACC_STATIC)
        values[1].l = jni_local(*method->owner->mirror);
    for (unsigned i = leading; i < count; i++)
        values[i] = value_to_jni(arguments[i - leading], method->argument_types[i - leading]);
    for (unsigned i = 0; i < count; i++)
        addresses[i] = &values[i];

    jvalue returned = {.j = 0};
    jni_is_in_library = true;
    ffi_call(&binding->signature, FFI_FN(binding->function), &returned, addresses);
    jni_is_in_library = false;
    /* With an exception pending, what a function returns need not be a reference. */
    Value result = activation.exception ? NO_VALUE : value_from_jni(returned, method->result_type);
    activation_end(thread, &activation);
    return result;
}
