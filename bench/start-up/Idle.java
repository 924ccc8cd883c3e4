import java.io.IOException;

/** Hello world that then waits for its input to end, so that its memory can be looked at. */
public class Idle {
    public static void main(String[] args) throws IOException {
        System.out.println("Hello, world");
        System.in.read();
    }
}
