package warm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static warm.Exercises.expect;

import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Runs javac as the source launcher does. The warm-up's own sources, which its jar holds, are the varied input. */
final class Compilations {
    private static final List<String> OPTIONS = List.of("-d", "classes", "-cp", ".", "-sourcepath", "", "-proc:none",
            "-Xdiags:verbose", "-Xlint:-options");

    private Compilations() {}

    static void exercise() throws IOException {
        List<JavaFileObject> own = new ArrayList<>();
        try (JarFile jar = new JarFile(System.getProperty("java.class.path"))) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".java")) {
                    own.add(source(entry.getName(), new String(jar.getInputStream(entry).readAllBytes(), UTF_8)));
                }
            }
        }
        expect(compile(own), "");
        expect(compile(List.of(source("Compact.java", "void main() { IO.println(List.of(1)); }"))), "");
        String messages = compile(List.of(source("Wrong.java", "class Wrong { int a = b; int c = \"\"; }")));
        expect(messages.contains("2 errors"), true);
    }

    private static JavaFileObject source(String name, String text) {
        return SimpleJavaFileObject.forSource(URI.create("file:///" + name), text);
    }

    private static String compile(List<JavaFileObject> sources) {
        StringWriter messages = new StringWriter();
        ToolProvider.getSystemJavaCompiler().getTask(messages, null, null, OPTIONS, null, sources).call();
        return messages.toString();
    }
}
