/* worker/verify/types.c: numbers the classes that a file names, and turns its constants into types. Names stay spans of
 * the file; only one that has to be loaded becomes a symbol. */
#include "worker/classfile/descriptor.h"
#include "worker/verify/verifier.h"

enum { INITIAL_CLASS_CAPACITY = 64 };

/* The slot that holds the class of that name, or the empty one where it belongs. */
static uint32_t *find_slot(Verifier *verifier, Span name)
{
    uint32_t mask = verifier->class_capacity * 2 - 1;
    for (uint32_t at = symbol_hash((const char *)name.data, name.size);; at++) {
        uint32_t *slot = &verifier->class_slots[at & mask];
        Span found = verifier->classes[*slot].name;
        if (!*slot || (found.size == name.size && memcmp(found.data, name.data, name.size) == 0))
            return slot;
        verifier->work_left -= 1 + name.size / 16;
    }
}

/* Leaves room for one more class. */
static bool reserve_class(Verifier *verifier)
{
    REQUIRE(verifier_spend(verifier, 1));
    if (LIKELY(verifier->class_count < verifier->class_capacity))
        return true;
    uint32_t old_capacity = verifier->class_capacity;
    const uint32_t *old_slots = verifier->class_slots;
    uint32_t capacity = MAX(old_capacity * 2, INITIAL_CLASS_CAPACITY);
    ClassEntry *classes = verifier_allocate(verifier, &verifier->class_scratch, capacity * sizeof *classes);
    uint32_t *slots = verifier_allocate(verifier, &verifier->class_scratch, capacity * 2 * sizeof *slots);
    REQUIRE(classes && slots);
    CHECK(capacity <= MAXIMUM_PAYLOAD); /* The limit on scratch memory comes first. */
    if (old_capacity)
        memcpy(classes, verifier->classes, old_capacity * sizeof *classes);
    verifier->classes = classes;
    verifier->class_slots = slots;
    verifier->class_capacity = capacity;
    for (uint32_t i = 0; i < old_capacity * 2; i++) {
        if (old_slots[i])
            *find_slot(verifier, classes[old_slots[i]].name) = old_slots[i];
    }
    return true;
}

static Type type_of_name(Verifier *verifier, Span name)
{
    if (!reserve_class(verifier) || !verifier_spend(verifier, name.size / 8))
        return TOP;
    uint32_t *slot = find_slot(verifier, name);
    if (!*slot) {
        *slot = verifier->class_count++;
        verifier->classes[*slot].name = name;
    }
    return MAKE_TYPE(KIND_OBJECT, *slot);
}

/* Reads a field descriptor, or V, and moves past it. */
static Type read_descriptor(Verifier *verifier, const uint8_t **at)
{
    const uint8_t *start = *at;
    const uint8_t *element = start;
    while (*element == '[')
        element++;
    Type dimensions = (Type)(element - start) * ONE_DIMENSION;
    *at = (const uint8_t *)descriptor_skip((const char *)element);
    if (*element == 'L') {
        Type type = type_of_name(verifier, (Span){element + 1, (uint32_t)(*at - element - 2)});
        return type == TOP ? TOP : type + dimensions;
    }
    BasicType primitive = descriptor_type((char)*element);
    if (dimensions)
        return MAKE_TYPE(KIND_OBJECT, primitive) + dimensions;
    switch (primitive) {
    case TYPE_FLOAT: return FLOAT;
    case TYPE_LONG: return LONG;
    case TYPE_DOUBLE: return DOUBLE;
    case TYPE_VOID: return VOID;
    default: return INTEGER;
    }
}

Type type_of_class(Verifier *verifier, uint16_t class_index)
{
    Type *type = &verifier->facts[class_index].type;
    if (*type == TOP) {
        Span name = classfile_text(verifier->file, class_index);
        *type = name.data[0] == '[' ? read_descriptor(verifier, &name.data) : type_of_name(verifier, name);
    }
    return *type;
}

Type type_of_field(Verifier *verifier, uint16_t descriptor_index)
{
    Type *type = &verifier->facts[descriptor_index].type;
    if (*type == TOP) {
        Span descriptor = classfile_text(verifier->file, descriptor_index);
        *type = read_descriptor(verifier, &descriptor.data);
    }
    return *type;
}

const Signature *signature_of(Verifier *verifier, uint16_t descriptor_index)
{
    if (verifier->facts[descriptor_index].signature)
        return verifier->facts[descriptor_index].signature;
    const uint8_t *at = classfile_text(verifier->file, descriptor_index).data;
    size_t size = sizeof(Signature) + descriptor_argument_slots((const char *)at) * sizeof(Type);
    Signature *signature = verifier_allocate(verifier, &verifier->class_scratch, size);
    if (!signature)
        return NULL;
    for (at++; *at != ')';) {
        Type type = read_descriptor(verifier, &at);
        signature->slots[signature->slot_count++] = type;
        if (type_is_wide(type))
            signature->slots[signature->slot_count++] = type_second_half(type);
    }
    at++;
    signature->result = read_descriptor(verifier, &at);
    if (verifier->result != VERIFY_ACCEPTED)
        return NULL;
    verifier->facts[descriptor_index].signature = signature;
    return signature;
}

void *type_load(Verifier *verifier, Type type)
{
    if (verifier->result != VERIFY_ACCEPTED)
        return NULL;
    ClassEntry *entry = &verifier->classes[type_payload(type)];
    if (!entry->loaded) {
        Symbol *name = symbol_intern((const char *)entry->name.data, entry->name.size);
        entry->loaded = verifier->context->load(verifier->context->context, name);
        symbol_release(name);
        if (!entry->loaded)
            verifier->result = VERIFY_LOAD_FAILED;
    }
    return entry->loaded;
}

static Span name_of_loaded(const Verifier *verifier, void *loaded)
{
    const ClassFile *file = verifier->context->file_of(verifier->context->context, loaded);
    return classfile_text(file, file->this_class);
}

/* A name stands for what the verified class's loader makes of it. To take a class of another loader for the one of the
 * same name would confuse the two, so such a class gets a number that no name leads to. */
Type type_of_loaded(Verifier *verifier, void *loaded)
{
    if (!verifier->context->superclass_of(verifier->context->context, loaded))
        return OBJECT;
    if (!verifier_spend(verifier, verifier->class_count) || !reserve_class(verifier))
        return TOP;
    uint32_t number = FIRST_CLASS_NUMBER;
    while (number < verifier->class_count && verifier->classes[number].loaded != loaded)
        number++;
    if (number == verifier->class_count)
        verifier->classes[verifier->class_count++] = (ClassEntry){name_of_loaded(verifier, loaded), loaded, false};
    return MAKE_TYPE(KIND_OBJECT, number);
}

bool type_names_superclass(Verifier *verifier, Type type)
{
    const VerifyContext *context = verifier->context;
    if (!verifier->superclasses_marked) {
        void *loaded = type_load(verifier, verifier->this_type);
        REQUIRE(loaded);
        while ((loaded = context->superclass_of(context->context, loaded))) {
            Type named = type_of_name(verifier, name_of_loaded(verifier, loaded));
            REQUIRE(named != TOP);
            verifier->classes[type_payload(named)].names_superclass = true;
        }
        verifier->superclasses_marked = true;
    }
    return type_dimensions(type) == 0 && verifier->classes[type_payload(type)].names_superclass;
}

bool types_open(Verifier *verifier)
{
    static const char *const well_known[] = {
        "java/lang/Object",
        "java/lang/String",
        "java/lang/Class",
        "java/lang/Throwable",
        "java/lang/Cloneable",
        "java/io/Serializable",
        "java/lang/invoke/MethodHandle",
        "java/lang/invoke/MethodType",
    };
    const ClassFile *file = verifier->file;
    verifier->class_count = FIRST_CLASS_NUMBER;
    verifier->facts =
        verifier_allocate(verifier, &verifier->class_scratch, file->constant_count * sizeof(ConstantFacts));
    REQUIRE(verifier->facts);
    for (size_t i = 0; i < COUNT_OF(well_known); i++)
        REQUIRE(type_of_name(verifier, (Span){(const uint8_t *)well_known[i], (uint32_t)strlen(well_known[i])}));
    verifier->this_type = type_of_class(verifier, file->this_class);
    verifier->super_type = file->super_class ? type_of_class(verifier, file->super_class) : TOP;
    return verifier->result == VERIFY_ACCEPTED;
}
