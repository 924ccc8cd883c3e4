// options: --write . --open-files 20
// cordon-only: 0
package files;

import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import support.Check;

/** The limit counts every kind of descriptor, and not those that were closed or dropped. */
public class OpenFilesLimit {
    public static void main(String[] args) throws Exception {
        Path file = Files.writeString(Path.of("file"), "x");
        Selector.open().close();
        Pipe.open().getClass();
        List<FileInputStream> held = new ArrayList<>();
        String message = fails(FileNotFoundException.class, () -> {
            while (held.add(new FileInputStream("file"))) {
                that(held.size() < 20, "the limit holds");
            }
        }).getMessage();
        that(message.contains("--open-files"), message);
        equal(20 - 3 - 2, held.size());
        for (Check.Action more : List.<Check.Action>of(() -> Files.readString(file), Pipe::open, Selector::open)) {
            message = fails(IOException.class, more).getMessage();
            that(message.contains("--open-files"), message);
        }
        held.removeLast().close();
        equal("x", Files.readString(file));

        held.clear();
        for (int i = 0; i < 100; i++) {
            equal((int) 'x', new FileInputStream("file").read());
            equal(Path.of("./file"), Files.list(Path.of(".")).findAny().orElseThrow());
        }
    }
}
