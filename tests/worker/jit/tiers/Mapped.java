import java.util.stream.IntStream;

/** Has the library call a function that the boot image has never seen. */
public class Mapped {
    public static void main(String[] args) {
        System.out.println(IntStream.range(0, 200_000).mapToObj(number -> number % 7 == 0).filter(is -> is).count());
    }
}
