// options: --memory 64m
// stress: 5000
package heap;

import static support.Check.print;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import support.Check;
import support.Digest;

/** Old objects keep young ones alive through every kind of store, and moving an object changes nothing in it. */
public class Generations {
    static final int SLOTS = 2000;
    static Node shared;
    static Object garbage;

    static final class Node implements Cloneable {
        final int id;
        final byte[] payload;
        int hash;
        Node next;

        Node(int id, int size) {
            this.id = id;
            payload = new byte[size];
            Check.that(size == 0 || (payload[0] | payload[size - 1]) == 0, "new memory is zeroed");
            Arrays.fill(payload, (byte) id);
            hash = id % 3 == 0 ? System.identityHashCode(this) : 0;
        }

        Node copy() throws CloneNotSupportedException {
            Node copy = (Node) clone();
            copy.hash = 0;
            return copy;
        }
    }

    static void visit(Digest digest, Node first) {
        for (Node node = first; node != null; node = node.next) {
            Check.that(node.hash == 0 || node.hash == System.identityHashCode(node), "the identity hash is stable");
            digest.add(node.id).add(Arrays.hashCode(node.payload));
        }
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Node[] old = new Node[SLOTS];
        Arrays.setAll(old, i -> new Node(i, 1));
        Node[] large = new Node[1 << 20];
        AtomicReferenceArray<Node> atomic = new AtomicReferenceArray<>(SLOTS);
        System.gc();

        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 30_000; i++) {
            Node young = new Node(i, random.nextInt(24));
            int slot = random.nextInt(SLOTS - 1);
            switch (i % 7) {
                case 0 -> old[slot].next = young;
                case 1 -> old[slot] = young;
                case 2 -> large[slot * 500] = young;
                case 3 -> System.arraycopy(new Object[] {young, young.copy()}, 0, old, slot, 2);
                case 4 -> atomic.compareAndSet(slot, atomic.get(slot), young);
                case 5 -> atomic.getAndSet(slot, old[slot].copy());
                default -> {
                    young.next = i % 1000 == 0 ? null : shared;
                    shared = young;
                }
            }
            garbage = new long[i % 5000 == 0 ? 500_000 : 500];
            if (i == 20_000) {
                System.gc();
                large = large.clone();
            }
        }
        Digest digest = new Digest();
        for (int i = 0; i < SLOTS; i++) {
            visit(digest, old[i]);
            visit(digest, large[i * 500]);
            visit(digest, atomic.get(i));
        }
        visit(digest, shared);
        print(digest);

        // A collector that recurses along this list overflows its own stack.
        Object[] chain = null;
        for (int i = 0; i < 200_000; i++) {
            chain = new Object[] {chain};
        }
        System.gc();
        int length = 0;
        for (; chain != null; chain = (Object[]) chain[0]) {
            length++;
        }
        print(length);
    }
}
