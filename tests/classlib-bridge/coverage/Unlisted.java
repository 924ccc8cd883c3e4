import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.reflect.AccessFlag;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints each native method of java.base that is not in a file of the output of `cordon policy natives`. */
public class Unlisted {
    private static final Set<String> HANDLES = Set.of("java.lang.invoke.MethodHandle", "java.lang.invoke.VarHandle");

    public static void main(String[] args) throws IOException {
        Set<String> rows = Files.readAllLines(Path.of(args[0])).stream()
                .map(line -> line.substring(line.indexOf('\t') + 1))
                .collect(Collectors.toSet());
        try (Stream<Path> files = Files.walk(Path.of(URI.create("jrt:/java.base")))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
                printUnlisted(ClassFile.of().parse(file), rows);
            }
        }
    }

    private static void printUnlisted(ClassModel model, Set<String> rows) {
        String owner = model.thisClass().asInternalName().replace('/', '.');
        for (MethodModel method : model.methods()) {
            String name = owner + "." + method.methodName() + method.methodType();
            // JVMS 2.9.3: a call of a signature-polymorphic method is linked to other code, and needs no row.
            boolean polymorphic = HANDLES.contains(owner) && method.flags().has(AccessFlag.VARARGS);
            if (method.flags().has(AccessFlag.NATIVE) && !polymorphic && !rows.contains(name)) {
                System.out.println(name);
            }
        }
    }
}
