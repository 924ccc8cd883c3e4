import java.io.IOException;

/** One call of the Jackson function, as a whole process. */
public class Once {
    public static void main(String[] arguments) throws IOException {
        System.out.write(Quote.price(System.in.readAllBytes()));
        System.out.println();
    }
}
