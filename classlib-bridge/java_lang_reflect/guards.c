/* The JDK's methods that would let a guest into the JDK, with their bodies replaced. */
#include "classlib-bridge/java_lang_reflect/guards.h"

#include "classlib-bridge/natives.h"
#include "worker/host/host.h"
#include "worker/link/wording.h"

#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define LOOKUP "java/lang/invoke/MethodHandles$Lookup"
#define CONSTRUCTOR "Ljava/lang/reflect/Constructor;"
#define SERIALIZATION "jdk/internal/reflect/GuestSerialization"

void refuse_internals(Thread *thread, const char *exception, const Class *class)
{
    throw_new(thread, exception, "%s", host_deny(CAPABILITY_VM_INTERNALS, word_class(class).text));
}

/* Every Lookup that is derived from another is made here. One that crosses modules remembers the class it came from.
 * jdk.unsupported opens its packages to all, and a private lookup there could define a class inside the JDK.
 * (Class target, Class previous, int modes) */
NATIVE(derive_lookup)
{
    enum { LOOKUP_PRIVATE = 2, LOOKUP_PACKAGE = 8 };
    const Class *target = mirror_class(arguments[0].ref);
    if (class_module(target)->in_image && (arguments[2].i & (LOOKUP_PRIVATE | LOOKUP_PACKAGE)) && arguments[1].ref &&
        !mirror_class(arguments[1].ref)->trusted) {
        refuse_internals(thread, "java/lang/IllegalAccessException", target);
        return NO_VALUE;
    }
    java_call_static(thread, LOOKUP, "checkUnprivilegedlookupClass", "(" CLASS ")V", &(Value){.ref = arguments[0].ref});
    Value values[] = {{0}, arguments[0], arguments[1], arguments[2]};
    return ref_value(thread->exception ? 0 : java_construct(thread, LOOKUP, "(" CLASS CLASS "I)V", values));
}

NATIVE_CLASS(LOOKUP, ROW("newLookup", "(" CLASS CLASS "I)L" LOOKUP ";", CAPABILITY_COMPUTE, derive_lookup));

/* The check of every restricted method, which by default only warns. A guest's attempt to load a library or to bind
 * a method to one goes on, for the policy's libraries to decide.
 * (Module this, Class owner, String method, Class caller, boolean jni) */
NATIVE(ensure_native_access)
{
    const Class *owner = mirror_class(arguments[1].ref);
    if (arguments[4].i || owner->name == SYMBOL("java/lang/System") || owner->name == SYMBOL("java/lang/Runtime"))
        return NO_VALUE;
    if (!arguments[3].ref || !mirror_class(arguments[3].ref)->trusted)
        refuse_internals(thread, "java/lang/IllegalCallerException", owner);
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/Module",
             ROW("ensureNativeAccess", "(" CLASS STRING CLASS "Z)V", CAPABILITY_COMPUTE, ensure_native_access));

NATIVE(refuse_serialization)
{
    refuse_internals(thread, "java/lang/SecurityException", mirror_class(arguments[0].ref));
    return NO_VALUE;
}

NATIVE_CLASS(SERIALIZATION, ROW("refuse", "(" CLASS ")V", CAPABILITY_COMPUTE, refuse_serialization));

#define FOR_GUESTS(name, descriptor) FORWARD(name, descriptor, CAPABILITY_REFLECTION, SERIALIZATION)
#define HANDLE_FOR_GUESTS(name) FOR_GUESTS(name "ForSerialization", "(" CLASS ")Ljava/lang/invoke/MethodHandle;")

NATIVE_CLASS("sun/reflect/ReflectionFactory",
             FOR_GUESTS("newConstructorForSerialization", "(" CLASS CONSTRUCTOR ")" CONSTRUCTOR),
             FOR_GUESTS("newConstructorForSerialization", "(" CLASS ")" CONSTRUCTOR),
             FOR_GUESTS("newConstructorForExternalization", "(" CLASS ")" CONSTRUCTOR),
             FOR_GUESTS("serialPersistentFields", "(" CLASS ")[Ljava/io/ObjectStreamField;"),
             HANDLE_FOR_GUESTS("readObject"), HANDLE_FOR_GUESTS("readObjectNoData"),
             HANDLE_FOR_GUESTS("defaultReadObject"), HANDLE_FOR_GUESTS("writeObject"),
             HANDLE_FOR_GUESTS("defaultWriteObject"), HANDLE_FOR_GUESTS("readResolve"),
             HANDLE_FOR_GUESTS("writeReplace"));

NATIVE_CLASS("jdk/internal/module/SystemModuleFinders",
             FORWARD("systemModules", "(" STRING ")Ljdk/internal/module/SystemModules;", CAPABILITY_COMPUTE,
                     "jdk/internal/module/BootModules"));
