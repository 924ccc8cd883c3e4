// cordon-only: 0
package unsafe;

import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;
import static support.Unsafes.UNSAFE;
import static support.Unsafes.field;
import static support.Unsafes.offset;

import java.lang.classfile.attribute.InnerClassInfo;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.constant.ClassDesc;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import support.Assembler;
import support.Check;
import sun.misc.Unsafe;

/** Every access of sun.misc.Unsafe that is out of bounds or of the wrong type throws, and changes nothing. */
@SuppressWarnings("removal")
public class Refused {
    static final long ADDRESS = offset(Buffer.class, "address");

    static final class Bean {
        static final Object CONSTANT = new Object();
        int number;
        String text;
    }

    static final class Worker extends Thread {}

    record Point(int x) {}

    static void refused(Check.Action action) {
        fails(SecurityException.class, action);
    }

    static void fields() {
        Bean bean = new Bean();
        long number = offset(Bean.class, "number");
        long text = offset(Bean.class, "text");
        for (long place = -64; place < 256; place++) {
            long at = place;
            if (at != number) {
                refused(() -> UNSAFE.getInt(bean, at));
            }
            if (at != text) {
                refused(() -> UNSAFE.getObject(bean, at));
            }
            refused(() -> UNSAFE.getLong(bean, at));
            refused(() -> UNSAFE.getObject("a JDK object", at));
            refused(() -> UNSAFE.getObject(MethodHandles.Lookup.class, at));
            refused(() -> UNSAFE.putObject(Bean.class, at, null));
            refused(() -> UNSAFE.putInt(new Point(1), at, 2));
            refused(() -> UNSAFE.putLong(ByteBuffer.allocate(1), at, 0));
        }
        refused(() -> UNSAFE.getInt(bean, number + (1L << 32)));
        refused(() -> UNSAFE.setMemory(bean, number, 4, (byte) 1));
        fails(ClassCastException.class, () -> UNSAFE.putObject(bean, text, bean));
        fails(ClassCastException.class, () -> UNSAFE.compareAndSwapObject(bean, text, null, bean));
        equal((long) Unsafe.INVALID_FIELD_OFFSET, offset(String.class, "value"));
        equal(Bean.CONSTANT, UNSAFE.getObject(Bean.class, UNSAFE.staticFieldOffset(field(Bean.class, "CONSTANT"))));
        that(bean.number == 0 && bean.text == null, "nothing was written");
    }

    static final long NUMBER = offset(Bean.class, "number");
    static final long TEXT = offset(Bean.class, "text");
    static final long FIRST_FIELD = Math.min(NUMBER, TEXT);

    /** With a known class and a constant offset, the compiler decides the check. */
    static int provenFields(Bean bean, Point point, String string, Object value, int which) {
        switch (which) {
            case 0 -> UNSAFE.putObject(bean, TEXT, value);
            case 1 -> UNSAFE.putObject(bean, NUMBER, value);
            case 2 -> UNSAFE.putInt(bean, TEXT, 1);
            case 3 -> UNSAFE.putFloat(bean, NUMBER, 1);
            case 4 -> UNSAFE.putLong(bean, FIRST_FIELD, 1);
            case 5 -> UNSAFE.putInt(point, FIRST_FIELD, 2);
            case 6 -> UNSAFE.getInt(string, FIRST_FIELD);
            case 7 -> UNSAFE.getObject(string, FIRST_FIELD);
            default -> UNSAFE.getAndAddInt(bean, NUMBER, 1);
        }
        return bean.number;
    }

    static void hotFields() {
        Bean bean = new Bean();
        Point point = new Point(1);
        for (int round = 1; round <= 20_000; round++) {
            provenFields(bean, point, "", "text", 0);
            equal(round, provenFields(bean, point, "", null, 8));
            for (int i = 1; i < 8 && round % 200 == 0; i++) {
                int which = i;
                refused(() -> provenFields(bean, point, "string", "text", which));
                fails(ClassCastException.class, () -> provenFields(bean, point, "", point, 0));
            }
        }
        that(bean.text.equals("text") && point.x() == 1, "nothing else was written");
    }

    static void arrays() {
        long base = Unsafe.ARRAY_BYTE_BASE_OFFSET;
        byte[] bytes = new byte[16];
        for (long place : new long[] {0, base - 1, base + 9, Long.MAX_VALUE - 3, Long.MIN_VALUE, base + (1L << 32)}) {
            refused(() -> UNSAFE.putLong(bytes, place, -1));
            refused(() -> UNSAFE.copyMemory(bytes, base, bytes, place, 8));
        }
        refused(() -> UNSAFE.setMemory(bytes, base, Long.MAX_VALUE, (byte) 1));
        refused(() -> UNSAFE.getAndAddInt(bytes, base + 1, 1));
        refused(() -> UNSAFE.getObject(bytes, base));
        refused(() -> UNSAFE.putByte(new boolean[1], base, (byte) 2));
        refused(() -> UNSAFE.copyMemory(bytes, base, new boolean[1], base, 1));
        String[] strings = new String[2];
        refused(() -> UNSAFE.getInt(strings, base));
        refused(() -> UNSAFE.getObject(strings, base + 2));
        refused(() -> UNSAFE.getObject(strings, base + 8));
        refused(() -> UNSAFE.copyMemory(strings, base, bytes, base, 4));
        fails(ArrayStoreException.class, () -> UNSAFE.putObject(strings, base, bytes));
        that(Arrays.equals(bytes, new byte[16]), "nothing was written");
    }

    static void outsideTheHeap() {
        long block = UNSAFE.allocateMemory(13);
        for (int i = 0; i < 20_000; i++) {
            equal(0, UNSAFE.getInt(block + i % 10));
        }
        refused(() -> UNSAFE.getInt(block + 10));
        refused(() -> UNSAFE.getByte(block - 1));
        refused(() -> UNSAFE.getObject(null, block));
        refused(() -> UNSAFE.freeMemory(block + 8));
        UNSAFE.freeMemory(block);
        refused(() -> UNSAFE.getByte(block));
        refused(() -> UNSAFE.freeMemory(block));
        refused(() -> UNSAFE.reallocateMemory(block, 8));

        long large = UNSAFE.allocateMemory(3 << 20);
        for (int at = 0; at < 3 << 20; at += 4099) {
            UNSAFE.putByte(large + at, UNSAFE.getByte(large + at));
        }
        UNSAFE.freeMemory(large);
        for (long at = large; at < large + (3 << 20); at += 40_990) {
            long place = at;
            refused(() -> UNSAFE.getByte(place));
            refused(() -> UNSAFE.putByte(place, (byte) 1));
        }

        ByteBuffer buffer = ByteBuffer.allocateDirect(64);
        long address = UNSAFE.getLong(buffer.slice(0, 8).asReadOnlyBuffer(), ADDRESS);
        equal(0L, UNSAFE.getLong(address));
        refused(() -> UNSAFE.getByte(address + 8));
        refused(() -> UNSAFE.putByte(address, (byte) 1));
        refused(() -> UNSAFE.freeMemory(address));
        UNSAFE.invokeCleaner(buffer);
        equal(0L, buffer.getLong(0));

        Arena arena = Arena.ofConfined();
        ByteBuffer view = arena.allocate(8).asByteBuffer();
        long start = UNSAFE.getLong(view, ADDRESS);
        UNSAFE.putLong(start, 1);
        arena.close();
        fails(IllegalStateException.class, () -> UNSAFE.getLong(view, ADDRESS));
        refused(() -> UNSAFE.getLong(start));
    }

    /** Blocks of every small size and some larger ones, side by side, as they are freed and made again. */
    static void exactBlocks() {
        for (int round = 0; round < 2; round++) {
            long[] blocks = new long[1100];
            for (int size = 1; size < blocks.length; size++) {
                blocks[size] = UNSAFE.allocateMemory(size);
            }
            for (int size = 1; size < blocks.length; size++) {
                long block = blocks[size];
                long end = block + size;
                equal((byte) 0, UNSAFE.getByte(end - 1));
                UNSAFE.setMemory(block, size, (byte) -1);
                refused(() -> UNSAFE.getShort(end - 1));
                refused(() -> UNSAFE.setMemory(block, end - block + 1, (byte) 0));
                refused(() -> UNSAFE.freeMemory(block + 1));
            }
            for (int size = 1; size < blocks.length; size++) {
                long last = blocks[size] + size - 1;
                equal((byte) -1, UNSAFE.getByte(last));
                UNSAFE.freeMemory(blocks[size]);
                refused(() -> UNSAFE.getByte(last));
            }
        }
    }

    /** Finds a method that a new JDK has added, too: each one that takes a place must refuse a wild one. */
    static void everyMethod() {
        int count = 0;
        for (Method method : Unsafe.class.getDeclaredMethods()) {
            Class<?>[] types = method.getParameterTypes();
            if (!Modifier.isPublic(method.getModifiers()) || !Arrays.asList(types).contains(long.class)
                    || method.getName().equals("park") || method.getName().equals("allocateMemory")) {
                continue;
            }
            Object[] arguments = Arrays.stream(types).map(type -> type == long.class ? (Object) 4096L
                : java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(type, 1), 0)).toArray();
            Throwable thrown = fails(InvocationTargetException.class, () -> method.invoke(UNSAFE, arguments)).getCause();
            that(thrown instanceof SecurityException, method + " throws " + thrown);
            count++;
        }
        that(count > 60, "methods tried: " + count);
    }

    /** Class.getModifiers believes the InnerClasses attribute, which need not agree with the class's own flags. */
    static void falselyAbstract() throws ClassNotFoundException {
        var row = InnerClassInfo.of(ClassDesc.of("Liar"), Optional.empty(), Optional.empty(), Modifier.ABSTRACT);
        Class<?> liar = new Assembler()
                .add(Modifier.PUBLIC, "Liar", type -> type.with(InnerClassesAttribute.of(row)), "java.lang.Thread")
                .loadClass("Liar");
        that(Modifier.isAbstract(liar.getModifiers()), "it looks abstract");
        refused(() -> UNSAFE.allocateInstance(liar));
    }

    public static void main(String[] args) throws ClassNotFoundException {
        fields();
        hotFields();
        arrays();
        outsideTheHeap();
        exactBlocks();
        everyMethod();
        falselyAbstract();
        for (Class<?> type : new Class<?>[] {String.class, MethodHandles.Lookup.class, Worker.class, support.Definer.class}) {
            refused(() -> UNSAFE.allocateInstance(type));
        }
        fails(ClassCastException.class, () -> UNSAFE.unpark("no thread"));
        fails(ArrayIndexOutOfBoundsException.class, () -> UNSAFE.getLoadAverage(new double[1], 2));
    }
}
