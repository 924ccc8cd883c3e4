package jdk.internal.misc;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Objects;
import jdk.internal.cordon.Instantiation;
import sun.nio.ch.DirectBuffer;

/** The bodies of sun.misc.Unsafe's other dangerous methods. The first argument of each is that receiver. */
final class GuestUnsafe {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    private GuestUnsafe() {}

    /** Puts the refusal in the run's report. */
    static SecurityException refusal(String what) {
        recordRefusal();
        return new SecurityException("sun.misc.Unsafe is checked, and refuses " + what);
    }

    private static native void recordRefusal();

    /** Libraries take the invalid offset as the sign to manage without a field. */
    static long objectFieldOffset(Object unsafe, Field field) {
        long offset = UNSAFE.objectFieldOffset(ordinary(field, "field offset"));
        return FieldRules.isReadable(field) ? offset : Unsafe.INVALID_FIELD_OFFSET;
    }

    static long staticFieldOffset(Object unsafe, Field field) {
        long offset = UNSAFE.staticFieldOffset(ordinary(field, "field offset"));
        return FieldRules.isReadable(field) ? offset : Unsafe.INVALID_FIELD_OFFSET;
    }

    static Object staticFieldBase(Object unsafe, Field field) {
        return UNSAFE.staticFieldBase(ordinary(field, "base address"));
    }

    private static Field ordinary(Field field, String wanted) {
        Class<?> owner = Objects.requireNonNull(field).getDeclaringClass();
        if (owner.isHidden() || owner.isRecord()) {
            throw new UnsupportedOperationException(
                    "can't get " + wanted + " on a " + (owner.isHidden() ? "hidden" : "record") + " class: " + field);
        }
        return field;
    }

    static Object allocateInstance(Object unsafe, Class<?> type) throws InstantiationException {
        if (Instantiation.isConcrete(type) && !Instantiation.maySkipConstructors(type)) {
            throw refusal("an instance of " + type.getName() + " that no constructor has made");
        }
        return UNSAFE.allocateInstance(type);
    }

    static long allocateMemory(Object unsafe, long size) {
        return GrantedMemory.allocate(size);
    }

    static long reallocateMemory(Object unsafe, long address, long size) {
        return GrantedMemory.reallocate(address, size);
    }

    static void freeMemory(Object unsafe, long address) {
        GrantedMemory.free(address);
    }

    static void setMemory(Object unsafe, Object base, long offset, long size, byte value) {
        CheckedAccess.fill(base, offset, size, value);
    }

    static void setMemory(Object unsafe, long address, long size, byte value) {
        CheckedAccess.fill(null, address, size, value);
    }

    static void copyMemory(Object unsafe, Object source, long sourceOffset, Object target, long targetOffset, long size) {
        CheckedAccess.copy(source, sourceOffset, target, targetOffset, size);
    }

    static void copyMemory(Object unsafe, long source, long target, long size) {
        CheckedAccess.copy(null, source, null, target, size);
    }

    /** The buffer stays usable, so its memory is freed only when it has been collected. */
    static void invokeCleaner(Object unsafe, ByteBuffer buffer) {
        if (!(Objects.requireNonNull(buffer) instanceof DirectBuffer direct)) {
            throw new IllegalArgumentException("buffer is non-direct");
        }
        if (direct.attachment() != null) {
            throw new IllegalArgumentException("duplicate or slice");
        }
    }

    static void unpark(Object unsafe, Object thread) {
        if (thread != null) {
            UNSAFE.unpark((Thread) thread);
        }
    }
}
