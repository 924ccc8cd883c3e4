// options: --memory 48m -Xmn2m -XX:+VerifyHeap
package heap;

import static support.Check.print;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Random;

/** Old objects come to hold young ones by every kind of store, while both generations are collected. */
public class Graphs {
    static Node inStatic;

    static final class Node implements Cloneable {
        final long value;
        Node next;

        Node(long value, Node next) {
            this.value = value;
            this.next = next;
        }

        Node copy() throws CloneNotSupportedException {
            return (Node) clone();
        }
    }

    static long checksum(Node[] table) {
        long sum = 0;
        for (Node node : table) {
            for (int depth = 0; node != null && depth < 4; depth++, node = node.next) {
                sum = sum * 31 + node.value;
            }
        }
        return sum;
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Random random = new Random(1);
        Node[] table = new Node[300_000];
        Map<Node, Long> byIdentity = new IdentityHashMap<>();
        for (int step = 1; step <= 400_000; step++) {
            int index = random.nextInt(table.length - 4);
            Node node = new Node(step, step % 8 == 0 ? table[index] : null);
            switch (step % 5) {
                case 0 -> System.arraycopy(new Node[] {node, inStatic, null}, 0, table, index, 3);
                case 1 -> Arrays.fill(table, index, index + 2, node);
                case 2 -> inStatic = node.copy();
                default -> (table[index] == null ? node : table[index]).next = new Node(-step, null);
            }
            if (step % 1000 == 0) {
                byIdentity.put(node, node.value);
            }
            if (step % 50_000 == 0) {
                table = step % 100_000 == 0 ? table.clone() : Arrays.copyOf(table, table.length + 1);
                print(checksum(table));
            }
            if (step % 150_000 == 0) {
                synchronized (node) {
                    System.gc();
                    print(Thread.holdsLock(node));
                }
            }
        }
        print(byIdentity.keySet().stream().allMatch(node -> byIdentity.get(node) == node.value));
    }
}
