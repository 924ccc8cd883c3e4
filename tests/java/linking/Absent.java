// cordon-only: 0
// modes: default
package linking;

import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.security.auth.module.UnixSystem;
import java.awt.Font;
import java.awt.Frame;
import java.awt.HeadlessException;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.lang.foreign.Linker;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;

/** What docs/compatibility.md says that a guest sees of the features that are left out. */
@SuppressWarnings("restricted")
public class Absent {
    static void says(String words, Throwable thrown) {
        that(thrown.getMessage().contains(words), thrown + " says " + words);
    }

    public static void main(String[] args) throws IOException {
        says("'process'", fails(IOException.class, () -> new ProcessBuilder("absent").start()));
        String library = Path.of("libx.so").toAbsolutePath().toString();
        says("--library " + library, fails(UnsatisfiedLinkError.class, () -> System.load(library)));
        says("--library FOLDER/libx.so", fails(UnsatisfiedLinkError.class, () -> System.loadLibrary("x")));
        says("no flag grants", fails(UnsatisfiedLinkError.class, UnixSystem::new));
        fails(UnsupportedOperationException.class, Linker::nativeLinker);

        equal(12, new Font(Font.SERIF, Font.BOLD, 12).getSize());
        fails(HeadlessException.class, Frame::new);
        fails(UnsatisfiedLinkError.class, () -> new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).createGraphics());

        for (String name : new String[] {"com.sun.tools.attach.VirtualMachine", "jdk.jfr.Event", "jdk.jshell.JShell"}) {
            fails(ClassNotFoundException.class, () -> Class.forName(name));
        }
        fails(InaccessibleObjectException.class, () -> String.class.getDeclaredField("value").setAccessible(true));
        HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        fails(IllegalArgumentException.class, () -> diagnostics.getVMOption("UseCompressedOops"));
        fails(SecurityException.class, () -> diagnostics.dumpHeap("heap.hprof", true));

        Path file = Files.createTempFile("attributes", null);
        equal(false, Files.getFileStore(file).supportsFileAttributeView("user"));
        fails(FileSystemException.class, () -> Files.getFileAttributeView(file, UserDefinedFileAttributeView.class).list());
    }
}
