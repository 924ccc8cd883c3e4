/* sun.misc.Unsafe. Every method that could break the VM's guarantees is replaced by Java glue that checks its
 * arguments, so that the compiler can inline the checks. */
#include "classlib-bridge/natives.h"
#include "worker/host/host.h"

#define OBJECT "Ljava/lang/Object;"
#define FIELD "Ljava/lang/reflect/Field;"
#define ACCESSOR(name, descriptor) FORWARD(name, descriptor, CAPABILITY_UNSAFE, "jdk/internal/misc/GuestAccessors")
#define OTHER(name, descriptor) FORWARD(name, descriptor, CAPABILITY_UNSAFE, "jdk/internal/misc/GuestUnsafe")

#define IN_OBJECTS(Name, type)                                                                         \
    ACCESSOR("get" Name, "(" OBJECT "J)" type), ACCESSOR("get" Name "Volatile", "(" OBJECT "J)" type), \
        ACCESSOR("put" Name, "(" OBJECT "J" type ")V"), ACCESSOR("put" Name "Volatile", "(" OBJECT "J" type ")V")
#define AT_ADDRESSES(Name, type) ACCESSOR("get" Name, "(J)" type), ACCESSOR("put" Name, "(J" type ")V")
#define NUMBER(Name, type) IN_OBJECTS(Name, type), AT_ADDRESSES(Name, type)
#define ATOMIC(Name, type)                                                                                           \
    ACCESSOR("putOrdered" Name, "(" OBJECT "J" type ")V"), ACCESSOR("getAndSet" Name, "(" OBJECT "J" type ")" type), \
        ACCESSOR("compareAndSwap" Name, "(" OBJECT "J" type type ")Z")

NATIVE_CLASS("sun/misc/Unsafe", IN_OBJECTS("Object", OBJECT), IN_OBJECTS("Boolean", "Z"), NUMBER("Byte", "B"),
             NUMBER("Short", "S"), NUMBER("Char", "C"), NUMBER("Int", "I"), NUMBER("Long", "J"), NUMBER("Float", "F"),
             NUMBER("Double", "D"), AT_ADDRESSES("Address", "J"), ATOMIC("Object", OBJECT), ATOMIC("Int", "I"),
             ATOMIC("Long", "J"), ACCESSOR("getAndAddInt", "(" OBJECT "JI)I"),
             ACCESSOR("getAndAddLong", "(" OBJECT "JJ)J"), OTHER("objectFieldOffset", "(" FIELD ")J"),
             OTHER("staticFieldOffset", "(" FIELD ")J"), OTHER("staticFieldBase", "(" FIELD ")" OBJECT),
             OTHER("allocateInstance", "(Ljava/lang/Class;)" OBJECT), OTHER("allocateMemory", "(J)J"),
             OTHER("reallocateMemory", "(JJ)J"), OTHER("freeMemory", "(J)V"), OTHER("setMemory", "(" OBJECT "JJB)V"),
             OTHER("setMemory", "(JJB)V"), OTHER("copyMemory", "(" OBJECT "J" OBJECT "JJ)V"),
             OTHER("copyMemory", "(JJJ)V"), OTHER("invokeCleaner", "(Ljava/nio/ByteBuffer;)V"),
             OTHER("unpark", "(" OBJECT ")V"),
             /* It only warns that unchecked accesses are on their way out. */
             NOTHING_TO_DO("beforeMemoryAccess", "()V"));

NATIVE(record_refusal)
{
    host_deny(CAPABILITY_VM_INTERNALS, "sun.misc.Unsafe");
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/misc/GuestUnsafe", ROW("recordRefusal", "()V", CAPABILITY_UNSAFE, record_refusal));

NATIVE(is_permanent)
{
    return boolean_value(mirror_class(arguments[0].ref)->group->permanent);
}

NATIVE_CLASS("jdk/internal/misc/FieldRules",
             ROW("isPermanent", "(Ljava/lang/Class;)Z", CAPABILITY_UNSAFE, is_permanent));

NATIVE(is_trusted)
{
    const Class *class = mirror_class(arguments[0].ref);
    return boolean_value(!class->file || class->trusted);
}

NATIVE_CLASS("jdk/internal/cordon/Instantiation",
             CONCURRENT_ROW("isTrusted", "(Ljava/lang/Class;)Z", CAPABILITY_COMPUTE, is_trusted));
