package classes;

import static java.lang.annotation.ElementType.TYPE_PARAMETER;
import static java.lang.annotation.ElementType.TYPE_USE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static support.Check.print;

import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;

/** Annotations with every kind of value, in every place that a class file keeps them. */
public class Annotations {
    @Retention(RUNTIME) @Repeatable(Tags.class) @interface Tag { String value(); }
    @Retention(RUNTIME) @interface Tags { Tag[] value(); }
    @Retention(RUNTIME) @Target({TYPE_USE, TYPE_PARAMETER}) @interface Typed { int value(); }
    @interface Invisible {}

    @Retention(RUNTIME)
    @Inherited
    @interface Values {
        boolean flag() default true;
        byte tiny() default -1;
        char letter() default '語';
        short small() default 300;
        int number();
        long wide() default Long.MIN_VALUE;
        float single() default Float.NaN;
        double[] reals() default {1.5, -0d};
        String text() default "nul\0 and \uD83D\uDE00";
        Class<?>[] types() default {void.class, int[].class, List.class};
        Thread.State state() default Thread.State.NEW;
        Tag nested() default @Tag("nested");
    }

    @Values(number = 4, reals = 9, wide = 1L << 40, single = 2) @Tag("a") @Tag("b") @Invisible
    static class Marked<@Typed(1) T> extends @Typed(2) Object {
        @Tag("field") List<@Typed(3) String> field;

        @Tag("constructor")
        Marked(@Tag("first") int first) {}

        @Tag("method")
        @Typed(4) String method(int plain, @Tag("second") @Typed(5) long second) throws @Typed(6) Exception {
            return "";
        }
    }

    static class Heir extends Marked<String> {
        Heir() {
            super(0);
        }
    }

    record Point(@Tag("component") @Typed(7) int x) {}

    public static void main(String[] args) throws ReflectiveOperationException {
        Values values = Heir.class.getAnnotation(Values.class);
        for (String name : "flag tiny letter small number wide single reals types state nested".split(" ")) {
            Method element = Values.class.getDeclaredMethod(name);
            print(name, element.invoke(values), element.getDefaultValue());
        }
        print(values.text().codePoints().toArray(), values.equals(Marked.class.getAnnotation(Values.class)),
              values.nested().hashCode(), values.annotationType().isAnnotation());
        print(Marked.class.getAnnotationsByType(Tag.class), Marked.class.getAnnotations().length,
              Heir.class.getAnnotations().length, Heir.class.getDeclaredAnnotations());
        print(Marked.class.getTypeParameters()[0].getAnnotations(), Marked.class.getAnnotatedSuperclass());

        Method method = Marked.class.getDeclaredMethod("method", int.class, long.class);
        print(method.getAnnotations(), method.getParameterAnnotations(), method.getAnnotatedReturnType(),
              method.getAnnotatedParameterTypes(), method.getAnnotatedExceptionTypes());
        print(Marked.class.getDeclaredField("field").getAnnotations(),
              Marked.class.getDeclaredField("field").getAnnotatedType());
        print(Marked.class.getDeclaredConstructor(int.class).getAnnotations(),
              Marked.class.getDeclaredConstructor(int.class).getParameterAnnotations());
        RecordComponent component = Point.class.getRecordComponents()[0];
        print(component.getAnnotations(), component.getAnnotatedType(),
              Point.class.getDeclaredConstructor(int.class).getParameters());
        print(Runnable.class.getAnnotations(), Thread.class.getMethod("getId").getAnnotation(Deprecated.class).since());
    }
}
