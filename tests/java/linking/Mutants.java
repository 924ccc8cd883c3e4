// cordon-only: 0
// modes: int
package linking;

import static support.Check.that;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import support.Check;
import support.Definer;

/**
 * Damaged class files are defined, linked and reflected on in every way. Anything may be thrown, but the VM goes on.
 * None of their code runs. The argument, if any, is the number of mutants.
 */
public class Mutants {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT, ElementType.METHOD, ElementType.PARAMETER})
    @interface Mark {
        String text() default "text";

        long number() default 1;

        Class<?>[] types() default Mark.class;
    }

    sealed interface Shape<T extends @Mark Comparable<T>> permits Point, Other {
        default <E extends Exception> Supplier<T> lazily(@Mark(number = 2) T value) throws E {
            return () -> value;
        }
    }

    @Mark(text = "point")
    record Point(@Mark int x, List<@Mark String> names) implements Shape<String> {
        static final String NAME = "point";

        Point {}

        enum Kind { ROUND }
    }

    static final class Other implements Shape<Long> {
        Object local() {
            class Local {
                protected final long[] values = {};
            }
            return new Local();
        }
    }

    private static int refusals;

    private static void tolerate(Check.Value... questions) {
        for (Check.Value question : questions) {
            try {
                question.get();
            } catch (Throwable _) {
                refusals++;
            }
        }
    }

    private static Object inspect(Executable[] executables) {
        for (Executable each : executables) {
            tolerate(each::getParameters, each::getAnnotations, each::getParameterAnnotations, each::toGenericString,
                    each::getAnnotatedReturnType, () -> each instanceof Method method ? method.getDefaultValue() : null,
                    () -> each instanceof Method method && method.trySetAccessible()
                            ? MethodHandles.lookup().unreflect(method) : null);
        }
        return executables;
    }

    private static void inspect(Class<?> type) {
        tolerate(type::getSimpleName, type::getCanonicalName, type::getDeclaringClass, type::getEnclosingMethod,
                type::getDeclaredClasses, type::getNestHost, type::getNestMembers, type::getPermittedSubclasses,
                type::getAnnotations, type::getAnnotatedInterfaces, type::toGenericString, type::accessFlags,
                type::arrayType, () -> inspect(type.getDeclaredMethods()),
                () -> inspect(type.getDeclaredConstructors()),
                () -> List.of(type.getDeclaredFields()).stream().map(Field::getAnnotatedType).toList(),
                () -> List.of(type.getRecordComponents()).stream().map(RecordComponent::getAnnotatedType).toList());
    }

    public static void main(String[] arguments) throws Exception {
        int count = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1500;
        List<Class<?>> family = List.of(Mark.class, Shape.class, Point.class, Point.Kind.class, Other.class,
                new Other().local().getClass());
        List<byte[]> files = family.stream().map(Definer::bytesOf).toList();
        Random random = new Random(1);
        int defined = 0;
        for (int round = 0; round < count; round++) {
            int victim = round % files.size();
            byte[] bytes = files.get(victim).clone();
            /* The structure comes after the constant pool, and small numbers are valid indexes. */
            int at = bytes.length - 1 - random.nextInt(random.nextBoolean() ? bytes.length : bytes.length / 4);
            bytes[at] = (byte) random.nextInt(random.nextBoolean() ? 256 : 40);
            Definer loader = new Definer();
            List<Class<?>> copies = new ArrayList<>();
            try {
                for (int i = 0; i < files.size(); i++) {
                    copies.add(loader.define(i == victim ? bytes : files.get(i)));
                }
            } catch (LinkageError | SecurityException _) {
                continue;
            }
            defined++;
            inspect(copies.get(victim));
        }
        that(defined > count / 10, "enough mutants get past the parser");
        that(refusals > 0, "reflection meets some of the damage");
    }
}
