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

    /** Where an object's header has the number of its class. */
    private static final long CLASS_ID_OFFSET = 4;
    /** The VM's number for the type of references. It numbers the others as CheckedAccess does. */
    private static final int VM_REFERENCE_TYPE = 12;
    private static final int RECENT_BITS = 9;
    /** Instance fields that have passed the check. Only of permanent classes, since this keeps them alive. */
    private static final Passed[] RECENT = new Passed[1 << RECENT_BITS];

    private final boolean isPermanent;
    private final byte[] kinds;
    private final Class<?>[] types;

    private record Passed(Class<?> receiver, long offset, int rule, Class<?> type) {}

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
            return new FieldRules(fields, !statics && isPermanent(type));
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

    private FieldRules(List<Field> fields, boolean isPermanent) {
        this.isPermanent = isPermanent;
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

    @ForceInline
    private static boolean admits(int rule, int kind, boolean write) {
        return (write ? rule : rule | WRITABLE) == (kind | WRITABLE);
    }

    /**
     * The type of the instance field there, where the compiler can tell that a guest declared one of that kind, and not
     * in a record or hidden class. Otherwise null, and the access has to be checked.
     */
    @ForceInline
    static Class<?> provenField(Object base, long offset, int kind) {
        return provenType(base, offset, kind == CheckedAccess.REFERENCE ? VM_REFERENCE_TYPE : kind);
    }

    /** The compiler has an intrinsic for this. */
    @ForceInline
    private static Class<?> provenType(Object base, long offset, int type) {
        return null;
    }

    /** Throws unless {@code base} has such a field there, and returns the field's type. */
    @ForceInline
    static Class<?> check(Object base, long offset, int kind, boolean write) {
        int slot = (UNSAFE.getInt(base, CLASS_ID_OFFSET) + (int) offset) * 0x9e3779b1 >>> Integer.SIZE - RECENT_BITS;
        Passed passed = RECENT[slot];
        if (passed != null && passed.receiver == base.getClass() && passed.offset == offset
                && admits(passed.rule, kind, write)) {
            return passed.type;
        }
        return checkByRules(base, offset, kind, write, slot);
    }

    private static Class<?> checkByRules(Object base, long offset, int kind, boolean write, int slot) {
        FieldRules rules = base instanceof Class<?> type ? STATIC_RULES.get(type) : INSTANCE_RULES.get(base.getClass());
        if (offset < 0 || offset >= rules.kinds.length || !admits(rules.kinds[(int) offset], kind, write)) {
            throw refusal(base, offset, write);
        }
        Class<?> type = rules.types[(int) offset];
        if (rules.isPermanent) {
            RECENT[slot] = new Passed(base.getClass(), offset, rules.kinds[(int) offset], type);
        }
        return type;
    }

    private static SecurityException refusal(Object base, long offset, boolean write) {
        String place = base instanceof Class<?> type ? "the statics of " + type.getName() : base.getClass().getName();
        return GuestUnsafe.refusal("offset " + offset + " of " + place + ", where the guest declared no "
                + (write ? "writable " : "") + "field of that type");
    }

    private static native boolean isPermanent(Class<?> type);
}
