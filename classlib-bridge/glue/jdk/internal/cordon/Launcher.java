package jdk.internal.cordon;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import jdk.internal.access.SharedSecrets;
import jdk.internal.loader.ClassLoaders;
import jdk.internal.misc.MethodFinder;

/**
 * Finds a program's main method, or rejects the program in the words of the java command. The VM reads the fields and
 * calls the method. Unlike the JDK's launcher, this one gives a manifest no say over modules, agents or native access.
 */
final class Launcher {
    private final Class<?> mainClass;
    final Method mainMethod;

    private Launcher(Class<?> mainClass) {
        Method method = findMainMethod(mainClass);
        if (!Modifier.isStatic(method.getModifiers())) {
            checkInstantiable(mainClass, method.getDeclaringClass().getName());
        }
        this.mainClass = mainClass;
        this.mainMethod = method;
    }

    static Launcher findInClassPath(String name) {
        return new Launcher(load(ClassLoader.getSystemClassLoader(), name, null));
    }

    static Launcher findInJar(String path) {
        return findInJar(path, ClassLoader.getSystemClassLoader());
    }

    static Launcher findInJar(String path, ClassLoader loader) {
        // While the jar is open here, the class loader shares its index and does not read it again.
        try (JarFile jar = new JarFile(path, false)) {
            Manifest manifest = jar.getManifest();
            if (manifest == null) {
                throw reject("Error: Invalid or corrupt jarfile " + path, null);
            }
            String name = manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            if (name == null) {
                throw reject("no main manifest attribute, in " + path, null);
            }
            return new Launcher(load(loader, name.trim(), null));
        } catch (IOException e) {
            boolean isReadable = e instanceof ZipException || new File(path).canRead();
            String problem = isReadable ? "Invalid or corrupt" : "Unable to access";
            throw reject("Error: " + problem + " jarfile " + path, e);
        }
    }

    static Launcher findInClassFile(String path) {
        byte[] bytes;
        try (FileInputStream in = new FileInputStream(path)) {
            bytes = in.readAllBytes();
        } catch (IOException e) {
            throw reject("Error: Unable to access class file " + path, e);
        }
        int folderEnd = path.lastIndexOf('/');
        String name = classNameIn(bytes);
        if (name == null) {
            // Defining it gives the error that says what is wrong with it.
            name = path.substring(folderEnd + 1, path.length() - ".class".length());
        }
        String tail = "/" + name + ".class";
        boolean isInPlace = path.endsWith(tail);
        String root = path.substring(0, Math.max(1, isInPlace ? path.length() - tail.length() : folderEnd));
        String rest = System.getProperty("java.class.path");
        String classPath = rest.isEmpty() ? root : root + File.pathSeparator + rest;
        System.setProperty("java.class.path", classPath);
        setClassPath(ClassLoaders.appClassLoader(), classPath);
        return new Launcher(load(ClassLoader.getSystemClassLoader(), name, isInPlace ? null : bytes));
    }

    /** Loads the class from the class path, or from {@code bytes} if there are any. */
    private static Class<?> load(ClassLoader loader, String typedName, byte[] bytes) {
        String name = typedName.replace('/', '.');
        try {
            return bytes == null
                    ? Class.forName(name, false, loader)
                    : SharedSecrets.getJavaLangAccess().defineClass(loader, name, bytes, null, null);
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            throw reject("Error: Could not find or load main class " + name + "\nCaused by: " + describe(e), e);
        } catch (LinkageError | SecurityException e) {
            String kind = e instanceof LinkageError ? "LinkageError" : "SecurityException";
            throw reject("Error: " + kind + " occurred while loading main class " + name + "\n\t" + describe(e), e);
        }
    }

    private static Method findMainMethod(Class<?> mainClass) {
        Method method;
        try {
            method = MethodFinder.findMainMethod(mainClass);
        } catch (LinkageError | SecurityException e) {
            throw reject("Error: Unable to initialize main class " + mainClass.getName()
                    + "\nCaused by: " + describe(e), e);
        }
        if (method == null) {
            throw reject("Error: Main method not found in class " + mainClass.getName()
                    + ", please define the main method as:\n   public static void main(String[] args)\n"
                    + "or a JavaFX application class must extend javafx.application.Application", null);
        }
        return method;
    }

    private static void checkInstantiable(Class<?> mainClass, String name) {
        if (!Instantiation.isConcrete(mainClass)) {
            throw reject("Error: abstract class " + name + " can not be instantiated\nplease use a concrete class",
                    null);
        }
        if (mainClass.isMemberClass() && !Modifier.isStatic(mainClass.getModifiers())) {
            throw reject("Error: non-static inner class " + name + " constructor can not be invoked \n"
                    + "make inner class static or move inner class out to separate source file", null);
        }
        if (!hasUsableConstructor(mainClass)) {
            throw reject("Error: no non-private zero argument constructor found in class " + name
                    + "\nremove private from existing constructor or define as:\n   public " + name + "()", null);
        }
    }

    private static boolean hasUsableConstructor(Class<?> mainClass) {
        try {
            return !Modifier.isPrivate(mainClass.getDeclaredConstructor().getModifiers());
        } catch (NoSuchMethodException | LinkageError e) {
            return false;
        }
    }

    private static String describe(Throwable cause) {
        return cause.getClass().getName() + ": " + cause.getMessage();
    }

    /** Ends the run. The result type only lets a caller say that it goes no further. */
    private static InternalError reject(String message, Throwable cause) {
        System.err.println(message);
        finishRejected(message, cause == null ? null : cause.getClass().getName());
        return new InternalError();
    }

    private static native void finishRejected(String message, String exceptionClass);

    private static native String classNameIn(byte[] classFile);

    static native void setClassPath(ClassLoader loader, String path);
}
