package support;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_INTERFACE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A loader of classes that javac would not write. Their code has no branches. Its own names come first. */
public final class Assembler extends ClassLoader {
    public static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
    public static final String OBJECT = "java.lang.Object";
    /** ()Object */
    public static final MethodTypeDesc GETTER = MethodTypeDesc.of(ClassDesc.of(OBJECT));

    private final Map<String, byte[]> files = new HashMap<>();
    private int scripts;

    public Assembler(String name, ClassLoader parent) {
        super(name, parent);
    }

    public Assembler() {
        this("assembler", null);
    }

    /** Adds a class with a public constructor, or an interface. Supertypes after the first are interfaces. */
    public Assembler add(int flags, String name, Consumer<ClassBuilder> members, String... supertypes) {
        ClassDesc parent = ClassDesc.of(supertypes.length > 0 ? supertypes[0] : OBJECT);
        files.put(name, ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of(name), type -> {
            type.withFlags(flags).withSuperclass(parent);
            type.withInterfaceSymbols(java.util.Arrays.stream(supertypes).skip(1).map(ClassDesc::of).toList());
            if ((flags & ACC_INTERFACE) == 0) {
                type.withMethodBody("<init>", MTD_void, ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(parent, "<init>", MTD_void).return_());
            }
            members.accept(type);
        }));
        return this;
    }

    public Assembler add(int flags, String name, String... supertypes) {
        return add(flags, name, _ -> {}, supertypes);
    }

    public byte[] bytesOf(String name) {
        return files.get(name);
    }

    public Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** A method of type GETTER that returns `result`, unless it is abstract. */
    public static Consumer<ClassBuilder> method(int flags, String name, String result) {
        return type -> type.withMethod(name, GETTER, flags, method -> {
            if ((flags & ACC_ABSTRACT) == 0) {
                method.withCode(code -> code.ldc(result).areturn());
            }
        });
    }

    public static CodeBuilder create(CodeBuilder code, String name) {
        return code.new_(ClassDesc.of(name)).dup().invokespecial(ClassDesc.of(name), "<init>", MTD_void);
    }

    /** Puts `body`, which leaves a reference, in a new class of a package such as "p." or "". Each get runs it. */
    public Check.Value script(String prefix, Consumer<CodeBuilder> body) {
        String name = prefix + "Script" + scripts++;
        add(ACC_PUBLIC, name, type -> type.withMethodBody("run", GETTER, ACC_PUBLIC | ACC_STATIC,
                body.andThen(CodeBuilder::areturn)));
        return () -> call(name, "run");
    }

    /** Calls a public static method without arguments. */
    public Object call(String name, String method) throws Throwable {
        try {
            return Class.forName(name, true, this).getMethod(method).invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        return files.containsKey(name) ? define(name, files.get(name)) : super.loadClass(name, resolve);
    }
}
