// flags: -ea
// stress: 20
package execution;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.io.IOException;

/** Handler search, finally, suppression, and monitors released by unwinding. */
public class Exceptions {
    static final Object LOCK = new Object();

    record Resource(String name, boolean fails) implements AutoCloseable {
        @Override
        public void close() {
            print("close", name);
            if (fails) {
                throw new IllegalStateException(name);
            }
        }
    }

    static int raise(int kind) throws IOException {
        return switch (kind) {
            case 0 -> throw new IOException("checked");
            case 1 -> throw new NumberFormatException("subclass");
            case 2 -> throw new IllegalArgumentException("exact");
            case 3 -> throw new InternalError("error");
            case 4 -> 1 / (kind - 4);
            case 5 -> throw null;
            default -> kind;
        };
    }

    static String nested(int kind) throws IOException {
        StringBuilder path = new StringBuilder();
        long before = 1L << 40;
        try {
            try {
                before++;
                path.append(1.5 + raise(kind));
                before++;
            } catch (NumberFormatException e) {
                path.append("inner ");
                throw new IllegalArgumentException("rethrown", e);
            } finally {
                path.append("finally ");
            }
        } catch (IllegalArgumentException | ArithmeticException e) {
            path.append(e.getMessage());
        } finally {
            print("leaving", kind, before);
        }
        return path.toString();
    }

    @SuppressWarnings("finally")
    static int overridden(int kind) {
        try {
            return raise(kind);
        } finally {
            return -1;
        }
    }

    static int jumps() {
        int trace = 0;
        outer:
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 3; j++) {
                try {
                    if (j == 1) {
                        continue outer;
                    } else if (i == 3) {
                        return trace;
                    }
                } finally {
                    trace = trace * 3 + i + j;
                }
            }
        }
        return -1;
    }

    static synchronized void unwind(int depth) throws IOException {
        synchronized (LOCK) {
            if (depth == 0) {
                raise(0);
            }
            unwind(depth - 1);
        }
    }

    @SuppressWarnings("unchecked")
    static <T extends Throwable> void undeclared(Throwable thrown) throws T {
        throw (T) thrown;
    }

    public static void main(String[] args) {
        for (int i = 0; i <= 6; i++) {
            int kind = i;
            show("nested", () -> nested(kind));
            print("overridden", overridden(kind));
        }
        print("jumps", jumps());
        attempt("unwind", () -> unwind(50));
        print("held", Thread.holdsLock(LOCK), Thread.holdsLock(Exceptions.class));
        try (Resource a = new Resource("a", true); Resource b = new Resource("b", false);
             Resource c = new Resource("c", true)) {
            throw new IOException(a.name() + b.name() + c.name());
        } catch (IOException e) {
            print(e, e.getSuppressed());
        }
        attempt("undeclared", () -> Exceptions.<RuntimeException>undeclared(new IOException("sneaky")));
        attempt("assert", () -> {
            assert args.length > 0 : "no arguments";
        });
        print("assertions", Exceptions.class.desiredAssertionStatus(), String.class.desiredAssertionStatus());
    }
}
