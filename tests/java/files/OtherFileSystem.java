// options: --write . --write /dev/shm
// modes: default
package files;

import static support.Check.fails;
import static support.Check.print;

import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A move between file systems is a copy and a delete, which the library allows for a directory only if it is empty. */
public class OtherFileSystem {
    public static void main(String[] args) throws Exception {
        Path away = Files.createTempDirectory(Path.of("/dev/shm"), "cordon-test");
        Path file = Files.writeString(away.resolve("file"), "text");
        try {
            fails(DirectoryNotEmptyException.class, () -> Files.move(away, Path.of("folder")));
            print(Files.readString(Files.move(file, Path.of("file"))));
            print(Files.isDirectory(Files.move(away, Path.of("folder"))), Files.exists(away));
        } finally {
            Files.deleteIfExists(file);
            Files.deleteIfExists(away);
        }
    }
}
