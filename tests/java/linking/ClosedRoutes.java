// cordon-only: 0
package linking;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_NATIVE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import java.io.Serializable;
import java.lang.classfile.attribute.InnerClassInfo;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.module.ModuleDescriptor.Requires;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import support.Assembler;

/** Each way from plain Java into the JDK's insides is refused, and its harmless uses still work. */
public class ClosedRoutes {
    static class Bean implements Serializable {
        private static final long serialVersionUID = 1;
        int value = 7;

        private Object readResolve() {
            return "resolved";
        }
    }

    static class Loader extends ClassLoader implements Cloneable {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }

        Class<?> define(ByteBuffer bytes) {
            return defineClass(null, bytes, null);
        }
    }

    private static void lookups() throws Throwable {
        for (String name : List.of("sun.misc.Unsafe", "sun.misc.Signal", "sun.reflect.ReflectionFactory",
                "java.lang.String")) {
            Class<?> target = Class.forName(name);
            fails(IllegalAccessException.class, () -> MethodHandles.privateLookupIn(target, MethodHandles.lookup()));
            byte[] file = new Assembler().add(ACC_PUBLIC, name + "2").bytesOf(name + "2");
            fails(IllegalAccessException.class, () -> MethodHandles.lookup().in(target).defineClass(file));
        }
        equal(Bean.class, MethodHandles.privateLookupIn(Bean.class, MethodHandles.lookup()).lookupClass());
    }

    private static void hiddenFields() throws Throwable {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        fails(NoSuchFieldException.class, () -> unsafe.getDeclaredField("theInternalUnsafe"));
        fails(NoSuchFieldException.class,
                () -> Class.forName("sun.reflect.ReflectionFactory").getDeclaredField("delegate"));
        that(unsafe.getDeclaredField("theUnsafe").trySetAccessible(), "theUnsafe is open");
        for (Field field : Class.class.getDeclaredFields()) {
            that(!field.getName().startsWith("vm"), "the VM's fields are not shown");
        }
        fails(InaccessibleObjectException.class, () -> String.class.getDeclaredField("value").setAccessible(true));
    }

    /** Calls sun.reflect.ReflectionFactory, which javac would warn about. */
    private static Object factory(String name, Object... arguments) throws Throwable {
        Class<?> type = Class.forName("sun.reflect.ReflectionFactory");
        Class<?>[] parameters = List.of(arguments).stream().map(Object::getClass).toArray(Class<?>[]::new);
        try {
            Object factory = type.getMethod("getReflectionFactory").invoke(null);
            return type.getMethod(name, parameters).invoke(factory, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static void serialization() throws Throwable {
        String make = "newConstructorForSerialization";
        Constructor<Object> empty = Object.class.getConstructor();
        equal(0, ((Bean) ((Constructor<?>) factory(make, Bean.class, empty)).newInstance()).value);
        equal(0, ((Bean) ((Constructor<?>) factory(make, Bean.class)).newInstance()).value);
        equal("resolved", ((MethodHandle) factory("readResolveForSerialization", Bean.class)).invoke(new Bean()));
        for (Class<?> type : List.of(String.class, Thread.class, MethodHandles.Lookup.class, Loader.class)) {
            fails(SecurityException.class, () -> factory(make, type, empty));
            fails(SecurityException.class, () -> factory(make, type));
        }
        for (Constructor<?> own : MethodHandles.Lookup.class.getDeclaredConstructors()) {
            fails(SecurityException.class, () -> factory(make, MethodHandles.Lookup.class, own));
        }
        for (String hook : List.of("readObject", "readObjectNoData", "defaultReadObject", "writeObject",
                "defaultWriteObject", "readResolve", "writeReplace")) {
            fails(SecurityException.class, () -> factory(hook + "ForSerialization", ArrayList.class));
        }
        fails(SecurityException.class, () -> factory("serialPersistentFields", StringBuffer.class));
    }

    @SuppressWarnings("restricted")
    private static void restrictedMethods() throws Throwable {
        fails(IllegalCallerException.class, () -> MemorySegment.NULL.reinterpret(8));
        MethodHandle handle = MethodHandles.lookup().findVirtual(MemorySegment.class, "reinterpret",
                MethodType.methodType(MemorySegment.class, long.class));
        fails(IllegalCallerException.class, () -> handle.invoke(MemorySegment.NULL, 8L));
        equal(IllegalCallerException.class, fails(InvocationTargetException.class,
                () -> MemorySegment.class.getMethod("reinterpret", long.class).invoke(MemorySegment.NULL, 8L))
                .getCause().getClass());
        fails(UnsatisfiedLinkError.class, () -> System.loadLibrary("zip"));
    }

    /** A guest class with a JDK class's name gets none of its natives, and is verified. */
    private static void trustFollowsOrigin() {
        String name = "jdk.internal.misc.VM";
        Assembler world = new Assembler().add(ACC_PUBLIC, name, type -> type.withMethod("getuid",
                MethodTypeDesc.ofDescriptor("()J"), ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, _ -> {}));
        fails(UnsatisfiedLinkError.class, () -> world.call(name, "getuid"));
        fails(VerifyError.class, () -> world.script("jdk.internal.misc.", code -> code.iconst_1()).get());
        fails(IllegalAccessError.class, () -> world.script("jdk.internal.misc.",
                code -> code.ldc(ClassDesc.of("jdk.internal.misc.Unsafe"))).get());
    }

    /** A hidden class is not the class whose name its file bears. */
    private static void hiddenNamesake() {
        ClassDesc bean = ClassDesc.of(Bean.class.getName());
        byte[] file = new Assembler().add(ACC_PUBLIC, Bean.class.getName(), type -> type.withMethodBody("self",
                MethodTypeDesc.of(bean), ACC_PUBLIC, code -> code.aload(0).areturn())).bytesOf(Bean.class.getName());
        fails(VerifyError.class, () -> MethodHandles.lookup().defineHiddenClass(file, true));
    }

    /** Method handles pass any object for an interface, which a class can claim to be in its InnerClasses attribute. */
    private static void falseInterface() throws Throwable {
        var row = InnerClassInfo.of(ClassDesc.of("Liar"), Optional.empty(), Optional.empty(), Assembler.INTERFACE);
        Class<?> liar = new Assembler().add(ACC_PUBLIC, "Liar", type -> type.with(InnerClassesAttribute.of(row))
                .withMethodBody("take", MethodTypeDesc.ofDescriptor("(LLiar;)V"), ACC_PUBLIC | ACC_STATIC,
                        code -> code.return_())).loadClass("Liar");
        MethodHandle take = MethodHandles.publicLookup().findStatic(liar, "take", MethodType.methodType(void.class, liar));
        MethodHandle loose = MethodHandles.explicitCastArguments(take, MethodType.methodType(void.class, Object.class));
        fails(ClassCastException.class, () -> loose.invoke("no Liar"));
    }

    /** The JDK exports to a proxy's module whatever its interfaces name. */
    private static void proxyModules() throws Throwable {
        Assembler world = new Assembler().add(Assembler.INTERFACE, "Face", Assembler.method(ACC_PUBLIC | ACC_ABSTRACT,
                "get", null));
        Object proxy = Proxy.newProxyInstance(world, new Class<?>[] {Runnable.class}, (_, _, _) -> null);
        Object wrapper = MethodHandleProxies.asInterfaceInstance(world.loadClass("Face"),
                MethodHandles.zero(Object.class));
        for (Class<?> made : List.of(proxy.getClass(), wrapper.getClass())) {
            String name = made.getPackageName() + ".Lodger";
            that(made.getModule().isNamed() && made.getClassLoader() == world, name + " is in a module of the loader");
            fails(SecurityException.class, () -> world.add(ACC_PUBLIC, name).loadClass(name));
            fails(IllegalAccessException.class, () -> MethodHandles.privateLookupIn(made, MethodHandles.lookup()));
        }
    }

    /** Two loaders each have a Token. The library checks a handle's types against the inheriting class. */
    private static void inheritedAcrossLoaders() throws Throwable {
        MethodTypeDesc takesToken = MethodTypeDesc.ofDescriptor("(LToken;)V");
        Assembler parent = new Assembler().add(ACC_PUBLIC, "Token").add(Assembler.INTERFACE, "Face",
                type -> type.withMethodBody("take", takesToken, ACC_PUBLIC, code -> code.return_()));
        Assembler child = new Assembler("child", parent).add(ACC_PUBLIC, "Token")
                .add(ACC_PUBLIC, "Heir", Assembler.OBJECT, "Face");
        Class.forName("Token", false, parent);
        MethodType type = MethodType.methodType(void.class, child.loadClass("Token"));
        for (MethodHandles.Lookup lookup : List.of(MethodHandles.publicLookup(), MethodHandles.lookup())) {
            fails(ReflectiveOperationException.class, () -> lookup.findVirtual(child.loadClass("Heir"), "take", type));
        }
    }

    /** Neither of these may leave the VM holding memory that has been freed. */
    private static void danglingLoaders() throws Throwable {
        fails(CloneNotSupportedException.class, new Loader()::copy);
        byte[] file = new Assembler().add(ACC_PUBLIC, "Direct").bytesOf("Direct");
        ByteBuffer buffer;
        try (Arena arena = Arena.ofConfined()) {
            buffer = arena.allocate(file.length + 3).asByteBuffer().put(3, file).position(3);
            equal("Direct", new Loader().define(buffer).getName());
        }
        fails(IllegalStateException.class, () -> new Loader().define(buffer));
    }

    private static void bootLayer() {
        for (String name : List.of("jdk.jfr", "jdk.attach", "jdk.jdi", "jdk.management.agent", "jdk.internal.vm.ci",
                "jdk.incubator.vector")) {
            that(ModuleLayer.boot().findModule(name).isEmpty(), name + " is left out");
        }
        fails(ClassNotFoundException.class, () -> Class.forName("jdk.jfr.Event"));
        for (Module module : ModuleLayer.boot().modules()) {
            module.getDescriptor().requires().stream()
                    .filter(needs -> !needs.modifiers().contains(Requires.Modifier.STATIC))
                    .forEach(needs -> that(ModuleLayer.boot().findModule(needs.name()).isPresent(), needs.name()));
        }
    }

    public static void main(String[] arguments) throws Throwable {
        lookups();
        hiddenFields();
        serialization();
        restrictedMethods();
        trustFollowsOrigin();
        hiddenNamesake();
        falseInterface();
        proxyModules();
        inheritedAcrossLoaders();
        danglingLoaders();
        bootLayer();
    }
}
