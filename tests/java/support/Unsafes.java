package support;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Gets sun.misc.Unsafe and its offsets the way that libraries do. */
@SuppressWarnings("removal")
public final class Unsafes {
    public static final Unsafe UNSAFE = instance();

    private Unsafes() {}

    private static Unsafe instance() {
        try {
            Field field = field(Unsafe.class, "theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    public static Field field(Class<?> owner, String name) {
        try {
            return owner.getDeclaredField(name);
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    public static long offset(Class<?> owner, String name) {
        return UNSAFE.objectFieldOffset(field(owner, name));
    }
}
