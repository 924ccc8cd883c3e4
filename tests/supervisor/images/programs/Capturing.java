import java.io.FileInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.jar.JarFile;

/** A warm-up that leaves something of its run in the class library: what its jar's manifest says. */
public class Capturing {
    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 0) {
            return;
        }
        String jar = System.getProperty("java.class.path");
        String what;
        try (JarFile file = new JarFile(jar)) {
            what = file.getManifest().getMainAttributes().getValue("Captures");
        }
        switch (what) {
            case "entropy" -> UUID.randomUUID();
            case "seed" -> Collections.shuffle(new ArrayList<>(List.of(1, 2)));
            case "pid" -> ProcessHandle.current().pid();
            case "host" -> InetAddress.getLoopbackAddress();
            default -> System.setIn(new FileInputStream(jar));
        }
    }
}
