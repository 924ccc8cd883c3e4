package jdk.internal.misc;

import static jdk.internal.cordon.Instantiation.isTrusted;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.vm.annotation.ForceInline;

/** The fields that sun.misc.Unsafe may reach in the instances of one class, or among its statics, by offset. */
final class FieldRules {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final int WRITABLE = 0x40;
    private static final ClassValue<FieldRules> INSTANCE_RULES = new Cache(false);
    private static final ClassValue<FieldRules> STATIC_RULES = new Cache(true);

    private final byte[] kinds;
    private final Class<?>[] types;

    private static final class Cache extends ClassValue<FieldRules> {
        private final boolean statics;

        Cache(boolean statics) {
            this.statics = statics;
        }

        @Override
        protected FieldRules computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            if (statics) {
                addFields(fields, type);
                if (!fields.isEmpty()) {
                    UNSAFE.ensureClassInitialized(type);
                }
            } else {
                for (Class<?> owner = type; !isTrusted(owner); owner = owner.getSuperclass()) {
                    addFields(fields, owner);
                }
            }
            return new FieldRules(fields);
        }

        private void addFields(List<Field> fields, Class<?> owner) {
            Field[] declared;
            try {
                declared = owner.getDeclaredFields();
            } catch (LinkageError e) {
                // The guest cannot have asked for the offset of any of them either.
                return;
            }
            for (Field field : declared) {
                if (Modifier.isStatic(field.getModifiers()) == statics && isReadable(field)) {
                    fields.add(field);
                }
            }
        }
    }

    private FieldRules(List<Field> fields) {
        int length = 0;
        for (Field field : fields) {
            length = Math.max(length, offsetOf(field) + 1);
        }
        kinds = new byte[length];
        types = new Class<?>[length];
        for (Field field : fields) {
            kinds[offsetOf(field)] = (byte) (CheckedAccess.kindOf(field.getType()) | (isWritable(field) ? WRITABLE : 0));
            types[offsetOf(field)] = field.getType();
        }
    }

    private static int offsetOf(Field field) {
        boolean isStatic = Modifier.isStatic(field.getModifiers());
        return (int) (isStatic ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field));
    }

    static boolean isReadable(Field field) {
        Class<?> owner = field.getDeclaringClass();
        return !isTrusted(owner)
                || owner == Buffer.class && field.getName().equals("address")
                || owner.getName().equals("java.nio.Bits") && field.getName().equals("UNALIGNED");
    }

    private static boolean isWritable(Field field) {
        Class<?> owner = field.getDeclaringClass();
        boolean isConstant = Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers());
        return !isTrusted(owner) && !owner.isRecord() && !owner.isHidden() && !isConstant;
    }

    /** Throws unless {@code base} has such a field there, and returns the field's type. */
    @ForceInline
    static Class<?> check(Object base, long offset, int kind, boolean write) {
        FieldRules rules = base instanceof Class<?> type ? STATIC_RULES.get(type) : INSTANCE_RULES.get(base.getClass());
        byte[] kinds = rules.kinds;
        if (offset < 0 || offset >= kinds.length || (kinds[(int) offset] | (write ? 0 : WRITABLE)) != (kind | WRITABLE)) {
            throw refusal(base, offset, write);
        }
        return rules.types[(int) offset];
    }

    private static SecurityException refusal(Object base, long offset, boolean write) {
        String place = base instanceof Class<?> type ? "the statics of " + type.getName() : base.getClass().getName();
        return GuestUnsafe.refusal("offset " + offset + " of " + place + ", where the guest declared no "
                + (write ? "writable " : "") + "field of that type");
    }
}
