package demo;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Inflater;

/** The main classes of launcher_test.sh. */
final class Programs {
    private Programs() {}

    static final class Echo {
        public static void main(String[] arguments) {
            System.out.println(String.join("|", arguments));
        }
    }

    /** Tries zlib for itself, and then loads another class from its jar. */
    static final class Unzip {
        public static void main(String[] arguments) {
            try (Inflater inflater = new Inflater()) {
                System.out.println(inflater.finished());
            } catch (SecurityException e) {
                Echo.main(new String[] {e.getClass().getSimpleName()});
            }
        }
    }

    static final class Reach {
        public static void main(String[] arguments) {
            Module base = Object.class.getModule();
            Module own = Reach.class.getModule();
            System.out.println(base.isOpen("java.lang", own) + " " + base.isExported("jdk.internal.misc", own) + " "
                    + own.isNativeAccessEnabled());
        }
    }

    static class InstanceMain {
        void main() {
            System.out.println(getClass().getName());
            new Throwable().printStackTrace();
        }
    }

    static final class InheritedMain extends InstanceMain {}

    abstract static class AbstractMain extends InstanceMain {}

    /** Makes the class in a file abstract, and leaves its InnerClasses attribute as it is. */
    static final class Disguiser {
        public static void main(String[] args) throws IOException {
            Path file = Path.of(args[0]);
            Files.write(file, ClassFile.of().transformClass(ClassFile.of().parse(file),
                    ClassTransform.endHandler(type -> type.withFlags(ClassFile.ACC_ABSTRACT))));
        }
    }

    final class InnerMain extends InstanceMain {}

    static final class PrivateConstructor extends InstanceMain {
        private PrivateConstructor() {}
    }

    static final class ThrowingConstructor extends InstanceMain {
        ThrowingConstructor() {
            throw new IllegalStateException("constructor");
        }
    }

    static final class ThrowingInitializer {
        static final int VALUE = Integer.parseInt("x");

        public static void main(String[] arguments) {}
    }

    static final class ThrowingHandler {
        public static void main(String[] arguments) {
            Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> {
                throw new IllegalStateException();
            });
            throw new IllegalArgumentException("first");
        }
    }

    static final class Assertions {
        public static void main(String[] arguments) {
            System.out.println(Assertions.class.desiredAssertionStatus() + " " + Echo.class.desiredAssertionStatus()
                    + " " + String.class.desiredAssertionStatus());
            // From here on the loader answers, from its copy of the switches.
            Assertions.class.getClassLoader().setClassAssertionStatus("Unrelated", true);
            System.out.println(Assertions.class.desiredAssertionStatus() + " " + Echo.class.desiredAssertionStatus());
        }
    }

    /** Ends in the way that its argument names. */
    static final class Ending {
        private static final List<Object> KEPT = new ArrayList<>();

        private static void fillHeap() {
            while (true) {
                KEPT.add(new long[1000]);
            }
        }

        private static void parkForGood() {
            while (true) {
                LockSupport.park();
            }
        }

        private static int recurse(int depth) {
            return recurse(depth + 1) + 1;
        }

        private static void internStrings() {
            for (int i = 0; ; i++) {
                KEPT.add(Integer.toString(i).intern());
            }
        }

        private static void startThreads(Thread.Builder builder) {
            while (true) {
                builder.start(Ending::parkForGood);
            }
        }

        public static void main(String[] arguments) throws InterruptedException {
            switch (arguments[0]) {
                case "exit" -> System.exit(7);
                case "throw" -> throw new IllegalStateException("why");
                case "throw-elsewhere" -> new Thread(() -> recurse(0)).start();
                case "own-error" -> throw new OutOfMemoryError("made up");
                case "recurse" -> recurse(0);
                case "heap" -> fillHeap();
                case "heap-elsewhere" -> {
                    Thread.ofPlatform().daemon().start(Ending::fillHeap);
                    parkForGood();
                }
                case "heap-then-exit" -> {
                    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> Runtime.getRuntime().halt(0));
                    fillHeap();
                }
                case "stack" -> new Thread(null, () -> recurse(0), "deep", 1L << 30).start();
                case "interned" -> internStrings();
                case "virtual-threads" -> startThreads(Thread.ofVirtual());
                case "platform-threads" -> startThreads(Thread.ofPlatform().daemon());
                case "deadlock" -> Thread.currentThread().join();
                default -> throw new IllegalArgumentException(arguments[0]);
            }
        }
    }
}
