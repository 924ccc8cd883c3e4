/* classlib-bridge/java_lang_reflect/members.h: making the objects of java.lang.reflect.
 * Each function may collect, run Java code and throw, and then returns null. */
#ifndef CORDON_CLASSLIB_BRIDGE_JAVA_LANG_REFLECT_MEMBERS_H
#define CORDON_CLASSLIB_BRIDGE_JAVA_LANG_REFLECT_MEMBERS_H

#include "worker/link/reflect.h"

Ref reflect_field(Thread *thread, const Field *field);
/* A Method or Constructor. */
Ref reflect_method(Thread *thread, const Method *method);

/* The body of an attribute as a byte[], and a Signature attribute as a String. Both are null if it is absent. */
Ref attribute_bytes(Thread *thread, const Class *class, const uint8_t *attributes, const char *name);
Ref attribute_signature(Thread *thread, const Class *class, const uint8_t *attributes);

/* An instance of a boot class that no constructor has seen. */
Ref blank_object(Thread *thread, const char *class_name);

/* The access flags that reflection shows. */
static inline int32_t field_modifiers(const Field *field)
{
    return field->access & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_VOLATILE |
                            ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM);
}

static inline int32_t method_modifiers(const Method *method)
{
    return method->access & ~(ACC_INTERFACE | ACC_ANNOTATION | ACC_ENUM | ACC_MODULE);
}

/* Whether not even reflection may write it. */
static inline bool field_is_trusted_final(const Field *field)
{
    return (field->access & ACC_FINAL) &&
           ((field->access & ACC_STATIC) || field->owner->hidden || field->owner->record);
}

#endif
