// args: one two
// stdin: first line\nsecond line\n
// compare: stderr
// status: 3
// stress: 50
package execution;

import java.io.IOException;

/** Arguments, the three standard streams and the exit status. */
public class Hello {
    public static void main(String[] args) throws IOException {
        System.out.println("Hello, wörld");
        for (String arg : args) {
            System.out.println(arg);
        }
        System.out.write(System.in.readAllBytes());
        System.out.flush();
        System.err.println("to stderr");
        System.exit(3);
    }
}
