package jdk.internal.cordon;

import java.io.File;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import jdk.internal.cordon.RunState.Slot;
import jdk.internal.loader.ClassLoaders;
import jdk.internal.loader.URLClassPath;

/**
 * Keeps watch on the files from which a program image has classes, although they are not on the class path: those that
 * a manifest adds. The supervisor, which reads no jar, knows only of the others.
 */
final class ProgramImage {
    private record Source(File file, long size, long time) {}

    private static final String JAR_LOADER = "jdk.internal.loader.URLClassPath$JarLoader";
    private static final List<Source> SOURCES = new ArrayList<>();

    private ProgramImage() {}

    /** Opens the class path. The classes to be read had no signers, so no signature needs to be looked at again. */
    static void openUnverified() {
        URLClassPath classPath = WarmUp.classPathOf(ClassLoaders.appClassLoader());
        Collections.list(classPath.findResources("no such resource"));
        Class<?> jarLoader = RunState.named(JAR_LOADER);
        for (Object loader : (List<?>) Slot.of(classPath, URLClassPath.class.getName(), "loaders").get()) {
            if (jarLoader.isInstance(loader)) {
                Object jar = Slot.of(loader, JAR_LOADER, "jar").get();
                Slot.of(jar, JarFile.class.getName(), "verify").setBoolean(false);
                Slot.of(jar, JarFile.class.getName(), "jv").set(null);
            }
        }
    }

    /** {@code classes} have just been defined by the built-in loaders. Closes the class path. */
    static void noteSources(Class<?>[] classes) throws URISyntaxException {
        URLClassPath classPath = WarmUp.classPathOf(ClassLoaders.appClassLoader());
        Set<String> known = new HashSet<>();
        for (URL entry : classPath.getURLs()) {
            known.add(entry.toString());
        }
        for (Class<?> type : classes) {
            if (type.getModule().isNamed()) {
                continue;
            }
            URL location = type.getProtectionDomain().getCodeSource().getLocation();
            if (known.contains(location.toString())) {
                continue;
            }
            File file = new File(location.toURI());
            if (file.isDirectory()) {
                file = new File(file, type.getName().replace('.', '/') + ".class");
            } else {
                known.add(location.toString());
            }
            SOURCES.add(new Source(file, file.length(), file.lastModified()));
        }
        classPath.closeLoaders();
    }

    /** Ends the run if one of them has changed, or this run may not read it. */
    static void checkSources() {
        for (int i = 0; i < SOURCES.size(); i++) {
            Source source = SOURCES.get(i);
            if (source.file.length() != source.size || source.file.lastModified() != source.time) {
                refuse(source.file.getPath());
            }
        }
    }

    private static native void refuse(String path);
}
