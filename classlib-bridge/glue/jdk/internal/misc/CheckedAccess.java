package jdk.internal.misc;

import java.nio.Buffer;
import jdk.internal.misc.ScopedMemoryAccess.Scoped;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Checks and then makes one access for sun.misc.Unsafe. Callers pass constant kinds, so that the compiler reduces each
 * method to its one case. Primitives travel as the low bits of a long.
 */
final class CheckedAccess {
    // The low two bits of a kind are the logarithm of its size.
    static final int BOOLEAN = 4;
    static final int CHAR = 5;
    static final int FLOAT = 6;
    static final int DOUBLE = 7;
    static final int BYTE = 8;
    static final int SHORT = 9;
    static final int INT = 10;
    static final int LONG = 11;
    static final int REFERENCE = 14;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long BUFFER_ADDRESS = UNSAFE.objectFieldOffset(Buffer.class, "address");
    private static final long NARROW_BASE = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    private static final long WIDE_BASE = Unsafe.ARRAY_LONG_BASE_OFFSET;

    private CheckedAccess() {}

    static int kindOf(Class<?> type) {
        return type.isPrimitive() ? BOOLEAN + "ZCFDBSIJ".indexOf(type.descriptorString()) : REFERENCE;
    }

    @ForceInline
    private static int sizeOf(int kind) {
        return 1 << (kind & 3);
    }

    @ForceInline
    private static boolean isInside(long offset, long size, long start, long length) {
        return offset >= start && size <= start + length - offset;
    }

    /** False for anything but an array of numbers. */
    @ForceInline
    private static boolean isInsideNumbers(Object base, long offset, long size) {
        return base instanceof byte[] bytes ? isInside(offset, size, NARROW_BASE, bytes.length)
                                            : isInsideWideNumbers(base, offset, size);
    }

    private static boolean isInsideWideNumbers(Object base, long offset, long size) {
        if (base instanceof long[] array) {
            return isInside(offset, size, WIDE_BASE, (long) array.length * Long.BYTES);
        }
        if (base instanceof int[] array) {
            return isInside(offset, size, NARROW_BASE, (long) array.length * Integer.BYTES);
        }
        if (base instanceof char[] array) {
            return isInside(offset, size, NARROW_BASE, (long) array.length * Character.BYTES);
        }
        if (base instanceof double[] array) {
            return isInside(offset, size, WIDE_BASE, (long) array.length * Double.BYTES);
        }
        if (base instanceof float[] array) {
            return isInside(offset, size, NARROW_BASE, (long) array.length * Float.BYTES);
        }
        return base instanceof short[] array && isInside(offset, size, NARROW_BASE, (long) array.length * Short.BYTES);
    }

    private static boolean isInsideBooleans(Object base, long offset, long size) {
        return base instanceof boolean[] array && isInside(offset, size, NARROW_BASE, array.length);
    }

    private static SecurityException outsideElements(Object base, long offset, long size) {
        return GuestUnsafe.refusal(size + " bytes at offset " + offset + " of "
                + (base == null ? "null" : base.getClass().getTypeName()) + ", where it has no elements of that kind");
    }

    @ForceInline
    private static void check(Object base, long offset, int kind, boolean write) {
        if (base == null) {
            GrantedMemory.check(offset, sizeOf(kind), write);
        } else if (FieldRules.provenField(base, offset, kind) != null) {
            return;
        } else if (!(base instanceof byte[]) && base.getClass().componentType() == null) {
            FieldRules.check(base, offset, kind, write);
        } else if (!isInsideNumbers(base, offset, sizeOf(kind))
                && !(kind == BOOLEAN && isInsideBooleans(base, offset, 1))) {
            throw outsideElements(base, offset, sizeOf(kind));
        }
    }

    /** Returns {@code offset}, for an atomic access. */
    @ForceInline
    static long aligned(long offset, int kind) {
        if ((offset & sizeOf(kind) - 1) != 0) {
            throw GuestUnsafe.refusal("an atomic access that is not aligned");
        }
        return offset;
    }

    @ForceInline
    @Scoped
    static long load(Object base, long offset, int kind) {
        if (kind == LONG && base != null && offset == BUFFER_ADDRESS && base instanceof Buffer buffer) {
            return GrantedMemory.expose(buffer);
        }
        check(base, offset, kind, false);
        if (sizeOf(kind) > Short.BYTES) {
            return sizeOf(kind) == Long.BYTES ? UNSAFE.getLong(base, offset) : UNSAFE.getInt(base, offset);
        }
        return sizeOf(kind) == Short.BYTES ? UNSAFE.getShort(base, offset) : UNSAFE.getByte(base, offset);
    }

    @ForceInline
    @Scoped
    static void store(Object base, long offset, int kind, long bits) {
        check(base, offset, kind, true);
        if (sizeOf(kind) == Long.BYTES) {
            UNSAFE.putLong(base, offset, bits);
        } else if (sizeOf(kind) == Integer.BYTES) {
            UNSAFE.putInt(base, offset, (int) bits);
        } else if (sizeOf(kind) == Short.BYTES) {
            UNSAFE.putShort(base, offset, (short) bits);
        } else {
            UNSAFE.putByte(base, offset, (byte) bits);
        }
    }

    @ForceInline
    static long loadVolatile(Object base, long offset, int kind) {
        long bits = load(base, aligned(offset, kind), kind);
        UNSAFE.loadFence();
        return bits;
    }

    @ForceInline
    static void storeVolatile(Object base, long offset, int kind, long bits) {
        UNSAFE.storeFence();
        store(base, aligned(offset, kind), kind, bits);
        UNSAFE.fullFence();
    }

    /** This and the next two take INT or LONG. */
    @ForceInline
    @Scoped
    static boolean compareAndSet(Object base, long offset, int kind, long expected, long bits) {
        check(base, aligned(offset, kind), kind, true);
        return kind == LONG ? UNSAFE.compareAndSetLong(base, offset, expected, bits)
                            : UNSAFE.compareAndSetInt(base, offset, (int) expected, (int) bits);
    }

    @ForceInline
    @Scoped
    static long getAndAdd(Object base, long offset, int kind, long delta) {
        check(base, aligned(offset, kind), kind, true);
        return kind == LONG ? UNSAFE.getAndAddLong(base, offset, delta) : UNSAFE.getAndAddInt(base, offset, (int) delta);
    }

    @ForceInline
    @Scoped
    static long getAndSet(Object base, long offset, int kind, long bits) {
        check(base, aligned(offset, kind), kind, true);
        return kind == LONG ? UNSAFE.getAndSetLong(base, offset, bits) : UNSAFE.getAndSetInt(base, offset, (int) bits);
    }

    /** Throws unless there is a reference at that place, and returns the type that it is declared with. */
    @ForceInline
    static Class<?> checkReference(Object base, long offset, boolean write) {
        Class<?> proven = base == null ? null : FieldRules.provenField(base, offset, REFERENCE);
        if (proven != null) {
            return proven;
        }
        if (base instanceof Object[] array) {
            long length = (long) array.length * sizeOf(REFERENCE);
            if (isInside(aligned(offset, REFERENCE), sizeOf(REFERENCE), NARROW_BASE, length)) {
                return base.getClass().componentType();
            }
        } else if (base != null) {
            return FieldRules.check(base, offset, REFERENCE, write);
        }
        throw outsideElements(base, offset, sizeOf(REFERENCE));
    }

    /** Returns {@code value} if it may be stored at that place. */
    @ForceInline
    static Object storable(Object base, long offset, Object value) {
        Class<?> type = checkReference(base, offset, true);
        if (value != null && !type.isInstance(value)) {
            throw misfit(base, type, value);
        }
        return value;
    }

    private static RuntimeException misfit(Object base, Class<?> type, Object value) {
        String name = value.getClass().getName();
        return base instanceof Object[] ? new ArrayStoreException(name)
                                        : new ClassCastException("Cannot cast " + name + " to " + type.getName());
    }

    private static void checkBulk(Object base, long offset, long size, boolean write) {
        if (base == null) {
            GrantedMemory.check(offset, size, write);
        } else if (!isInsideNumbers(base, offset, size)) {
            throw outsideElements(base, offset, size);
        }
    }

    // Sizes that are not positive are left to the internal methods, which refuse or ignore them.
    @Scoped
    static void fill(Object base, long offset, long size, byte value) {
        if (size > 0 && !((value & ~1) == 0 && isInsideBooleans(base, offset, size))) {
            checkBulk(base, offset, size, true);
        }
        UNSAFE.setMemory(base, offset, size, value);
    }

    @Scoped
    static void copy(Object source, long sourceOffset, Object target, long targetOffset, long size) {
        if (size > 0 && !(isInsideBooleans(source, sourceOffset, size) && isInsideBooleans(target, targetOffset, size))) {
            checkBulk(source, sourceOffset, size, false);
            checkBulk(target, targetOffset, size, true);
        }
        UNSAFE.copyMemory(source, sourceOffset, target, targetOffset, size);
    }
}
