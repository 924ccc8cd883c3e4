import java.util.Arrays;
import java.util.stream.IntStream;

/** Two streams, which share the library's loops, grow hot at the same time. */
public class Paired {
    public static void main(String[] args) {
        int[] numbers = IntStream.range(0, 1000).toArray();
        long total = 0;
        for (int round = 0; round < 3000; round++) {
            total += Arrays.stream(numbers).map(number -> number * 3).sum();
            total += IntStream.range(0, 1000).filter(number -> number % 7 == 0).count();
        }
        System.out.println(total);
    }
}
