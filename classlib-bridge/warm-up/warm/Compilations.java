package warm;

import static warm.Exercises.expect;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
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
        for (String name : List.of("Exercises", "Language", "Containers", "Texts", "Platform", "Compilations")) {
            try (InputStream in = Compilations.class.getResourceAsStream(name + ".java")) {
                own.add(source(name, new String(in.readAllBytes(), StandardCharsets.UTF_8)));
            }
        }
        expect(compile(own), "");
        expect(compile(List.of(source("Compact", "void main() { IO.println(List.of(1)); }"))), "");
        expect(compile(List.of(source("Wrong", "class Wrong { int a = b; int c = \"\"; }"))).contains("2 errors"), true);
    }

    private static JavaFileObject source(String name, String text) {
        return SimpleJavaFileObject.forSource(URI.create("file:///" + name + ".java"), text);
    }

    private static String compile(List<JavaFileObject> sources) {
        StringWriter messages = new StringWriter();
        ToolProvider.getSystemJavaCompiler().getTask(messages, null, null, OPTIONS, null, sources).call();
        return messages.toString();
    }
}
