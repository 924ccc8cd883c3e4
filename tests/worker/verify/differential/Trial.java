import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Trial RECORD SEED COUNT [JAR...]: runs on HotSpot, and writes classes with its verdicts on them. They are COUNT mutants
 * of valid classes and COUNT composed classes, or with a COUNT of zero, every class of the jars as it is.
 */
public final class Trial {
    /** Without jars, these packages of the JDK serve under another name. */
    private static final List<String> PACKAGES = List.of("java/util/regex", "java/time/format", "java/util/stream");
    private static final int LARGEST_SEED = 6000;

    private final Library library = new Library();
    private final DataOutputStream out;
    private final Random random;

    private Trial(DataOutputStream out, long seed) {
        this.out = out;
        random = new Random(seed);
    }

    private static String renamed(String text) {
        for (String name : PACKAGES) {
            text = text.replace(name + "/", "copy" + name.substring(4) + "/");
        }
        return text;
    }

    private void addClasses(Path root, Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.filter(path -> path.toString().endsWith(".class")).toList()) {
                String name = renamed(root.relativize(path).toString()).replace('/', '.');
                byte[] bytes = Files.readAllBytes(path);
                if (root != folder) {
                    bytes = renamed(new String(bytes, StandardCharsets.ISO_8859_1)).getBytes(StandardCharsets.ISO_8859_1);
                }
                library.files.putIfAbsent(name.substring(0, name.length() - ".class".length()), bytes);
            }
        }
    }

    private void fillLibrary(List<String> jars) throws IOException {
        for (String jar : jars) {
            try (FileSystem zip = FileSystems.newFileSystem(Path.of(jar))) {
                Path root = zip.getPath("/");
                addClasses(root, root);
            }
        }
        Path base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        for (String name : jars.isEmpty() ? PACKAGES : List.<String>of()) {
            addClasses(base, base.resolve(name));
        }
    }

    private boolean record(String name, byte[] bytes) throws IOException {
        Library.Verdict verdict = library.judge(name, bytes);
        out.writeBoolean(true);
        out.writeUTF(name);
        Library.writeBytes(out, bytes);
        out.writeUTF(verdict.outcome());
        out.writeUTF(verdict.detail().substring(0, Math.min(verdict.detail().length(), 60_000)));
        return verdict.accepted();
    }

    /** Half of the seeds are marked as old where they stay valid, so that inference gets its share. */
    private void recordMutants(int count) throws IOException {
        List<String> names = new ArrayList<>(library.files.keySet());
        names.removeIf(name -> library.files.get(name).length > LARGEST_SEED);
        for (int done = 0; done < count;) {
            String name = names.get(random.nextInt(names.size()));
            byte[] seed = library.files.get(name);
            byte[] old = Mutator.withVersion(seed, 45 + random.nextInt(6));
            if (random.nextBoolean() && library.judge(name, old).accepted()) {
                seed = old;
            } else if (!library.judge(name, seed).accepted()) {
                names.remove(name);
                continue;
            }
            Mutator mutator = new Mutator(seed, random);
            for (int i = 0; i < 10 && done < count; i++, done++) {
                record(name, mutator.mutant());
            }
        }
    }

    private void recordComposed(int count) throws IOException {
        for (int done = 0; done < count; done++) {
            byte[] bytes = Composer.compose(random);
            if (record(Composer.NAME, bytes)) {
                Mutator mutator = new Mutator(bytes, random);
                for (int i = 0; i < 6 && done + 1 < count; i++, done++) {
                    record(Composer.NAME, mutator.codeMutant());
                }
            }
        }
    }

    public static void main(String[] args) throws IOException {
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(args[0])))) {
            Trial trial = new Trial(out, Long.parseLong(args[1]));
            int count = Integer.parseInt(args[2]);
            trial.fillLibrary(List.of(args).subList(3, args.length));
            trial.library.write(out);
            for (String name : count == 0 ? trial.library.files.keySet() : List.<String>of()) {
                trial.record(name, trial.library.files.get(name));
            }
            trial.recordMutants(count);
            trial.recordComposed(count);
            out.writeBoolean(false);
        }
    }
}
