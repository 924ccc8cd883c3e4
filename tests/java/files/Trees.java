// options: --write .
// stress: 500
package files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;

/** java.nio.file: folders, links, attributes, copies and moves. */
public class Trees {
    static final Path FILE = Path.of("tree/inner/file");

    public static void main(String[] args) throws Exception {
        Files.createDirectories(FILE.getParent());
        Files.writeString(FILE, "line\n".repeat(10_000));
        links();
        attributes();
        copies();
        failures();
        relativeToOpenFolder();
        try (Stream<Path> all = Files.walk(Path.of("tree"))) {
            print(all.sorted().toList());
        }
        Path temporary = Files.createTempDirectory("trees");
        Path inside = Files.createTempFile(temporary, null, null);
        print(mode(temporary), mode(inside), Files.size(Files.move(FILE, inside, REPLACE_EXISTING)));
        Files.newByteChannel(inside, StandardOpenOption.DELETE_ON_CLOSE).close();
        print(Files.deleteIfExists(inside), Files.deleteIfExists(temporary));
    }

    static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    static void links() throws IOException {
        Path soft = Files.createSymbolicLink(Path.of("tree/soft"), Path.of("inner/../inner/file"));
        Path hard = Files.createLink(Path.of("tree/hard"), FILE);
        Path dangling = Files.createSymbolicLink(Path.of("tree/dangling"), Path.of("nowhere"));
        print(Files.readSymbolicLink(soft), Files.isSameFile(soft, hard), Files.getAttribute(hard, "unix:nlink"));
        print(soft.toRealPath().equals(FILE.toRealPath()), soft.toRealPath(NOFOLLOW_LINKS).getFileName());
        print(Files.exists(dangling), Files.notExists(dangling), Files.exists(dangling, NOFOLLOW_LINKS));
        attempt("not a link", () -> Files.readSymbolicLink(FILE));
        attempt("open without following", () -> Files.newInputStream(soft, NOFOLLOW_LINKS).close());
        FileTime time = FileTime.fromMillis(86_400_000);
        Files.getFileAttributeView(soft, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(time, null, null);
        print(Files.getLastModifiedTime(soft, NOFOLLOW_LINKS), Files.getLastModifiedTime(soft).equals(time));
    }

    static void attributes() throws IOException {
        Files.setLastModifiedTime(FILE, FileTime.from(Instant.parse("2001-02-03T04:05:06.123456789Z")));
        Files.setPosixFilePermissions(FILE, PosixFilePermissions.fromString("rwxr-----"));
        Files.setOwner(FILE, Files.getOwner(FILE));
        print(Files.getLastModifiedTime(FILE), mode(FILE), Files.size(FILE), Files.isExecutable(FILE),
                Files.isWritable(FILE));
        FileStore store = Files.getFileStore(FILE);
        print(store.getTotalSpace() > 0, store.isReadOnly(), store.supportsFileAttributeView("posix"));
        print(Files.probeContentType(Path.of("page.html")));
    }

    static void copies() throws IOException {
        Path copy = Files.copy(FILE, Path.of("tree/copy"), COPY_ATTRIBUTES);
        print(Files.mismatch(FILE, copy), mode(copy), Files.getLastModifiedTime(copy));
        print(Files.isSymbolicLink(Files.copy(Path.of("tree/soft"), Path.of("tree/soft2"), NOFOLLOW_LINKS)));
        print(Files.isDirectory(Files.copy(FILE.getParent(), Path.of("tree/empty"), COPY_ATTRIBUTES)));
        print(Files.readAllLines(Files.move(copy, Path.of("tree/empty/moved"), ATOMIC_MOVE)).size(),
                Files.exists(copy));
    }

    static void failures() {
        attempt("read", () -> Files.readAllBytes(Path.of("tree/none")));
        attempt("read a folder", () -> Files.readAllBytes(Path.of("tree")));
        attempt("create twice", () -> Files.createFile(FILE));
        attempt("folder twice", () -> Files.createDirectory(Path.of("tree")));
        attempt("delete a full folder", () -> Files.delete(Path.of("tree")));
        attempt("list a file", () -> Files.newDirectoryStream(FILE).close());
        attempt("below a file", () -> Files.createFile(FILE.resolve("x")));
        attempt("copy over", () -> Files.copy(FILE, Path.of("tree/empty/moved")));
        attempt("move into itself", () -> Files.move(Path.of("tree/inner"), Path.of("tree/inner/x")));
    }

    static void relativeToOpenFolder() throws IOException {
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(Path.of("tree"))) {
            SecureDirectoryStream<Path> tree = (SecureDirectoryStream<Path>) stream;
            try (SecureDirectoryStream<Path> empty = tree.newDirectoryStream(Path.of("empty"), NOFOLLOW_LINKS)) {
                empty.move(Path.of("moved"), tree, Path.of("back"));
            }
            tree.deleteDirectory(Path.of("empty"));
            tree.newByteChannel(Path.of("made"), Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE)).close();
            BasicFileAttributeView view = tree.getFileAttributeView(Path.of("back"), BasicFileAttributeView.class);
            show("size", () -> view.readAttributes().size());
            tree.deleteFile(Path.of("back"));
            show("itself",
                    () -> tree.getFileAttributeView(BasicFileAttributeView.class).readAttributes().isDirectory());
            attempt("delete twice", () -> tree.deleteFile(Path.of("back")));
        }
    }
}
