import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/**
 * Defines classes while it runs. With an argument, the same bytes meet other neighbours than without: what an image
 * saved of them must then not be used.
 */
public class Generating {
    static final ClassDesc HELPER = ClassDesc.of("Helper");
    static final MethodTypeDesc GIVES_INT = MethodTypeDesc.of(CD_int);

    static class Loader extends ClassLoader {
        private final int answer;

        Loader(int answer) {
            this.answer = answer;
        }

        @Override
        protected Class<?> findClass(String name) {
            byte[] bytes = name.equals("Helper") ? helper(answer) : caller();
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static class Parent {
        public int number() {
            return 5;
        }
    }

    /** Verified against a Child that the program defines, and that is a Parent only without an argument. */
    static class Trusting {
        static Parent widen(Child child) {
            return child;
        }

        static int run() {
            return widen(new Child()).number();
        }
    }

    static byte[] build(String name, ClassDesc superclass, Consumer<ClassBuilder> members) {
        return ClassFile.of().build(ClassDesc.of(name), type -> members.accept(type.withFlags(ClassFile.ACC_PUBLIC)
                .withSuperclass(superclass)
                .withMethodBody("<init>", MTD_void, ClassFile.ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(superclass, "<init>", MTD_void).return_())));
    }

    static byte[] helper(int answer) {
        return build("Helper", CD_Object, type -> type.withMethodBody("answer", GIVES_INT,
                ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> code.loadConstant(answer).ireturn()));
    }

    static byte[] caller() {
        return build("Caller", CD_Object, type -> type
                .withInterfaceSymbols(IntSupplier.class.describeConstable().orElseThrow())
                .withMethodBody("getAsInt", GIVES_INT, ClassFile.ACC_PUBLIC, code -> code
                        .iconst_2().anewarray(HELPER).arraylength()
                        .invokestatic(HELPER, "answer", GIVES_INT).iadd().ireturn()));
    }

    static ClassLoader exercise(int answer) throws ReflectiveOperationException {
        ClassLoader loader = new Loader(answer);
        IntSupplier supplier = (IntSupplier) loader.loadClass("Caller").getConstructor().newInstance();
        int sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += supplier.getAsInt();
        }
        System.out.println(sum + " " + (supplier.getClass().getClassLoader() == loader));
        return loader;
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        boolean differs = arguments.length > 0;
        // The image is made without -Dunload, so it has the classes of this loader.
        WeakReference<ClassLoader> first = new WeakReference<>(exercise(differs ? 20 : 10));
        if (Boolean.getBoolean("unload")) {
            System.gc();
            System.out.println("unloaded " + first.refersTo(null));
        }
        exercise(10);

        ClassDesc parent = differs ? CD_Object : Parent.class.describeConstable().orElseThrow();
        MethodHandles.lookup().defineClass(build("Child", parent, type -> {}));
        try {
            System.out.println(Trusting.run());
        } catch (VerifyError e) {
            System.out.println("VerifyError");
        }
    }
}

/** Only for javac: the test removes its class file. */
class Child extends Generating.Parent {}
