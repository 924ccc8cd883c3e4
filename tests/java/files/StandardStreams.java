// stdin: first line\nsecond\nrest
// compare: stderr
package files;

import static support.Check.attempt;
import static support.Check.print;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The standard streams by every route that programs take to them. */
public class StandardStreams {
    public static void main(String[] args) throws Exception {
        FileInputStream in = new FileInputStream(FileDescriptor.in);
        print("available before any read", in.available(), "console", System.console(), System.inheritedChannel());
        print(new String(in.readNBytes(10), StandardCharsets.UTF_8), in.read(), in.available());
        ByteBuffer[] parts = {ByteBuffer.allocate(3), ByteBuffer.allocateDirect(4)};
        print(in.getChannel().read(parts), in.skip(1));
        print(new String(in.readAllBytes(), StandardCharsets.UTF_8), in.read(), in.available());

        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        out.getChannel().write(new ByteBuffer[] {parts[0].flip(), parts[1].flip()});
        byte[] line = ("x".repeat(1023) + "\n").repeat(2048).getBytes(StandardCharsets.UTF_8);
        out.write(line);
        try (FileOutputStream named = new FileOutputStream("/dev/stderr", true)) {
            named.write(line, 1000, 24);
        }
        System.in.close();
        attempt("read when closed", in::read);
        System.err.close();
        System.err.println("lost");
        print("error noticed", System.err.checkError());
    }
}
