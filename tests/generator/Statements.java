package generator;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Writes the random body of one method. Every jump is conditional, so javac finds no statement unreachable. */
final class Statements {
    private final Context context;
    private final Expressions expressions;
    private final Type result;
    private final StringBuilder out = new StringBuilder();
    private final List<String> loopLabels = new ArrayList<>();
    private int indentation = 2;

    Statements(Context context, Type result) {
        this.context = context;
        this.expressions = new Expressions(context);
        this.result = result;
    }

    /** With `trips` above one, the statements stand in a loop of that length, to be compiled while it runs. */
    String body(int locals, int statements, int depth, int trips) {
        for (int i = 0; i < locals; i++) {
            declaration();
        }
        if (trips > 1) {
            int outer = context.variables.size();
            context.repeats = trips;
            open("for (int %1$s = 0; %1$s < %2$d; %1$s++) {", context.declare(Type.INT, false), trips);
            open("try {");
            block(statements, depth);
            reopen("} catch (RuntimeException thrown) {");
            line("if (++failures %% 64 == 0) break;");
            close("}");
            close("}");
            context.repeats = 1;
            context.forgetAfter(outer);
        } else {
            sequence(statements, depth);
        }
        for (Context.Variable variable : context.variables) {
            if (context.chance(70)) {
                line("mix(%s);", variable.name());
            }
        }
        line("return %s;", expressions.of(result, 2));
        return out.toString();
    }

    private void line(String format, Object... arguments) {
        out.repeat("    ", indentation).append(format.formatted(arguments)).append('\n');
    }

    private void open(String format, Object... arguments) {
        line(format, arguments);
        indentation++;
    }

    private void close(String format, Object... arguments) {
        indentation--;
        line(format, arguments);
    }

    private void reopen(String format, Object... arguments) {
        close(format, arguments);
        indentation++;
    }

    private void sequence(int statements, int depth) {
        for (int i = 0; i < statements; i++) {
            context.charge(1);
            if (depth > 0 && context.chance(45)) {
                compound(depth - 1);
            } else {
                simple();
            }
        }
    }

    private void block(int statements, int depth) {
        int outer = context.variables.size();
        sequence(statements, depth);
        context.forgetAfter(outer);
    }

    private void block(int depth) {
        block(context.random.nextInt(1, 4), depth);
    }

    private void declaration() {
        Type type = context.pick(Type.WEIGHTED);
        String value = expressions.of(type, 2);
        line("%s %s = %s;", type, context.declare(type, true), value);
    }

    private void simple() {
        Type type = context.pick(Type.WEIGHTED);
        Type number = context.pick(Type.NUMBERS);
        switch (context.random.nextInt(16)) {
            case 0, 1 -> declaration();
            case 2, 3 -> line("mix(%s);", expressions.of(type, 3));
            case 4 -> jump();
            case 5, 6 -> call();
            case 7 -> {
                String left = expressions.place(type, 1);
                String right = expressions.place(type, 1);
                line("{ %s held = %s; %2$s = %s; %3$s = held; }", type, left, right);
            }
            case 8, 9, 10 -> line("%s = %s;", expressions.place(type, 2), expressions.of(type, 3));
            default -> line("%s %s;", expressions.place(number, 2), expressions.operation(number, "=", 2));
        }
    }

    private void call() {
        List<Context.Method> fitting = context.affordableMethods();
        if (fitting.isEmpty() || context.chance(15)) {
            line("System.arraycopy(%s, %s & 3, %s, %d, %d);", expressions.of(Type.VECTOR, 1),
                 expressions.of(Type.INT, 1),
                 expressions.of(Type.VECTOR, 1), context.random.nextInt(4), context.random.nextInt(6));
        } else {
            line("mix(%s);", expressions.call(context.pick(fitting), 2));
        }
    }

    private void jump() {
        if (!loopLabels.isEmpty() && context.chance(70)) {
            line("if (%s) %s %s;", expressions.of(Type.BOOLEAN, 2), context.pick("break", "continue"),
                 context.pick(loopLabels));
        } else if (context.enclosingTries > 0 && context.chance(70)) {
            line("if (%s) throw %s;", expressions.of(Type.BOOLEAN, 2), context.pick("SIGNAL", "new Signal()"));
        } else {
            line("if (%s) %s;", expressions.rarely(),
                 context.chance(50) ? "throw SIGNAL" : "return " + expressions.of(result, 2));
        }
    }

    private void compound(int depth) {
        switch (context.random.nextInt(context.affords(8) ? 11 : 7)) {
            case 0, 1, 2 -> conditional(depth);
            case 3 -> selection(depth);
            case 4, 5 -> guarded(depth);
            case 7, 8, 9, 10 -> loop(depth);
            default -> {
                open("synchronized (%s) {", expressions.of(Type.NODE, 1));
                block(depth);
                close("}");
            }
        }
    }

    private void conditional(int depth) {
        open("if (%s) {", expressions.of(Type.BOOLEAN, 3));
        block(depth);
        if (context.chance(50)) {
            reopen("} else {");
            block(depth);
        }
        close("}");
    }

    /** No form runs more than eight times, except over a vector of risked length, which has at most eleven. */
    private void loop(int depth) {
        int outer = context.variables.size();
        int trips = context.random.nextInt(2, 9);
        String label = context.freshName("loop");
        String bound = expressions.of(Type.INT, 1);
        String vector = expressions.of(Type.VECTOR, 0);
        String header = context.pick(
            "for (int # = 0; # < " + trips + "; #++) {", "for (int # = " + (trips - 1) + "; # >= 0; #--) {",
            "for (int # = 0; # <= (" + bound + " & 7); #++) {", "for (int # = " + bound + " % 4; # < 12; # += 2) {",
            "for (int # = 0; # < " + vector + ".length; #++) {", "for (int # : " + vector + ") {",
            "for (int # = Integer.MAX_VALUE - " + (trips - 1) + "; # > 0; #++) {",
            "for (int # = " + bound + "; # != 0; # >>>= 4) {", "for (long # = 1; # > 0; # *= 256) {",
            "for (long # = " + bound + " % 3; # < " + (trips - 2) + "; #++) {", "do {");
        String counter = context.declare(header.startsWith("for (long") ? Type.LONG : Type.INT, false);
        boolean testsLast = header.equals("do {");
        if (testsLast) {
            line("int %s = 0;", counter);
        }
        open("%s: %s", label, header.replace("#", counter));
        loopLabels.add(label);
        context.repeats *= 8;
        block(depth);
        context.repeats /= 8;
        loopLabels.removeLast();
        close("%s", testsLast ? "} while (++%s < %d);".formatted(counter, trips) : "}");
        context.forgetAfter(outer);
    }

    private void selection(int depth) {
        int spacing = context.pick(List.of(1, 1, 1000, 0x20000001));
        int base = context.pick(List.of(0, -3, Integer.MAX_VALUE - 7, Integer.MIN_VALUE));
        TreeSet<Integer> keys = new TreeSet<>();
        context.random.ints(5, 0, 8).forEach(key -> keys.add(key * spacing + base));
        open("switch ((%s & 7) * %d + %d) {", expressions.of(Type.INT, 2), spacing, base);
        for (int key : keys) {
            open("case %d: %s{", key, key == keys.first() && context.chance(50) ? "default: " : "");
            block(1, depth);
            close(context.chance(70) ? "} break;" : "}");
        }
        close("}");
    }

    private void guarded(int depth) {
        open("try {");
        context.enclosingTries++;
        block(context.random.nextInt(2, 5), depth);
        context.enclosingTries--;
        if (context.chance(40)) {
            reopen("} catch (%s %s) {", context.pick("ArithmeticException", "IndexOutOfBoundsException", "Signal",
                                                    "NullPointerException | ClassCastException"),
                   context.freshName("e"));
            block(1, depth);
        }
        if (context.chance(90)) {
            String thrown = context.freshName("e");
            reopen("} catch (RuntimeException %s) {", thrown);
            line("mix(%s.getClass().getName().length());", thrown);
            block(1, depth);
            if (context.chance(75)) {
                close("}");
                return;
            }
        }
        reopen("} finally {");
        block(1, 0);
        close("}");
    }
}
