// options: --cpus 2
// modes: default comp cores
// cordon-only: 0
package cores;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CyclicBarrier;
import support.Check;
import support.Race;

/**
 * Outcomes that the memory model forbids. Two threads go through one array of cells, each doing its half to every cell.
 * The one that is behind finds the cells in a cache, so they keep meeting.
 */
public final class Litmus {
    private static final int CELLS = 4096;
    private static final int ROUNDS = 60;
    private static final VarHandle A = handle("a");
    private static final VarHandle B = handle("b");

    private static final class Cell {
        volatile int x;
        volatile int y;
        volatile long wide;
        int a;
        int b;
        int first;
        int second;
        Box box;
    }

    private record Box(int value, int[] array) {}

    private interface Half {
        void run(Cell[] cells);
    }

    private interface Outcome {
        boolean isForbidden(Cell cell);
    }

    private static VarHandle handle(String name) {
        try {
            return MethodHandles.lookup().findVarHandle(Cell.class, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static void test(String name, Half left, Half right, Outcome outcome) throws Throwable {
        Cell[] cells = new Cell[CELLS];
        CyclicBarrier renewal = new CyclicBarrier(2, () -> {
            for (int i = 0; i < CELLS; i++) {
                Check.that(cells[i] == null || !outcome.isForbidden(cells[i]), name);
                cells[i] = new Cell();
            }
        });
        Cell gate = new Cell();
        Race.run(2, number -> {
            for (int round = 1; round <= ROUNDS; round++) {
                renewal.await();
                A.getAndAdd(gate, 1);
                for (int spins = 0; spins < 5000 && (int) A.getVolatile(gate) < 2 * round; spins++) {
                    Thread.onSpinWait();
                }
                (number == 0 ? left : right).run(cells);
            }
            renewal.await();
        });
    }

    private static void storeBuffering() throws Throwable {
        Outcome bothMissed = cell -> cell.first == 0 && cell.second == 0;
        test("volatile fields", cells -> {
            for (Cell cell : cells) {
                cell.x = 1;
                cell.first = cell.y;
            }
        }, cells -> {
            for (Cell cell : cells) {
                cell.y = 1;
                cell.second = cell.x;
            }
        }, bothMissed);
        test("volatile handles", cells -> {
            for (Cell cell : cells) {
                A.setVolatile(cell, 1);
                cell.first = (int) B.getVolatile(cell);
            }
        }, cells -> {
            for (Cell cell : cells) {
                B.setVolatile(cell, 1);
                cell.second = (int) A.getVolatile(cell);
            }
        }, bothMissed);
        test("full fences", cells -> {
            for (Cell cell : cells) {
                cell.a = 1;
                VarHandle.fullFence();
                cell.first = cell.b;
            }
        }, cells -> {
            for (Cell cell : cells) {
                cell.b = 1;
                VarHandle.fullFence();
                cell.second = cell.a;
            }
        }, bothMissed);
    }

    private static void publication() throws Throwable {
        test("release and acquire", cells -> {
            for (Cell cell : cells) {
                cell.a = 1;
                B.setRelease(cell, 1);
            }
        }, cells -> {
            for (Cell cell : cells) {
                int early = cell.a;
                cell.first = (int) B.getAcquire(cell);
                cell.second = cell.a + early;
            }
        }, cell -> cell.first == 1 && cell.second == 0);
        test("final fields and whole longs", cells -> {
            for (Cell cell : cells) {
                cell.box = new Box(7, new int[] {8});
                cell.wide = -1;
            }
        }, cells -> {
            for (Cell cell : cells) {
                Box box = cell.box;
                cell.first = box == null ? 15 : box.value() + box.array()[0];
                cell.second = Long.bitCount(cell.wide);
            }
        }, cell -> cell.first != 15 || cell.second % Long.SIZE != 0);
    }

    private static void atomicity() throws Throwable {
        Half updates = cells -> {
            for (Cell cell : cells) {
                A.getAndAdd(cell, 1);
                if (B.compareAndSet(cell, 0, 1)) {
                    A.getAndAdd(cell, 10);
                }
            }
        };
        test("atomic updates", updates, updates, cell -> cell.a != 12);
        test("exchanges", cells -> {
            for (Cell cell : cells) {
                cell.first = (int) A.getAndSet(cell, 1);
            }
        }, cells -> {
            for (Cell cell : cells) {
                cell.second = (int) A.getAndSet(cell, 1);
            }
        }, cell -> cell.first + cell.second != 1);
        Half locked = cells -> {
            for (Cell cell : cells) {
                synchronized (cell) {
                    cell.a++;
                }
            }
        };
        test("locks", locked, locked, cell -> cell.a != 2);
        test("identity hashes beside locks", cells -> {
            for (Cell cell : cells) {
                synchronized (cell) {
                    cell.first = System.identityHashCode(cell);
                }
            }
        }, cells -> {
            for (Cell cell : cells) {
                cell.second = System.identityHashCode(cell);
            }
        }, cell -> cell.first != cell.second || cell.first != cell.hashCode());
    }

    public static void main(String[] args) throws Throwable {
        storeBuffering();
        publication();
        atomicity();
    }
}
