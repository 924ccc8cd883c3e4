import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Runs as a guest: {@code SourceCompiler OUTPUT CLASS_PATH SOURCE...}. Prints the class to launch, which as for
 * {@code java FILE.java} is the first one if that has a main method, and else the one that is named like the file.
 * Exits with 1 if javac refuses the source.
 */
final class SourceCompiler implements TaskListener {
    private final List<TypeElement> classes = new ArrayList<>();
    private final List<TypeElement> launchable = new ArrayList<>();
    private final JavacTask task;

    private SourceCompiler(JavacTask task) {
        this.task = task;
    }

    public static void main(String[] arguments) throws IOException {
        Path path = Path.of(arguments[2]);
        List<Source> sources = new ArrayList<>();
        for (int index = 2; index < arguments.length; index++) {
            sources.add(new Source(Path.of(arguments[index])));
        }
        List<String> options = new ArrayList<>(List.of("-d", arguments[0], "-cp", arguments[1], "-sourcepath", "", "-proc:none",
                "-Xdiags:verbose", "-Xlint:-options"));
        if (Boolean.getBoolean("cordon.preview")) {
            options.addAll(List.of("--enable-preview", "--source", "25"));
        }
        JavacTask task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, null, options, null, sources);
        SourceCompiler compiler = new SourceCompiler(task);
        task.addTaskListener(compiler);
        if (!task.call()) {
            refuse("compilation failed");
        }
        if (compiler.classes.isEmpty()) {
            refuse("no class declared in source file");
        }
        System.out.print(compiler.chooseClass(path.getFileName().toString()).getQualifiedName());
        System.out.flush();
    }

    private static void refuse(String reason) {
        System.err.println("error: " + reason);
        Runtime.getRuntime().halt(1);
    }

    /** javac forgets its trees and symbols when it is done, so they are looked at as soon as they are entered. */
    @Override
    public void finished(TaskEvent event) {
        if (event.getKind() != TaskEvent.Kind.ENTER) {
            return;
        }
        TreePath unit = new TreePath(event.getCompilationUnit());
        for (Tree declaration : event.getCompilationUnit().getTypeDecls()) {
            if (Trees.instance(task).getElement(new TreePath(unit, declaration)) instanceof TypeElement type) {
                classes.add(type);
                if (hasMain(type)) {
                    launchable.add(type);
                }
            }
        }
    }

    private boolean hasMain(TypeElement type) {
        for (var member : task.getElements().getAllMembers(type)) {
            if (member.getKind() == ElementKind.METHOD && member.getSimpleName().contentEquals("main")) {
                return true;
            }
        }
        return false;
    }

    private TypeElement chooseClass(String fileName) {
        if (launchable.isEmpty() || launchable.getFirst() == classes.getFirst()) {
            return classes.getFirst();
        }
        for (TypeElement type : launchable) {
            if (fileName.equals(type.getSimpleName() + ".java")) {
                return type;
            }
        }
        return launchable.getFirst();
    }

    /** A source whose public class may have any name, and which may start with a byte-order mark. */
    private static final class Source extends SimpleJavaFileObject {
        private final Path path;
        private final String text;

        Source(Path path) throws IOException {
            super(path.toUri(), JavaFileObject.Kind.SOURCE);
            this.path = path;
            String read = new String(Files.readAllBytes(path), StandardCharsets.UTF_8);
            text = read.startsWith("\uFEFF") ? read.substring(1) : read;
        }

        @Override
        public String getName() {
            return path.toString();
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }

        @Override
        public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
            return kind == JavaFileObject.Kind.SOURCE && !simpleName.endsWith("-info");
        }
    }
}
