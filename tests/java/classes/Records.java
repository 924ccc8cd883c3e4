// stress: 1000
package classes;

import static support.Check.print;
import static support.Check.show;

import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.List;

/** Records, sealed types, enums and pattern switches. */
public class Records {
    sealed interface Shape permits Circle, Pair, Unit, Open {}
    record Circle(double radius) implements Shape {
        Circle {
            if (radius < 0) {
                throw new IllegalArgumentException("negative");
            }
        }
    }
    record Pair<T extends Shape>(T left, Shape right) implements Shape {}
    enum Unit implements Shape { DOT, LINE { @Override public String toString() { return "line"; } } }
    static non-sealed class Open implements Shape {}

    record Everything(boolean z, byte b, char c, short s, int i, long j, float f, double d, List<String> list) {}
    record Empty() {}
    record Faulty(int value) {
        @Override
        public int value() {
            throw new IllegalStateException("accessor");
        }
    }

    static String describe(Shape shape) {
        return switch (shape) {
            case Circle(double radius) when radius > 10 -> "large";
            case Circle circle -> circle.toString();
            case Pair(Circle(var a), Circle(var b)) -> "circles " + (a + b);
            case Pair(var left, Unit _) -> "marked " + describe(left);
            case Pair<?> pair -> "pair of " + describe(pair.left()) + " and " + describe(pair.right());
            case Unit.DOT -> "dot";
            case Unit unit -> unit.toString();
            case Open _ -> "open";
        };
    }

    static String classify(Object value) {
        return switch (value) {
            case null -> "null";
            case Integer number when number > 0 -> "positive";
            case Number number -> "number " + number;
            case int[] array -> "ints " + array.length;
            case CharSequence text -> "text " + text;
            case Faulty(int inner) -> "faulty " + inner;
            default -> "other";
        };
    }

    static Everything everything(float f, double d) {
        return new Everything(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, f, d, List.of("x"));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Circle one = new Circle(1);
        for (Shape shape : new Shape[] {one, new Circle(11), new Pair<>(one, one), new Pair<>(one, Unit.DOT),
                                        new Pair<>(Unit.LINE, new Open()), Unit.DOT, new Pair<>(null, null)}) {
            show("shape", () -> describe(shape));
        }
        for (Object value : new Object[] {null, 1, -1, 2.5, new int[2], "s", new Faulty(1), new Empty()}) {
            show("value", () -> classify(value));
        }
        Everything all = everything(Float.NaN, 0d);
        print(all, all.hashCode(), all.equals(everything(Float.NaN, 0d)), all.equals(everything(Float.NaN, -0d)),
              all.equals(null), new Empty(), new Empty().hashCode(), new Empty().equals(new Empty()));
        show("compact constructor", () -> new Circle(-1));

        for (RecordComponent component : Everything.class.getRecordComponents()) {
            print(component, component.getGenericSignature(), component.getAccessor().invoke(all));
        }
        for (Class<?> type : new Class<?>[] {Shape.class, Empty.class, Unit.class, Unit.LINE.getClass(), Open.class}) {
            print(type.toGenericString(), type.isRecord(), type.getRecordComponents(), type.isSealed(),
                  type.getPermittedSubclasses(), type.isEnum(), type.getEnumConstants());
        }
        Field radius = Circle.class.getDeclaredField("radius");
        radius.setAccessible(true);
        support.Check.attempt("a record's field", () -> radius.setDouble(one, 2));
        show("valueOf", () -> Unit.valueOf("SQUARE"));
    }
}
