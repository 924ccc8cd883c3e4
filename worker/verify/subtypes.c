/* worker/verify/subtypes.c: assignability and merging of types (JVMS 4.10.1.2, 4.10.2.2).
 *
 * Which classes get loaded is part of a program's behaviour: one that names an absent library runs as long as the
 * verifier has no need to look at it. So names are compared first, the target is loaded next, and the source only when
 * the target is no interface. An interface type promises nothing; calls through it are checked when they run. */
#include "worker/verify/verifier.h"

static void *superclass_of(const Verifier *verifier, void *loaded)
{
    return verifier->context->superclass_of(verifier->context->context, loaded);
}

bool loaded_is_interface(const Verifier *verifier, void *loaded)
{
    return verifier->context->file_of(verifier->context->context, loaded)->access & ACC_INTERFACE;
}

static bool is_array_interface(Type type)
{
    return type == CLONEABLE || type == SERIALIZABLE;
}

bool loaded_extends(Verifier *verifier, void *subclass, void *superclass)
{
    while (subclass && subclass != superclass && verifier_spend(verifier, 2))
        subclass = superclass_of(verifier, subclass);
    return subclass == superclass;
}

/* `to` is neither an array nor Object. */
static bool is_assignable_to_class(Verifier *verifier, Type from, Type to)
{
    void *target = type_load(verifier, to);
    REQUIRE(target);
    if (type_dimensions(from) > 0)
        return is_array_interface(to);
    if (loaded_is_interface(verifier, target))
        return true;
    /* Inference knows without looking that Object is no subclass. */
    if (from == OBJECT && verifier->inferring)
        return false;
    return loaded_extends(verifier, type_load(verifier, from), target);
}

/* Inference sees int[] as an Object, int[][] as an Object[], and so on, once it knows that two types differ. */
static Type without_primitive_element(Type type)
{
    return type_has_primitive_element(type) ? OBJECT + (type_dimensions(type) - 1) * ONE_DIMENSION : type;
}

bool type_is_assignable_slow(Verifier *verifier, Type from, Type to)
{
    if (to == ANY_REFERENCE)
        return type_is_object(from) || type_kind(from) == KIND_UNINITIALIZED;
    if (type_kind(to) != KIND_OBJECT || !type_is_object(from))
        return false;
    if (from == NULL_TYPE)
        return true;
    if (type_has_primitive_element(to) || type_dimensions(from) < type_dimensions(to))
        return false;
    from -= type_dimensions(to) * ONE_DIMENSION;
    to = type_element(to);
    if (type_dimensions(from) == 0 && type_has_primitive_element(from))
        return false;
    if (verifier->inferring && to != OBJECT) {
        if (is_array_interface(to) && type_dimensions(from) > 0)
            return true;
        from = without_primitive_element(from);
        if (type_dimensions(from) > 0)
            return false;
    }
    return from == to || to == OBJECT || is_assignable_to_class(verifier, from, to);
}

static unsigned class_depth(Verifier *verifier, void *loaded)
{
    unsigned depth = 0;
    while ((loaded = superclass_of(verifier, loaded)))
        depth++;
    return depth;
}

static Type common_superclass(Verifier *verifier, Type incoming, Type present)
{
    if (incoming == present)
        return present;
    if (incoming == OBJECT || present == OBJECT)
        return OBJECT;
    void *left = type_load(verifier, present);
    if (!left || loaded_is_interface(verifier, left))
        return OBJECT;
    void *right = type_load(verifier, incoming);
    if (!right)
        return OBJECT;
    unsigned left_depth = class_depth(verifier, left);
    unsigned right_depth = class_depth(verifier, right);
    if (!verifier_spend(verifier, 4 * (size_t)(left_depth + right_depth)))
        return OBJECT;
    for (; left_depth > right_depth; left_depth--)
        left = superclass_of(verifier, left);
    for (; right_depth > left_depth; right_depth--)
        right = superclass_of(verifier, right);
    while (left != right) {
        left = superclass_of(verifier, left);
        right = superclass_of(verifier, right);
    }
    Type common = left ? type_of_loaded(verifier, left) : OBJECT;
    return common == TOP ? OBJECT : common;
}

Type type_merge(Verifier *verifier, Type incoming, Type present)
{
    if (!type_is_object(incoming) || !type_is_object(present))
        return TOP;
    if (incoming == NULL_TYPE || (type_dimensions(incoming) > 0 && is_array_interface(present)))
        return present;
    if (present == NULL_TYPE || (type_dimensions(present) > 0 && is_array_interface(incoming)))
        return incoming;
    incoming = without_primitive_element(incoming);
    present = without_primitive_element(present);
    Type shallower = type_dimensions(incoming) < type_dimensions(present) ? incoming : present;
    Type dimensions = type_dimensions(shallower) * ONE_DIMENSION;
    if (type_dimensions(incoming) == type_dimensions(present))
        return common_superclass(verifier, type_element(incoming), type_element(present)) + dimensions;
    return is_array_interface(type_element(shallower)) ? shallower : OBJECT + dimensions;
}
