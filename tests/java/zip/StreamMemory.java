// options: --memory 32m
// cordon-only: 0
package zip;

import static support.Check.fails;
import static support.Check.that;

import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** zlib's state draws on the memory limit, and comes back from streams that were dropped without an end. */
public class StreamMemory {
    public static void main(String[] args) {
        for (int i = 0; i < 400; i++) {
            that(new Deflater().needsInput(), "a new stream wants input");
        }
        List<Deflater> held = new ArrayList<>();
        fails(OutOfMemoryError.class, () -> {
            while (held.add(new Deflater())) {
                that(held.size() < 128, "streams of 256 KiB count against 32 MiB");
            }
        });
        for (int i = 0; i < held.size(); i++) {
            held.get(i).end();
        }
        that(held.size() > 32, "much of the limit was usable");
        new Deflater().end();
    }
}
