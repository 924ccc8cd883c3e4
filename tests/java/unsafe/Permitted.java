// stress: 2000
package unsafe;

import static support.Check.attempt;
import static support.Check.print;
import static support.Unsafes.UNSAFE;
import static support.Unsafes.field;
import static support.Unsafes.offset;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import sun.misc.Unsafe;

/** What libraries do with sun.misc.Unsafe works as on HotSpot, hot or cold. */
@SuppressWarnings("removal")
public class Permitted {
    static class Base {
        long wide;
        CharSequence text;
    }

    static final class Bean extends Base {
        static int counter = 5;
        boolean flag;
        byte tiny;
        char letter;
        short small;
        int number;
        float single;
        double real;
    }

    static final class Names extends ArrayList<String> {
        private static final long serialVersionUID = 1;
        int marker = 1;
    }

    record Point(int x) {}

    static void fields() {
        Bean bean = new Bean();
        UNSAFE.putBoolean(bean, offset(Bean.class, "flag"), true);
        UNSAFE.putByteVolatile(bean, offset(Bean.class, "tiny"), (byte) -2);
        UNSAFE.putChar(bean, offset(Bean.class, "letter"), '\uff21');
        UNSAFE.putShort(bean, offset(Bean.class, "small"), (short) -3);
        UNSAFE.putFloat(bean, offset(Bean.class, "single"), -1.5f);
        UNSAFE.putDoubleVolatile(bean, offset(Bean.class, "real"), 2.25);
        print(bean.flag, bean.tiny, (int) bean.letter, bean.small, bean.single, bean.real);
        print(UNSAFE.getBooleanVolatile(bean, offset(Bean.class, "flag")), UNSAFE.getByte(bean, offset(Bean.class, "tiny")),
              (int) UNSAFE.getChar(bean, offset(Bean.class, "letter")), UNSAFE.getShort(bean, offset(Bean.class, "small")),
              UNSAFE.getFloat(bean, offset(Bean.class, "single")), UNSAFE.getDouble(bean, offset(Bean.class, "real")));

        long number = offset(Bean.class, "number");
        long wide = offset(Base.class, "wide");
        long text = offset(Base.class, "text");
        for (int i = 0; i < 20_000; i++) {
            UNSAFE.getAndAddInt(bean, number, -1);
            UNSAFE.compareAndSwapLong(bean, wide, UNSAFE.getLongVolatile(bean, wide), bean.wide + i);
            UNSAFE.compareAndSwapObject(bean, text, UNSAFE.getObject(bean, text), i % 2 == 0 ? null : "odd");
        }
        print(bean.number, bean.wide, bean.text, UNSAFE.compareAndSwapInt(bean, number, 0, 1),
              UNSAFE.getAndSetLong(bean, wide, 7), UNSAFE.getAndSetObject(bean, text, new StringBuilder("new")), bean.text);

        Object statics = UNSAFE.staticFieldBase(field(Bean.class, "counter"));
        print(UNSAFE.getAndSetInt(statics, UNSAFE.staticFieldOffset(field(Bean.class, "counter")), 6), Bean.counter);
        attempt("record", () -> offset(Point.class, "x"));
    }

    static void arrays() {
        byte[] bytes = {1, 2, 3, 4, 5, 6, 7, 8, 9};
        long[] longs = new long[2];
        String[] strings = new String[2];
        print(Long.toHexString(UNSAFE.getLong(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 1L)));
        UNSAFE.copyMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, longs, Unsafe.ARRAY_LONG_BASE_OFFSET + 7L, bytes.length);
        UNSAFE.setMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 7L, 2, (byte) -1);
        UNSAFE.putOrderedObject(strings, (long) Unsafe.ARRAY_OBJECT_BASE_OFFSET + Unsafe.ARRAY_OBJECT_INDEX_SCALE, "last");
        print(bytes, longs, strings);
    }

    static void outsideTheHeap() {
        long block = UNSAFE.allocateMemory(100);
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            UNSAFE.putInt(block + i % 97, i);
            sum += UNSAFE.getShort(block + i % 97);
        }
        UNSAFE.putAddress(block + 92, sum);
        block = UNSAFE.reallocateMemory(block, 1 << 20);
        ByteBuffer buffer = ByteBuffer.allocateDirect(16).position(8).slice();
        long address = UNSAFE.getLong(buffer, offset(Buffer.class, "address"));
        UNSAFE.copyMemory(block + 92, address, 8);
        UNSAFE.freeMemory(block);
        print(sum, Long.reverseBytes(buffer.getLong(0)), UNSAFE.allocateMemory(0));
        attempt("negative size", () -> UNSAFE.allocateMemory(-8));
        attempt("slice", () -> UNSAFE.invokeCleaner(buffer));
    }

    public static void main(String[] args) throws InstantiationException {
        fields();
        arrays();
        outsideTheHeap();
        print(((Names) UNSAFE.allocateInstance(Names.class)).marker);
        attempt("interface", () -> UNSAFE.allocateInstance(Runnable.class));
    }
}
