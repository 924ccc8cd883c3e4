package generator;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * What is in scope at the point being generated, and what the method has cost so far. Every loop has a known
 * greatest trip count and a method calls only earlier ones, so each program ends, in bounded time.
 */
final class Context {
    record Variable(String name, Type type, boolean assignable) {}

    /** `cost` bounds the statements that one call executes. */
    record Method(String name, Type result, List<Type> parameters, int cost) {}

    final Random random;
    final List<Variable> variables = new ArrayList<>();
    final List<Method> callable;
    /** The Node classes that this program names. With few of them, class-hierarchy analysis applies. */
    final List<String> classes;
    /** How many times the enclosing loops can repeat the current statement. */
    int repeats = 1;
    int enclosingTries;

    private final int budget;
    private int cost;
    private int names;

    Context(Random random, List<Method> callable, List<String> classes, int budget) {
        this.random = random;
        this.callable = callable;
        this.classes = classes;
        this.budget = budget;
    }

    int cost() {
        return cost;
    }

    /** Whether there is room for a loop or a call. No single one may take more than half of what is left. */
    boolean affords(int statements) {
        return cost + 2L * statements * repeats <= budget;
    }

    List<Method> affordableMethods() {
        return callable.stream().filter(method -> affords(method.cost())).toList();
    }

    void charge(int statements) {
        cost += statements * repeats;
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Whether to emit something that may throw. Mostly that is where it is caught, so that later code still runs. */
    boolean risk() {
        return chance(enclosingTries > 0 ? 12 : 1);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    String freshName(String prefix) {
        return prefix + names++;
    }

    String declare(Type type, boolean assignable) {
        String name = freshName(assignable ? "v" : "i");
        variables.add(new Variable(name, type, assignable));
        return name;
    }

    /** Ends the scope of all but the first `count` variables. */
    void forgetAfter(int count) {
        variables.subList(count, variables.size()).clear();
    }
}
