import java.util.SplittableRandom;

/** Keeps a forest of about 100 MB, replaces its subtrees at random, and builds short-lived trees in between. */
public class Trees {
    static final int KEPT_DEPTH = 16;
    static final int KEPT_TREES = 32;

    static final class Node {
        Node left;
        Node right;
        final long value;

        Node(int depth, long value) {
            this.value = value;
            if (depth > 0) {
                left = new Node(depth - 1, 2 * value);
                right = new Node(depth - 1, 2 * value + 1);
            }
        }

        long sum() {
            return left == null ? value : value + left.sum() + right.sum();
        }
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        SplittableRandom random = new SplittableRandom(1);
        Node[] forest = new Node[KEPT_TREES];
        for (int i = 0; i < forest.length; i++) {
            forest[i] = new Node(KEPT_DEPTH, i);
        }
        long total = 0;
        for (int round = 0; round < rounds; round++) {
            total += new Node(8 + round % 6, round).sum();
            int depth = 5 + random.nextInt(5);
            Node parent = forest[random.nextInt(forest.length)];
            for (int level = KEPT_DEPTH - 1; level > depth; level--) {
                parent = random.nextBoolean() ? parent.left : parent.right;
            }
            parent.left = new Node(depth, round);
        }
        for (Node tree : forest) {
            total += tree.sum();
        }
        System.out.println(total);
    }
}
