import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Random;
import java.util.StringTokenizer;

/**
 * Contest-style input and output: answers updates and range queries from stdin with a Fenwick tree. With an
 * argument, it writes that input instead.
 */
public class RangeSums {
    static final int SIZE = 200_000;
    static final int QUERIES = 3_000_000;

    static void writeInput(PrintWriter out) {
        Random random = new Random(9);
        out.println(SIZE + " " + QUERIES);
        for (int i = 0; i < QUERIES; i++) {
            int at = 1 + random.nextInt(SIZE);
            out.println(random.nextBoolean() ? "add " + at + " " + random.nextInt(-1_000_000, 1_000_000)
                                             : "sum " + at + " " + random.nextInt(at, SIZE + 1));
        }
    }

    static long prefix(long[] tree, int end) {
        long sum = 0;
        for (int i = end; i > 0; i -= i & -i) {
            sum += tree[i];
        }
        return sum;
    }

    static void answer(BufferedReader in, PrintWriter out) throws IOException {
        StringTokenizer words = new StringTokenizer(in.readLine());
        long[] tree = new long[Integer.parseInt(words.nextToken()) + 1];
        for (int queries = Integer.parseInt(words.nextToken()); queries > 0; queries--) {
            words = new StringTokenizer(in.readLine());
            boolean isUpdate = words.nextToken().equals("add");
            int a = Integer.parseInt(words.nextToken());
            int b = Integer.parseInt(words.nextToken());
            if (isUpdate) {
                for (int i = a; i < tree.length; i += i & -i) {
                    tree[i] += b;
                }
            } else {
                out.println(prefix(tree, b) - prefix(tree, a - 1));
            }
        }
    }

    public static void main(String[] args) throws IOException {
        try (PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)))) {
            if (args.length > 0) {
                writeInput(out);
            } else {
                answer(new BufferedReader(new InputStreamReader(System.in)), out);
            }
        }
    }
}
