// options: --write .
// stress: 2000
package zip;

import static support.Check.attempt;
import static support.Check.print;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Jars as files, as class paths and as file systems. */
public class Archives {
    /** Loaded a second time, from a jar. */
    public static class Packed {
        public static int answer = 42;
    }

    public static void main(String[] args) throws Exception {
        Path jar = Path.of("made.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                InputStream in = Archives.class.getResourceAsStream("Archives$Packed.class")) {
            out.putNextEntry(new ZipEntry("zip/Archives$Packed.class"));
            in.transferTo(out);
        }
        try (FileSystem files = FileSystems.newFileSystem(jar)) {
            Files.writeString(Files.createDirectory(files.getPath("data")).resolve("words"), "word ".repeat(30_000));
            try (Stream<Path> all = Files.walk(files.getPath("/"))) {
                print(all.sorted().toList());
            }
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null);
                InputStream words = loader.getResourceAsStream("data/words")) {
            Class<?> packed = loader.loadClass("zip.Archives$Packed");
            print(packed.getClassLoader() == loader, packed.getField("answer").get(null), words.readAllBytes().length);
        }
        byte[] whole = Files.readAllBytes(jar);
        try (ZipFile zip = new ZipFile(jar.toFile(), ZipFile.OPEN_READ | ZipFile.OPEN_DELETE)) {
            print(Files.exists(jar), zip.size(), zip.getInputStream(zip.getEntry("data/words")).read());
        }
        Files.write(jar, Arrays.copyOf(whole, whole.length / 2));
        attempt("cut short", () -> new ZipFile(new File("made.jar")).close());

        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(whole);
        }
        byte[] gzip = packed.toByteArray();
        print(Arrays.equals(whole, new GZIPInputStream(new ByteArrayInputStream(gzip)).readAllBytes()));
        gzip[gzip.length - 6] ^= 1;
        attempt("bad checksum", () -> new GZIPInputStream(new ByteArrayInputStream(gzip)).readAllBytes());
    }
}
