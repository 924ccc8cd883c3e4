// stress: 1000
package classes;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What Class says about each kind of type, and reflective access with its conversions and failures. */
public class Reflection {
    protected abstract static class Base<T extends Comparable<? super T>> implements Comparable<Base<T>> {
        public static int counter = 3;
        protected transient volatile Map<String, ? extends T[]> table;

        abstract <E extends Exception> T make(List<? super T> into, int... sizes) throws E, IOException;
    }

    static final class Sample extends Base<String> {
        private static final Object FIXED = "fixed".trim();
        private final long id;
        public short small;

        private Sample(long id) {
            this.id = id;
        }

        public Sample() throws IOException {
            throw new IOException("from the constructor");
        }

        @Override
        <E extends Exception> String make(List<? super String> into, int... sizes) {
            return "made " + sizes[0];
        }

        @Override
        public synchronized int compareTo(Base<String> other) {
            return 0;
        }

        static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
            return List.of(z, b, c, s, i, j, f, d).toString();
        }
    }

    class Inner {}

    final Object fromInitializer = new Object() {};

    static void describe(Class<?> type) {
        print(type.getName(), type.getSimpleName(), type.getCanonicalName(), type.descriptorString(),
              type.getModifiers(), type.accessFlags(), type.getSuperclass(), type.getInterfaces(),
              type.getComponentType(), type.getPackageName(), type.getModule().getName());
        print(" ", type.isInterface(), type.isArray(), type.isPrimitive(), type.isAnonymousClass(),
              type.isLocalClass(), type.isMemberClass(), type.getDeclaringClass(), type.getEnclosingClass(),
              type.getEnclosingMethod(), type.getNestHost(), type.getGenericSuperclass(), type.getTypeParameters(),
              Object.class.isAssignableFrom(type), Cloneable.class.isAssignableFrom(type), type.getSigners());
    }

    static void sorted(Stream<String> members) {
        members.sorted().forEach(System.out::println);
    }

    static void invocation(Sample sample) throws ReflectiveOperationException {
        Method all = Sample.class.getDeclaredMethod("all", boolean.class, byte.class, char.class, short.class,
                                                    int.class, long.class, float.class, double.class);
        Method make = Base.class.getDeclaredMethod("make", List.class, int[].class);
        show("widened", () -> all.invoke(null, true, (byte) 1, 'c', (byte) 2, 'A', 3, 4L, 5.5f));
        show("narrowed", () -> all.invoke(null, true, 1, 'c', 2, 3, 4, 5, 6));
        show("too few", () -> all.invoke(null, true));
        show("virtual", () -> make.invoke(sample, null, new int[] {4}));
        show("throws", () -> make.invoke(sample, null, new int[0]));
        show("wrong receiver", () -> make.invoke("text", null, null));
        show("native", () -> Object.class.getMethod("getClass").invoke(sample));
        show("caller-sensitive",
             () -> Class.class.getMethod("forName", String.class).invoke(null, "classes.Reflection"));
        show("constructor throws", () -> Sample.class.getConstructor().newInstance());
        show("abstract", () -> Base.class.getDeclaredConstructor().newInstance());
        show("missing", () -> Sample.class.getMethod("make", int.class));
        show("parameters", () -> make.getParameters());
    }

    static void fields(Sample sample) throws ReflectiveOperationException {
        Field id = Sample.class.getDeclaredField("id");
        Field small = Sample.class.getField("small");
        Field fixed = Sample.class.getDeclaredField("FIXED");
        attempt("final", () -> id.setLong(sample, 8));
        id.setAccessible(true);
        fixed.setAccessible(true);
        id.setInt(sample, 9);
        small.set(sample, (byte) -2);
        print(id.get(sample), small.getDouble(sample), Sample.class.getField("counter").get(null), fixed.get(null));
        attempt("static final", () -> fixed.set(null, ""));
        attempt("narrowing", () -> small.setInt(sample, 1));
        attempt("wrong holder", () -> small.get("text"));
        attempt("private in the JDK", () -> String.class.getDeclaredField("value").get(""));
        attempt("closed package", () -> String.class.getDeclaredField("value").setAccessible(true));
        attempt("filtered", () -> Class.class.getDeclaredField("classLoader"));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        class Local {}
        for (Class<?> type : new Class<?>[] {Object.class, int.class, void.class, int[][].class, Base[].class,
                                             Map.Entry.class, Base.class, Sample.class, Inner.class, Local.class,
                                             new Reflection().fromInitializer.getClass()}) {
            describe(type);
        }
        for (Class<?> type : List.of(Base.class, Sample.class, Inner.class)) {
            Arrays.stream(type.getDeclaredFields()).map(Field::toGenericString).forEach(System.out::println);
            sorted(Arrays.stream(type.getDeclaredMethods()).map(m -> m.toGenericString() + " " + m.accessFlags()));
            sorted(Arrays.stream(type.getDeclaredConstructors()).map(Constructor::toGenericString));
        }
        sorted(Arrays.stream(Sample.class.getMethods()).map(Method::toString));
        sorted(Arrays.stream(Reflection.class.getDeclaredClasses()).map(Class::getName));
        sorted(Arrays.stream(Inner.class.getNestMembers()).map(Class::getName));
        for (String name : new String[] {"[[I", "[Ljava.lang.String;", "java/lang/String", "int", "[V", "[Lno.Such;",
                                         "Ljava.lang.String;", "no.Such", ""}) {
            show("forName " + name, () -> Class.forName(name));
        }
        show("cast", () -> Number.class.cast("text"));
        Sample sample = Sample.class.getDeclaredConstructor(long.class).newInstance(7);
        invocation(sample);
        fields(sample);
    }
}
