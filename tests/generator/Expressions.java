package generator;

import static java.util.stream.Collectors.joining;

import java.util.List;
import support.Edges;

/** Random expressions. Each has exactly the type asked for and can be an operand without more parentheses. */
final class Expressions {
    private final Context context;

    Expressions(Context context) {
        this.context = context;
    }

    String of(Type type, int depth) {
        if (depth <= 0 || context.chance(12)) {
            return leaf(type);
        }
        int inner = depth - 1;
        return switch (context.random.nextInt(16)) {
            case 0 -> "((%s) (%s ? %s : %s))"
                .formatted(type, of(Type.BOOLEAN, inner), of(type, inner), of(type, inner));
            case 1 -> call(type, inner);
            case 2, 3 -> place(type, inner);
            case 4 -> "(%s = %s)".formatted(place(type, inner), of(type, inner));
            default -> switch (type) {
                case BOOLEAN -> condition(inner);
                case NODE -> node(inner);
                case VECTOR -> vector(inner);
                default -> "((%s) %s)".formatted(type, number(type, inner));
            };
        };
    }

    /** A variable, field or array element that can be assigned. */
    String place(Type type, int depth) {
        List<String> locals = locals(type, true);
        if (!locals.isEmpty() && context.chance(55)) {
            return context.pick(locals);
        }
        return switch (context.random.nextInt(type == Type.INT ? 5 : 4)) {
            case 0 -> type.staticName();
            case 1 -> "%s[%s]".formatted(type.arrayName(), index(depth));
            case 2, 3 -> of(Type.NODE, depth - 1) + "." + type.fieldName();
            default -> "%s[%s]".formatted(of(Type.VECTOR, depth - 1), index(depth));
        };
    }

    /** True only in a program's last rounds, so that compiled code has not seen the branch taken. */
    String rarely() {
        return "(round == %d)".formatted(Program.ROUNDS - 1 - context.random.nextInt(Program.ROUNDS / 4));
    }

    String call(Context.Method method, int depth) {
        context.charge(method.cost());
        String receiver = "";
        if (Program.VIRTUAL_METHODS.contains(method)) {
            receiver = (context.chance(30) ? "((Part) %s)." : "%s.").formatted(of(Type.NODE, depth));
        }
        return receiver + method.name()
            + method.parameters().stream().map(type -> of(type, Math.min(depth, 1))).collect(joining(", ", "(", ")"));
    }

    private String call(Type type, int depth) {
        List<Context.Method> fitting =
            context.affordableMethods().stream().filter(method -> method.result() == type).toList();
        return fitting.isEmpty() ? leaf(type) : call(context.pick(fitting), depth);
    }

    private List<String> locals(Type type, boolean toAssign) {
        return context.variables.stream().filter(local -> local.type() == type && (local.assignable() || !toAssign))
            .map(Context.Variable::name).toList();
    }

    private String leaf(Type type) {
        List<String> locals = locals(type, false);
        if (!locals.isEmpty() && context.chance(70)) {
            return context.pick(locals);
        }
        return context.chance(40) || type == Type.NODE || type == Type.VECTOR ? type.staticName() : constant(type);
    }

    private String constant(Type type) {
        if (type == Type.BOOLEAN) {
            return context.pick("true", "false");
        }
        int any = context.random.nextInt(1 << 20);
        if (type.isReal()) {
            double value = context.chance(20) ? Edges.DOUBLES[any % Edges.DOUBLES.length] : (any % 4000 - 2000) / 16d;
            String text = Double.isNaN(value) ? "0d / 0" : Double.isInfinite(value) ? value > 0 ? "1d / 0" : "-1d / 0"
                                                                                    : Double.toString(value);
            return "((%s) (%s))".formatted(type, text);
        }
        long value = switch (any % 4) {
            case 0 -> type == Type.LONG ? Edges.LONGS[any / 4 % Edges.LONGS.length]
                                        : Edges.INTS[any / 4 % Edges.INTS.length];
            case 1 -> (1L << context.random.nextInt(type == Type.LONG ? 64 : 32)) - context.random.nextInt(2);
            default -> context.random.nextInt(-4, 13);
        };
        return "((%s) %dL)".formatted(type, value);
    }

    /** Arrays have eight elements, unless a risk was taken in making one. */
    private String index(int depth) {
        String value = of(Type.INT, depth - 1);
        if (!context.risk()) {
            return value + " & 7";
        }
        return context.pick(value, value + " % 9", value + " + 1", value + " * 2 - 1", value + " - Integer.MAX_VALUE",
                            "(" + value + " & 7) + (" + rarely() + " ? 4 : 0)");
    }

    private String condition(int depth) {
        Type compared = context.pick(Type.NUMBERS);
        return switch (context.random.nextInt(12)) {
            case 0 -> "(!%s)".formatted(of(Type.BOOLEAN, depth));
            case 1, 2 -> "(%s %s %s)".formatted(of(Type.BOOLEAN, depth), context.pick("&&", "||", "&", "|", "^", "=="),
                                                of(Type.BOOLEAN, depth));
            case 3 -> "(%s instanceof %s)".formatted(of(Type.NODE, depth), context.pick(context.classes));
            case 4 -> "(%s %s %s)".formatted(of(Type.NODE, depth), context.pick("==", "!="),
                                             context.chance(30) ? "null" : of(Type.NODE, depth));
            case 5 -> rarely();
            case 6 -> "((%s & %s) == 0)".formatted(of(Type.INT, depth), constant(Type.INT));
            default -> "(%s %s %s)".formatted(of(compared, depth), context.pick("<", "<=", ">", ">=", "==", "!="),
                                              of(compared, depth));
        };
    }

    private String node(int depth) {
        if (context.risk()) {
            return context.chance(50) ? "(%s ? null : %s)".formatted(rarely(), of(Type.NODE, depth))
                                      : "((Node) (%s) %s)".formatted(context.pick(context.classes),
                                                                    of(Type.NODE, depth));
        }
        return context.chance(50) ? place(Type.NODE, depth)
                                  : "((Node) new %s(%s))".formatted(context.pick(context.classes), of(Type.INT, depth));
    }

    private String vector(int depth) {
        if (context.risk()) {
            return "(new int[%s %% 12])".formatted(of(Type.INT, depth));
        }
        return switch (context.random.nextInt(4)) {
            case 0 -> "(new int[8])";
            case 1 -> of(Type.VECTOR, depth) + ".clone()";
            case 2 -> "(new int[] {%s, 1, 2, 3, 4, 5, 6, %s})".formatted(of(Type.INT, depth), leaf(Type.INT));
            default -> place(Type.VECTOR, depth);
        };
    }

    /** A numeric expression that suits a cast to `type`. */
    private String number(Type type, int depth) {
        return switch (context.random.nextInt(12)) {
            case 0, 1 -> of(context.pick(Type.NUMBERS), depth);
            case 2 -> "(%s%s)".formatted(type.isReal() ? "-" : context.pick("-", "~"), of(type, depth));
            case 3 -> context.pick("(%s++)", "(%s--)", "(++%s)", "(--%s)").formatted(place(type, depth));
            case 4, 5 -> libraryCall(type, depth);
            default -> "(%s %s)".formatted(of(type, depth), operation(type, "", depth));
        };
    }

    /** An operator, `suffix` and a right operand, for a left operand of a numeric type. */
    String operation(Type type, String suffix, int depth) {
        String operator = type.isReal() ? context.pick("+", "+", "-", "-", "*", "*", "/", "/", "%")
            : context.pick("+", "+", "-", "-", "*", "/", "%", "&", "|", "^", "^", "<<", ">>", ">>>");
        String operand = context.chance(25) ? constant(type) : of(type, depth);
        if (type.isIntegral() && "/%".contains(operator) && !context.risk()) {
            operand = "(%s | %s)".formatted(operand, context.pick("1", "2", "8"));
        }
        return operator + suffix + " " + operand;
    }

    private String libraryCall(Type type, int depth) {
        String pattern;
        if (type.isReal()) {
            pattern = context.pick("Math.sqrt(Math.abs(%s))", "Math.abs(%s)", "Math.floor(%s)", "Math.ceil(%s)",
                                   "Math.rint(%s)", "Math.round(%s)", "Math.min(%s, %s)", "Math.max(%s, %s)");
        } else if (context.risk()) {
            pattern = context.pick("Math.addExact(%s, %s)", "Math.subtractExact(%s, %s)", "Math.multiplyExact(%s, %s)");
        } else {
            pattern = context.pick("Math.abs(%s)", "Math.min(%s, %s)", "Math.max(%s, %s)", "Math.multiplyHigh(%s, %s)",
                                   "Box.bitCount(%s)", "Box.numberOfLeadingZeros(%s)", "Box.numberOfTrailingZeros(%s)",
                                   "Box.reverseBytes(%s)", "Box.rotateLeft(%s, (int) %s)", "Box.compare(%s, %s)",
                                   "Box.compareUnsigned(%s, %s)", "Box.divideUnsigned(%s, %s | 1)",
                                   "Box.valueOf(%s).hashCode()")
                .replace("Box", type == Type.LONG ? "Long" : "Integer");
        }
        return pattern.formatted(of(type, depth), pattern.contains(",") ? of(type, depth) : "");
    }
}
