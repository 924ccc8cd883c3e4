package java.lang;

import java.io.File;

/** System.load and loadLibrary. A library without a grant cannot be seen, so the error of not finding it names the flag. */
final class GuestLibraries {
    private GuestLibraries() {}

    static void load0(Runtime runtime, Class<?> caller, String path) {
        File file = new File(path);
        if (!file.isAbsolute()) {
            throw new UnsatisfiedLinkError("Expecting an absolute path of the library: " + path);
        }
        try {
            ClassLoader.loadLibrary(caller, file);
        } catch (UnsatisfiedLinkError e) {
            throw explain(e, "Can't load library: ", path);
        }
    }

    static void loadLibrary0(Runtime runtime, Class<?> caller, String name) {
        if (name.contains(File.separator)) {
            throw new UnsatisfiedLinkError("Directory separator should not appear in library name: " + name);
        }
        try {
            ClassLoader.loadLibrary(caller, name);
        } catch (UnsatisfiedLinkError e) {
            throw explain(e, "no " + name + " in java.library.path", "FOLDER/" + System.mapLibraryName(name));
        }
    }

    private static UnsatisfiedLinkError explain(UnsatisfiedLinkError error, String notFound, String path) {
        String message = error.getMessage();
        return message == null || !message.startsWith(notFound)
                ? error
                : new UnsatisfiedLinkError(message + " (in the sandbox, grant it with --library " + path + ")");
    }
}
