// stress: 500
package classes;

import static support.Check.print;
import static support.Check.show;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import support.Await;
import support.Definer;

/** The built-in loaders, delegation, lazy resolution, name spaces and loader constraints. */
public class Loaders {
    public static class Part {
        public static int uses;
    }

    public static class Plugin implements Supplier<Object> {
        @Override
        public Object get() {
            Part.uses++;
            return new Part();
        }
    }

    public static class Host {
        public static Part part() {
            return new Part();
        }
    }

    public static class Client implements Supplier<Object> {
        @Override
        public Object get() {
            Part.uses++;
            return Host.part();
        }
    }

    /** Defines its own copies of some classes, and records which of this test's classes it is asked for. */
    static class ChildFirst extends ClassLoader {
        final List<String> asked = new ArrayList<>();
        private final List<Class<?>> copied;

        ChildFirst(Class<?>... copied) {
            super("child", Loaders.class.getClassLoader());
            this.copied = List.of(copied);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("classes.")) {
                asked.add(name);
            }
            for (Class<?> type : copied) {
                if (type.getName().equals(name) && findLoadedClass(name) == null) {
                    byte[] bytes = Definer.bytesOf(type);
                    return defineClass(name, bytes, 0, bytes.length);
                }
            }
            return super.loadClass(name, resolve);
        }

        Supplier<?> make(Class<?> type) throws ReflectiveOperationException {
            return (Supplier<?>) Class.forName(type.getName(), true, this).getConstructor().newInstance();
        }

        boolean initiated(Class<?> type) {
            return findLoadedClass(type.getName()) != null;
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader app = Loaders.class.getClassLoader();
        print(app.getName(), app.getParent().getName(), app.getParent().getParent(), String.class.getClassLoader(),
              java.sql.Date.class.getClassLoader() == ClassLoader.getPlatformClassLoader(),
              app == ClassLoader.getSystemClassLoader(), app == Thread.currentThread().getContextClassLoader(),
              Loaders[].class.getClassLoader() == app, String.class.getPackage(), Loaders.class.getPackage());
        print(Object.class.getResource("Object.class"), Loaders.class.getResource("Loaders.class").getProtocol(),
              app.getResource("absent"), String.class.getProtectionDomain().getCodeSource(),
              Loaders.class.getProtectionDomain().getClassLoader() == app);

        ChildFirst isolated = new ChildFirst(Plugin.class, Part.class);
        Supplier<?> plugin = isolated.make(Plugin.class);
        print("before use", isolated.asked);
        plugin.get();
        Object part = plugin.get();
        print("after use", isolated.asked, part instanceof Part, Part.uses, part.getClass().getField("uses").get(null));
        show("same name", () -> (Part) part);

        ChildFirst delegating = new ChildFirst(Plugin.class);
        print(delegating.initiated(Part.class), delegating.make(Plugin.class).get() instanceof Part, Part.uses,
              delegating.initiated(Part.class));
        show("constraint", () -> new ChildFirst(Client.class, Part.class).make(Client.class).get());

        ChildFirst refusing = new ChildFirst(Plugin.class) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.endsWith("Part")) {
                    asked.add("refused");
                    throw new ClassNotFoundException("refused");
                }
                return super.loadClass(name, resolve);
            }
        };
        Supplier<?> broken = refusing.make(Plugin.class);
        show("missing", broken::get);
        show("still missing", broken::get);
        print(refusing.asked);

        Definer definer = new Definer();
        definer.define(Definer.bytesOf(Part.class));
        show("defined twice", () -> definer.define(Definer.bytesOf(Part.class)));
        Thread.currentThread().setContextClassLoader(definer);
        Await.start(() -> print("inherited", Thread.currentThread().getContextClassLoader().getName())).join();
    }
}
