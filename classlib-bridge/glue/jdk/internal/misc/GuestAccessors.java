package jdk.internal.misc;

import static jdk.internal.misc.CheckedAccess.BOOLEAN;
import static jdk.internal.misc.CheckedAccess.BYTE;
import static jdk.internal.misc.CheckedAccess.CHAR;
import static jdk.internal.misc.CheckedAccess.DOUBLE;
import static jdk.internal.misc.CheckedAccess.FLOAT;
import static jdk.internal.misc.CheckedAccess.INT;
import static jdk.internal.misc.CheckedAccess.LONG;
import static jdk.internal.misc.CheckedAccess.SHORT;

import jdk.internal.vm.annotation.ForceInline;

/** The bodies of sun.misc.Unsafe's loads and stores. The first argument of each is that receiver. */
final class GuestAccessors {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    private GuestAccessors() {}

    @ForceInline
    static boolean getBoolean(Object unsafe, Object base, long offset) {
        return CheckedAccess.load(base, offset, BOOLEAN) != 0;
    }

    @ForceInline
    static void putBoolean(Object unsafe, Object base, long offset, boolean value) {
        CheckedAccess.store(base, offset, BOOLEAN, value ? 1 : 0);
    }

    @ForceInline
    static boolean getBooleanVolatile(Object unsafe, Object base, long offset) {
        return CheckedAccess.loadVolatile(base, offset, BOOLEAN) != 0;
    }

    @ForceInline
    static void putBooleanVolatile(Object unsafe, Object base, long offset, boolean value) {
        CheckedAccess.storeVolatile(base, offset, BOOLEAN, value ? 1 : 0);
    }

    @ForceInline
    static byte getByte(Object unsafe, Object base, long offset) {
        return (byte) CheckedAccess.load(base, offset, BYTE);
    }

    @ForceInline
    static void putByte(Object unsafe, Object base, long offset, byte value) {
        CheckedAccess.store(base, offset, BYTE, value);
    }

    @ForceInline
    static byte getByteVolatile(Object unsafe, Object base, long offset) {
        return (byte) CheckedAccess.loadVolatile(base, offset, BYTE);
    }

    @ForceInline
    static void putByteVolatile(Object unsafe, Object base, long offset, byte value) {
        CheckedAccess.storeVolatile(base, offset, BYTE, value);
    }

    @ForceInline
    static byte getByte(Object unsafe, long address) {
        return getByte(unsafe, null, address);
    }

    @ForceInline
    static void putByte(Object unsafe, long address, byte value) {
        putByte(unsafe, null, address, value);
    }

    @ForceInline
    static short getShort(Object unsafe, Object base, long offset) {
        return (short) CheckedAccess.load(base, offset, SHORT);
    }

    @ForceInline
    static void putShort(Object unsafe, Object base, long offset, short value) {
        CheckedAccess.store(base, offset, SHORT, value);
    }

    @ForceInline
    static short getShortVolatile(Object unsafe, Object base, long offset) {
        return (short) CheckedAccess.loadVolatile(base, offset, SHORT);
    }

    @ForceInline
    static void putShortVolatile(Object unsafe, Object base, long offset, short value) {
        CheckedAccess.storeVolatile(base, offset, SHORT, value);
    }

    @ForceInline
    static short getShort(Object unsafe, long address) {
        return getShort(unsafe, null, address);
    }

    @ForceInline
    static void putShort(Object unsafe, long address, short value) {
        putShort(unsafe, null, address, value);
    }

    @ForceInline
    static char getChar(Object unsafe, Object base, long offset) {
        return (char) CheckedAccess.load(base, offset, CHAR);
    }

    @ForceInline
    static void putChar(Object unsafe, Object base, long offset, char value) {
        CheckedAccess.store(base, offset, CHAR, value);
    }

    @ForceInline
    static char getCharVolatile(Object unsafe, Object base, long offset) {
        return (char) CheckedAccess.loadVolatile(base, offset, CHAR);
    }

    @ForceInline
    static void putCharVolatile(Object unsafe, Object base, long offset, char value) {
        CheckedAccess.storeVolatile(base, offset, CHAR, value);
    }

    @ForceInline
    static char getChar(Object unsafe, long address) {
        return getChar(unsafe, null, address);
    }

    @ForceInline
    static void putChar(Object unsafe, long address, char value) {
        putChar(unsafe, null, address, value);
    }

    @ForceInline
    static int getInt(Object unsafe, Object base, long offset) {
        return (int) CheckedAccess.load(base, offset, INT);
    }

    @ForceInline
    static void putInt(Object unsafe, Object base, long offset, int value) {
        CheckedAccess.store(base, offset, INT, value);
    }

    @ForceInline
    static int getIntVolatile(Object unsafe, Object base, long offset) {
        return (int) CheckedAccess.loadVolatile(base, offset, INT);
    }

    @ForceInline
    static void putIntVolatile(Object unsafe, Object base, long offset, int value) {
        CheckedAccess.storeVolatile(base, offset, INT, value);
    }

    @ForceInline
    static int getInt(Object unsafe, long address) {
        return getInt(unsafe, null, address);
    }

    @ForceInline
    static void putInt(Object unsafe, long address, int value) {
        putInt(unsafe, null, address, value);
    }

    @ForceInline
    static void putOrderedInt(Object unsafe, Object base, long offset, int value) {
        putIntVolatile(unsafe, base, offset, value);
    }

    @ForceInline
    static boolean compareAndSwapInt(Object unsafe, Object base, long offset, int expected, int value) {
        return CheckedAccess.compareAndSet(base, offset, INT, expected, value);
    }

    @ForceInline
    static int getAndAddInt(Object unsafe, Object base, long offset, int delta) {
        return (int) CheckedAccess.getAndAdd(base, offset, INT, delta);
    }

    @ForceInline
    static int getAndSetInt(Object unsafe, Object base, long offset, int value) {
        return (int) CheckedAccess.getAndSet(base, offset, INT, value);
    }

    @ForceInline
    static long getLong(Object unsafe, Object base, long offset) {
        return CheckedAccess.load(base, offset, LONG);
    }

    @ForceInline
    static void putLong(Object unsafe, Object base, long offset, long value) {
        CheckedAccess.store(base, offset, LONG, value);
    }

    @ForceInline
    static long getLongVolatile(Object unsafe, Object base, long offset) {
        return CheckedAccess.loadVolatile(base, offset, LONG);
    }

    @ForceInline
    static void putLongVolatile(Object unsafe, Object base, long offset, long value) {
        CheckedAccess.storeVolatile(base, offset, LONG, value);
    }

    @ForceInline
    static long getLong(Object unsafe, long address) {
        return getLong(unsafe, null, address);
    }

    @ForceInline
    static void putLong(Object unsafe, long address, long value) {
        putLong(unsafe, null, address, value);
    }

    @ForceInline
    static void putOrderedLong(Object unsafe, Object base, long offset, long value) {
        putLongVolatile(unsafe, base, offset, value);
    }

    @ForceInline
    static boolean compareAndSwapLong(Object unsafe, Object base, long offset, long expected, long value) {
        return CheckedAccess.compareAndSet(base, offset, LONG, expected, value);
    }

    @ForceInline
    static long getAndAddLong(Object unsafe, Object base, long offset, long delta) {
        return CheckedAccess.getAndAdd(base, offset, LONG, delta);
    }

    @ForceInline
    static long getAndSetLong(Object unsafe, Object base, long offset, long value) {
        return CheckedAccess.getAndSet(base, offset, LONG, value);
    }

    @ForceInline
    static float getFloat(Object unsafe, Object base, long offset) {
        return Float.intBitsToFloat((int) CheckedAccess.load(base, offset, FLOAT));
    }

    @ForceInline
    static void putFloat(Object unsafe, Object base, long offset, float value) {
        CheckedAccess.store(base, offset, FLOAT, Float.floatToRawIntBits(value));
    }

    @ForceInline
    static float getFloatVolatile(Object unsafe, Object base, long offset) {
        return Float.intBitsToFloat((int) CheckedAccess.loadVolatile(base, offset, FLOAT));
    }

    @ForceInline
    static void putFloatVolatile(Object unsafe, Object base, long offset, float value) {
        CheckedAccess.storeVolatile(base, offset, FLOAT, Float.floatToRawIntBits(value));
    }

    @ForceInline
    static float getFloat(Object unsafe, long address) {
        return getFloat(unsafe, null, address);
    }

    @ForceInline
    static void putFloat(Object unsafe, long address, float value) {
        putFloat(unsafe, null, address, value);
    }

    @ForceInline
    static double getDouble(Object unsafe, Object base, long offset) {
        return Double.longBitsToDouble(CheckedAccess.load(base, offset, DOUBLE));
    }

    @ForceInline
    static void putDouble(Object unsafe, Object base, long offset, double value) {
        CheckedAccess.store(base, offset, DOUBLE, Double.doubleToRawLongBits(value));
    }

    @ForceInline
    static double getDoubleVolatile(Object unsafe, Object base, long offset) {
        return Double.longBitsToDouble(CheckedAccess.loadVolatile(base, offset, DOUBLE));
    }

    @ForceInline
    static void putDoubleVolatile(Object unsafe, Object base, long offset, double value) {
        CheckedAccess.storeVolatile(base, offset, DOUBLE, Double.doubleToRawLongBits(value));
    }

    @ForceInline
    static double getDouble(Object unsafe, long address) {
        return getDouble(unsafe, null, address);
    }

    @ForceInline
    static void putDouble(Object unsafe, long address, double value) {
        putDouble(unsafe, null, address, value);
    }

    @ForceInline
    static long getAddress(Object unsafe, long address) {
        return getLong(unsafe, null, address);
    }

    @ForceInline
    static void putAddress(Object unsafe, long address, long value) {
        putLong(unsafe, null, address, value);
    }

    @ForceInline
    static Object getObject(Object unsafe, Object base, long offset) {
        CheckedAccess.checkReference(base, offset, false);
        return UNSAFE.getReference(base, offset);
    }

    @ForceInline
    static void putObject(Object unsafe, Object base, long offset, Object value) {
        UNSAFE.putReference(base, offset, CheckedAccess.storable(base, offset, value));
    }

    @ForceInline
    static Object getObjectVolatile(Object unsafe, Object base, long offset) {
        CheckedAccess.checkReference(base, offset, false);
        return UNSAFE.getReferenceVolatile(base, offset);
    }

    @ForceInline
    static void putObjectVolatile(Object unsafe, Object base, long offset, Object value) {
        UNSAFE.putReferenceVolatile(base, offset, CheckedAccess.storable(base, offset, value));
    }

    @ForceInline
    static void putOrderedObject(Object unsafe, Object base, long offset, Object value) {
        UNSAFE.putReferenceRelease(base, offset, CheckedAccess.storable(base, offset, value));
    }

    @ForceInline
    static boolean compareAndSwapObject(Object unsafe, Object base, long offset, Object expected, Object value) {
        return UNSAFE.compareAndSetReference(base, offset, expected, CheckedAccess.storable(base, offset, value));
    }

    @ForceInline
    static Object getAndSetObject(Object unsafe, Object base, long offset, Object value) {
        return UNSAFE.getAndSetReference(base, offset, CheckedAccess.storable(base, offset, value));
    }
}
