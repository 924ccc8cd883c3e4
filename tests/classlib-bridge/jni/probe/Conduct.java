package probe;

import java.nio.file.Files;
import java.nio.file.Path;

/** Conduct LIBRARY DEED [TEXT]: has conduct_library.c do what a sandbox has an opinion on. */
@SuppressWarnings("restricted")
public class Conduct {
    static native String perform(String deed, String text);

    public static void main(String[] args) throws Exception {
        Path library = Path.of(args[0]).toAbsolutePath();
        if (args[1].equals("unpack")) {
            library = Files.copy(library, Files.createTempDirectory("jar").resolve("libunpacked.so"));
        } else if (args[1].equals("alter")) {
            Files.write(library, new byte[(int) Files.size(library)]);
        }
        try {
            System.load(library.toString());
            if (args[1].equals("share")) {
                perform("hold", "");
                System.out.println(new byte[24 << 20].length);
            }
            System.out.println(perform(args[1], args.length > 2 ? args[2] : ""));
        } catch (UnsatisfiedLinkError | IllegalMonitorStateException e) {
            System.out.println(e);
        }
    }
}
