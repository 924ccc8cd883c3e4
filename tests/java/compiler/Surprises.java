// stress: 2000
package compiler;

import static support.Check.print;

import java.util.function.Consumer;
import support.Definer;

/**
 * Compiled code meets something it has never seen, three inlined frames deep and with two locks held. Every frame's
 * locals, operands and locks must survive, and no side effect may be lost or repeated. Each surprise gets a fresh
 * copy of the code.
 */
public class Surprises {
    public static class Input {
        public int branch;
        public int key;
        public Number receiver = 7;
        public Object cast = "text";
        public int[] array = {1, 2, 3};
        public int index = 2;
        public int divisor = 3;
        public long wideDivisor = 5;
        public int size = 1;
        public Object[] target = new Object[1];
        public int addend = 1;
        public double real = 1.5;
    }

    public static class Late {
        public static int value = Integer.parseInt("1234");
    }

    public static class Subject implements Consumer<Consumer<Input>> {
        long effects;

        long inner(Input in, long carried, float single) {
            effects++;
            long sum = carried * 3 + (in.branch == 0 ? 1 : in.branch == 1 ? effects++ : Late.value);
            sum += effects++ * switch (in.key) {
                case 0 -> 2;
                case 1, 2 -> 30;
                default -> 400;
            };
            sum = sum * 5 + in.receiver.intValue() + ((String) in.cast).length();
            sum ^= effects++ + in.array[in.index]++;
            sum += Integer.MIN_VALUE / in.divisor + carried % in.wideDivisor + new byte[in.size].length;
            in.target[0] = in.cast;
            return sum + Math.addExact(in.addend, 10) + (int) in.real + (long) single + effects++;
        }

        synchronized double middle(Input in, int round, Object held) {
            double before = round * 0.5;
            int[] fresh = {round};
            double result = before + (round * 0x10001L + inner(in, round + (1L << 35), round / 4f) % 1_000_003);
            return result + fresh[0] + before + (Thread.holdsLock(held) && Thread.holdsLock(this) ? 1 : -1e6);
        }

        double outer(Input in, int round) {
            Object lock = new Object();
            long kept = round * 0x100000001L;
            try {
                synchronized (lock) {
                    return kept - middle(in, round, lock);
                }
            } catch (RuntimeException e) {
                print(e, e.getStackTrace()[0], Thread.holdsLock(lock), Thread.holdsLock(this));
                return kept;
            }
        }

        @Override
        public void accept(Consumer<Input> surprise) {
            Input usual = new Input();
            Input unusual = new Input();
            surprise.accept(unusual);
            double total = 0;
            for (int round = 0; round < 12_000; round++) {
                total += outer(round >= 11_000 && round % 500 == 0 ? unusual : usual, round) % 1_000_003;
            }
            print(total, effects, usual.array, unusual.array);
        }
    }

    @SuppressWarnings("unchecked")
    static void run(String label, Consumer<Input> surprise) throws ReflectiveOperationException {
        print(label);
        Object subject = new Definer().define(Definer.bytesOf(Subject.class)).getConstructor().newInstance();
        ((Consumer<Consumer<Input>>) subject).accept(surprise);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        run("branch", in -> in.branch = 1);
        run("unloaded class", in -> in.branch = 2);
        run("switch case", in -> in.key = 2);
        run("receiver class", in -> in.receiver = 2.5);
        run("null receiver", in -> in.receiver = null);
        run("null passes a cast", in -> in.cast = null);
        run("failed cast", in -> in.cast = 1);
        run("null array", in -> in.array = null);
        run("index too high", in -> in.index = 3);
        run("negative index", in -> in.index = -1);
        run("zero divisor", in -> in.divisor = 0);
        run("overflowing division", in -> in.divisor = -1);
        run("zero long divisor", in -> in.wideDivisor = 0);
        run("negative size", in -> in.size = -1);
        run("large allocation", in -> in.size = 3 << 20);
        run("array store", in -> in.target = new Integer[1]);
        run("overflow", in -> in.addend = Integer.MAX_VALUE);
        run("NaN", in -> in.real = Double.NaN);
    }
}
