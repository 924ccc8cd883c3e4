package generator;

import java.util.List;
import java.util.Locale;

/** The types of generated code. A program has one static field, one instance field and one array of each. */
enum Type {
    BOOLEAN("boolean"), BYTE("byte"), CHAR("char"), SHORT("short"), INT("int"), LONG("long"), FLOAT("float"),
    DOUBLE("double"), NODE("Node"), VECTOR("int[]");

    static final List<Type> ALL = List.of(values());
    static final List<Type> NUMBERS = List.of(BYTE, CHAR, SHORT, INT, INT, INT, LONG, LONG, FLOAT, DOUBLE);
    /** Every type, the common ones repeated so that they are picked more often. */
    static final List<Type> WEIGHTED =
        List.of(BOOLEAN, BYTE, CHAR, SHORT, INT, INT, INT, INT, LONG, LONG, FLOAT, DOUBLE, DOUBLE, NODE, NODE, VECTOR);

    private final String source;

    Type(String source) {
        this.source = source;
    }

    boolean isIntegral() {
        return compareTo(BYTE) >= 0 && compareTo(LONG) <= 0;
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    String staticName() {
        return prefix() + "Static";
    }

    String fieldName() {
        return prefix() + "Field";
    }

    String arrayName() {
        return prefix() + "Array";
    }

    /** An expression for an edge value of this type, chosen at run time by the non-negative int `selector`. */
    String edge(String selector) {
        return switch (this) {
            case BOOLEAN -> "((" + selector + ") % 3 == 0)";
            case NODE -> "node(" + selector + ")";
            case VECTOR -> "vector(" + selector + ")";
            case LONG, FLOAT, DOUBLE -> "Edges.%sS[(%s) %% Edges.%1$sS.length]".formatted(name(), selector);
            default -> "(%s) Edges.INTS[(%s) %% Edges.INTS.length]".formatted(source, selector);
        };
    }

    private String prefix() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return source;
    }
}
