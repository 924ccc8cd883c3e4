// options: --write .
// cordon-only: 0
package files;

import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import support.Check;

/** Files outside the grant, by name, through links and through "..". The test's folder has its stdin file beside it. */
public class Refusals {
    public static void main(String[] args) throws Exception {
        Path here = Path.of("").toAbsolutePath();
        String neighbour = here.getFileName().toString().replace(".folder", ".stdin");
        Files.createDirectory(Path.of("inner"));
        Files.writeString(Path.of("mine"), "text");
        equal("text", Files.readString(Path.of("inner/../mine")));
        equal("text", Files.readString(here.resolve("inner/./../mine")));

        Files.createSymbolicLink(Path.of("up"), Path.of(".."));
        Files.createSymbolicLink(Path.of("absolute"), here.resolveSibling(neighbour));
        for (String name :
                List.of("../" + neighbour, "inner/../../" + neighbour, "up/" + neighbour, "absolute", "../absent")) {
            hidden(name);
        }
        equal(null, new File("up").list());
        names("--read", AccessDeniedException.class, () -> Files.list(Path.of("up")));
        names("--write", AccessDeniedException.class, () -> Files.createDirectory(Path.of("up/made")));
        names("--write", IOException.class, () -> new File("../made").createNewFile());
        fails(AccessDeniedException.class, () -> Files.move(Path.of("mine"), Path.of("../made")));
        fails(AccessDeniedException.class, () -> Files.createLink(Path.of("hard"), Path.of("..", neighbour)));
        that(!new File("mine").renameTo(new File("../made")), "no move out of the grant");
        that(!new File("..", neighbour).delete(), "no delete outside the grant");
        Files.delete(Path.of("absolute"));

        String ownClass = System.getProperty("java.class.path") + "/files/Refusals.class";
        that(new File(ownClass).canRead() && !new File(ownClass).canWrite(), "the class path is read-only");
        names("--write", FileNotFoundException.class, () -> new RandomAccessFile(ownClass, "rw"));
        Path ownFolder = Files.createDirectories(Path.of(ownClass).getParent());
        Files.createDirectories(here.getParent());
        names("--write", AccessDeniedException.class, () -> Files.createDirectories(ownFolder.resolve("made")));
        processes();
    }

    static void hidden(String name) throws IOException {
        File file = new File(name);
        Path path = Path.of(name);
        names("--read", FileNotFoundException.class, () -> new FileInputStream(file));
        names("--write", FileNotFoundException.class, () -> new FileOutputStream(file, true));
        names("--read", AccessDeniedException.class, () -> Files.readAllBytes(path));
        names("--read", AccessDeniedException.class, () -> Files.size(path));
        names("--read", AccessDeniedException.class, () -> path.toRealPath());
        that(!file.exists() && !file.canRead() && file.lastModified() == 0, name + " is hidden from java.io");
        that(!Files.exists(path) && !Files.notExists(path), "nothing is known about " + name);
        that(!file.setLastModified(1) && !file.setExecutable(true), name + " cannot be changed");
        equal(path.toAbsolutePath().normalize().toString(), file.getCanonicalPath());
    }

    static void processes() {
        String message = fails(IOException.class, () -> new ProcessBuilder("no-such-program").start()).getMessage();
        that(message.startsWith("Cannot run program \"no-such-program\": ") && message.contains("process"), message);
        ProcessHandle self = ProcessHandle.current();
        that(self.pid() > 0 && self.isAlive() && self.parent().isEmpty(), "a guest sees itself and no parent");
        that(self.info().totalCpuDuration().orElseThrow().isPositive(), "it has used some time");
        equal(List.of(self), ProcessHandle.allProcesses().toList());
        equal(0L, self.descendants().count());
    }

    static void names(String flag, Class<? extends IOException> type, Check.Action action) {
        String message = fails(type, action).getMessage();
        that(message.contains(flag), message + " names " + flag);
    }
}
