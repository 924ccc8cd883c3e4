package jdk.internal.cordon;

import java.lang.reflect.Modifier;
import java.util.Set;
import jdk.internal.reflect.Reflection;

/** Which classes a guest may instantiate without running all of their constructors. */
public final class Instantiation {
    /** With every field zero, an instance of these throws exceptions at worst. So does any Throwable. */
    private static final Set<String> HARMLESS = Set.of("java.lang.Object", "java.lang.Number", "java.lang.Record",
            "java.io.InputStream", "java.io.OutputStream", "java.io.Reader", "java.io.Writer",
            "java.util.AbstractCollection", "java.util.AbstractList", "java.util.AbstractMap", "java.util.AbstractQueue",
            "java.util.AbstractSequentialList", "java.util.AbstractSet", "java.util.ArrayDeque", "java.util.ArrayList",
            "java.util.Date", "java.util.Dictionary", "java.util.EventObject", "java.util.HashMap", "java.util.HashSet",
            "java.util.Hashtable", "java.util.LinkedHashMap", "java.util.LinkedHashSet", "java.util.LinkedList",
            "java.util.Observable", "java.util.Properties", "java.util.Stack", "java.util.TreeMap", "java.util.TreeSet",
            "java.util.Vector");

    private static final ClassValue<Boolean> SKIPPABLE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return isConcrete(type) && !isTrusted(type) && hasHarmlessAncestor(type);
        }
    };

    private Instantiation() {}

    /** False for interfaces, arrays and primitives too. Class.getModifiers would say whatever the class file claims. */
    public static boolean isConcrete(Class<?> type) {
        return !Modifier.isAbstract(Reflection.getClassAccessFlags(type));
    }

    /** True for a concrete guest class whose nearest JDK superclass is harmless. */
    public static boolean maySkipConstructors(Class<?> type) {
        return SKIPPABLE.get(type);
    }

    private static boolean hasHarmlessAncestor(Class<?> type) {
        Class<?> ancestor = type;
        while (!isTrusted(ancestor)) {
            ancestor = ancestor.getSuperclass();
        }
        return HARMLESS.contains(ancestor.getName()) || Throwable.class.isAssignableFrom(ancestor);
    }

    /** Whether the class is the JDK's. Arrays and primitives count as such. */
    public static native boolean isTrusted(Class<?> type);
}
