// options: --write .
// stress: 200
package files;

import static support.Check.print;
import static support.Check.show;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/** java.io.File. */
public class FileQueries {
    public static void main(String[] args) throws Exception {
        File deep = new File("a/b/c");
        File file = new File(deep, "file");
        print(deep.mkdir(), deep.mkdirs(), deep.mkdirs(), file.createNewFile(), file.createNewFile());
        show("no parent", () -> new File("none/file").createNewFile());
        for (File each :
                new File[] {file, deep, new File("none"), new File(file, "below"), new File(""), new File(".")}) {
            print(each, each.exists(), each.isFile(), each.isDirectory(), each.canRead(), each.canWrite(),
                    each.list() != null);
        }
        print(file.setLastModified(1_234_567_890_123L), file.lastModified(), new File("none").lastModified());
        print(file.setExecutable(true, false), file.canExecute(), file.setReadable(false, false),
                file.setReadable(true), file.setReadOnly(),
                PosixFilePermissions.toString(Files.getPosixFilePermissions(file.toPath())));
        print(deep.getTotalSpace() > 0, deep.getUsableSpace() <= deep.getFreeSpace(), new File("none").getTotalSpace());
        print(deep.delete(), file.renameTo(new File("a/moved")), file.delete(), deep.delete(), deep.delete());
        listing();
        canonicalPaths();
        File foreign = new File("a/\u00e9\u4e16\ud83d\ude00");
        show("foreign name", () -> new FileInputStream(foreign));
        print(foreign.createNewFile(), foreign.toPath().toRealPath().getFileName(),
                new TreeSet<>(List.of(new File("a").list())));
        File temporary = File.createTempFile("queries", null);
        print(temporary.isFile(), temporary.getParent().equals(System.getProperty("java.io.tmpdir")),
                temporary.delete());
    }

    static void listing() throws IOException {
        File folder = new File("many");
        print(folder.mkdir(), folder.list());
        String[] names = new String[400];
        for (int i = 0; i < names.length; i++) {
            names[i] = (1000 + i) + "-a-name-that-is-long-enough-to-need-several-reads";
            new File(folder, names[i]).createNewFile();
        }
        String[] listed = folder.list();
        Arrays.sort(listed);
        print("listed", Arrays.equals(names, listed));
    }

    static void canonicalPaths() throws IOException {
        Files.createSymbolicLink(Path.of("link"), Path.of("a/b"));
        Files.createSymbolicLink(Path.of("loop"), Path.of("loop"));
        String here = new File(".").getCanonicalPath();
        String[] names = {"", "a/./b/..", "link", "link/..", "link/none/../other", "none/../a", "a/moved/below",
                "link/x/y/../../..", "loop"};
        for (String name : names) {
            show(name, () -> new File(name).getCanonicalPath().replace(here, "HERE"));
        }
        print(new File("/").getCanonicalPath(), new File("/../no-such-folder/./x/..").getCanonicalPath());
    }
}
