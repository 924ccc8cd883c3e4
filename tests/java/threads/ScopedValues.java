package threads;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import support.Await;
import support.Check;

/** Bindings nest, stay with their thread, and end on any exit, a stack overflow included. */
public class ScopedValues {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static int sum(int depth) {
        return depth == 0 ? 0 : ScopedValue.where(DEPTH, depth).call(() -> sum(depth - 1) + DEPTH.get());
    }

    static void overflow() {
        ScopedValue.where(USER, "deep").run(ScopedValues::overflow);
    }

    static void exercise() throws InterruptedException {
        show("unbound", USER::get);
        ScopedValue.where(USER, "outer").where(DEPTH, 1).call(() -> {
            ScopedValue.where(USER, "inner").run(() -> print(USER.get(), DEPTH.get()));
            attempt("throws", () -> ScopedValue.where(USER, "failing").run(() -> {
                throw new IllegalStateException(USER.get());
            }));
            Await.start(() -> print("another thread", USER.orElse("unbound"))).join();
            System.gc();
            print(USER.get(), sum(100), DEPTH.get());
            Check.fails(StackOverflowError.class, ScopedValues::overflow);
            print("after overflow", USER.get());
            return null;
        });
        print(USER.isBound(), DEPTH.isBound());
    }

    public static void main(String[] args) throws InterruptedException {
        exercise();
        Await.start(Thread.ofVirtual(), ScopedValues::exercise).join();
    }
}
