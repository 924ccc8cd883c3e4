package generator;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the program for each seed in a range: `Program FOLDER FIRST LAST`. A seed always gives the same text. */
public final class Program {
    static final int ROUNDS = 400;
    private static final int LONG_LOOP = 4000;
    private static final int VIRTUAL_COST = 12;
    static final List<Context.Method> VIRTUAL_METHODS = List.of(
        new Context.Method("step", Type.INT, List.of(Type.INT, Type.LONG), VIRTUAL_COST),
        new Context.Method("blend", Type.DOUBLE, List.of(Type.FLOAT, Type.NODE, Type.DOUBLE), VIRTUAL_COST));

    private final Random random;
    private final List<String> classes;
    private final List<Context.Method> methods = new ArrayList<>(VIRTUAL_METHODS);
    private final List<String> calls = new ArrayList<>();

    private Program(int seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        classes = List.of("Node", "Left", "Right").subList(0, random.nextInt(1, 4));
    }

    private static String parameters(Context context, List<Type> types) {
        return types.stream().map(type -> type + " " + context.declare(type, true)).collect(joining(", "));
    }

    private static String forEachType(Function<Type, String> text) {
        return Type.ALL.stream().map(text).collect(joining("\n        "));
    }

    private String locking() {
        return random.nextInt(6) == 0 ? "synchronized " : "";
    }

    private String virtualMethods(int percent) {
        StringBuilder text = new StringBuilder();
        for (Context.Method method : VIRTUAL_METHODS) {
            Context context = new Context(random, List.of(), classes, VIRTUAL_COST);
            if (context.chance(percent)) {
                context.variables.add(new Context.Variable("((Node) this)", Type.NODE, false));
                text.append("    public %s%s %s(%s) {\n%s    }\n".formatted(locking(), method.result(), method.name(),
                    parameters(context, method.parameters()),
                    new Statements(context, method.result()).body(0, random.nextInt(3), 1, 1)));
            }
        }
        return text.toString().indent(4);
    }

    /** `size` runs from 0, a method that is sure to be inlined, to 4. */
    private String staticMethod(int size, int trips) {
        Context context = new Context(random, List.copyOf(methods), classes, trips > 1 ? trips * 30 : 20 + size * 200);
        Type result = context.pick(Type.WEIGHTED);
        int count = context.chance(15) ? random.nextInt(10, 24) : random.nextInt(5);
        List<Type> types = Stream.generate(() -> context.pick(Type.WEIGHTED)).limit(count).toList();
        String name = "method" + calls.size();
        String text = "    static %s%s %s(%s) {\n%s    }\n\n".formatted(locking(), result, name,
            parameters(context, types),
            new Statements(context, result).body(random.nextInt(1 + size * 5), size * 2, Math.min(size, 3), trips));
        methods.add(new Context.Method(name, result, types, context.cost() + 1));

        String arguments = IntStream.range(0, count)
            .mapToObj(i -> types.get(i).edge("round / %d + %d".formatted(i % 3 + 1, random.nextInt(32))))
            .collect(joining(", "));
        calls.add("case %d -> { if (round %% %d == 0) mix(%s(%s)); }"
                      .formatted(calls.size(), trips > 1 ? ROUNDS - 1 : 1, name, arguments));
        return text;
    }

    private String source(int seed) {
        String staticMethods = staticMethod(0, 1) + staticMethod(1, 1) + staticMethod(1, 1) + staticMethod(2, 1)
            + staticMethod(3, 1) + staticMethod(4, 1) + staticMethod(2, LONG_LOOP);
        String creations = IntStream.range(0, classes.size())
            .mapToObj(i -> "case %d -> new %s(selector);".formatted(i, classes.get(i))).collect(joining(" "));
        return """
            import support.Edges;

            @SuppressWarnings({"cast", "divzero", "fallthrough", "lossy-conversions"})
            public class Seed%d extends generator.Generated {
                    %s

                interface Part {
                    int step(int a, long b);
                    double blend(float a, Node b, double c);
                }

                static class Node implements Part {
                    %s

                    Node(int value) {
                        intField = value;
                        doubleField = value / 4d;
                        nodeField = this;
                        vectorField = vectorStatic;
                    }

            %s    }

                static class Left extends Node {
                    Left(int value) { super(value); }
            %s    }

                static class Right extends Left {
                    Right(int value) { super(value); }
            %s    }

                static class Late extends Node {
                    Late() { super(77); }
            %s    }

            %s    static void mix(Node node) {
                    mix(node == null ? -1 : node.intField + node.longField + (long) node.doubleField);
                }

                static Node node(int selector) {
                    if (round > %d && selector %% 2 == 0) {
                        return (Node) create("Seed%1$d$Late");
                    }
                    return switch (selector %% %d) { %s default -> null; };
                }

                public Seed%1$d() {
                    super(%d, %d);
                }

                @Override
                protected void reset() {
                    vectorStatic = vector(round);
                    %s
                }

                @Override
                protected void call(int method) {
                    switch (method) {
                        %s
                    }
                }

                @Override
                protected void mixState() {
                    Node node = nodeStatic == null ? new Node(0) : nodeStatic;
                    %s
                }
            }
            """.formatted(seed,
                forEachType(type -> "static %s %s; static final %1$s[] %s = %s;".formatted(type, type.staticName(),
                    type.arrayName(), type == Type.VECTOR ? "new int[8][]" : "new " + type + "[8]")),
                forEachType(type -> (random.nextInt(8) == 0 ? "volatile " : "") + type + " " + type.fieldName() + ";"),
                virtualMethods(100), virtualMethods(60), virtualMethods(60), virtualMethods(100), staticMethods,
                ROUNDS * 3 / 4, classes.size(), creations, ROUNDS, calls.size(),
                forEachType(type -> "%s = %s; for (int i = 0; i < 8; i++) %s[i] = %s;".formatted(type.staticName(),
                    type.edge("round / 4"), type.arrayName(), type.edge("round / 4 + i * 5"))),
                String.join("\n            ", calls),
                forEachType(type -> "mix(%s); mix(node.%s); for (%s element : %s) mix(element);"
                    .formatted(type.staticName(), type.fieldName(), type, type.arrayName())));
    }

    public static void main(String[] args) throws IOException {
        for (int seed = Integer.parseInt(args[1]); seed <= Integer.parseInt(args[2]); seed++) {
            Files.writeString(Path.of(args[0], "Seed" + seed + ".java"), new Program(seed).source(seed));
        }
    }
}
