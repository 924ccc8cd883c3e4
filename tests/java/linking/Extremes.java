// cordon-only: 0
// modes: int default
package linking;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static support.Assembler.GETTER;
import static support.Assembler.INTERFACE;
import static support.Assembler.OBJECT;
import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import java.lang.constant.ClassDesc;
import support.Assembler;

/** Hierarchies of absurd shape work or end in an error that can be caught. */
public class Extremes {
    /** Defines each class after its superclass, so that loading does not recurse. Returns the last that fits. */
    private static Class<?> tower(int height) throws ClassNotFoundException {
        Assembler world = new Assembler();
        Class<?> top = Object.class;
        try {
            for (int i = 0; i < height; i++) {
                top = world.add(ACC_PUBLIC, "C" + i, top.getName()).loadClass("C" + i);
            }
        } catch (StackOverflowError _) {
            return top;
        }
        return top;
    }

    private static void towers() throws Exception {
        Class<?> modest = tower(1000);
        Object instance = modest.getConstructor().newInstance();
        that(modest.getSuperclass().isInstance(instance), "a deep superclass");
        that(modest.getSuperclass().arrayType().isAssignableFrom(modest.arrayType()), "an array of it");
        Class<?> tallest = tower(9000);
        equal("C7999", tallest.getName());
        fails(StackOverflowError.class, () -> Class.forName("C7999", true, tallest.getClassLoader()));
        fails(StackOverflowError.class, tallest::arrayType);

        Assembler lazy = new Assembler();
        for (int i = 0; i < 5000; i++) {
            lazy.add(ACC_PUBLIC, "C" + i, i == 0 ? OBJECT : "C" + (i - 1));
        }
        fails(StackOverflowError.class, () -> lazy.loadClass("C4999"));
    }

    /** There are 2^60 paths from the class to the top. */
    private static void diamonds() throws Throwable {
        Assembler world = new Assembler().add(INTERFACE, "L0").add(INTERFACE, "R0",
                Assembler.method(ACC_PUBLIC, "m", "top").andThen(type -> type.withField("f", CD_Object,
                        ACC_PUBLIC | ACC_STATIC | java.lang.classfile.ClassFile.ACC_FINAL)));
        for (int i = 1; i <= 60; i++) {
            world.add(INTERFACE, "L" + i, OBJECT, "L" + (i - 1), "R" + (i - 1))
                    .add(INTERFACE, "R" + i, OBJECT, "L" + (i - 1), "R" + (i - 1));
        }
        world.add(ACC_PUBLIC, "C", OBJECT, "L60");
        ClassDesc bottom = ClassDesc.of("C");
        equal("top", world.script("", code -> Assembler.create(code, "C").invokevirtual(bottom, "m", GETTER)).get());
        equal(null, world.script("", code -> code.getstatic(bottom, "f", CD_Object)).get());
        fails(NoSuchFieldError.class, () -> world.script("", code -> code.getstatic(bottom, "g", CD_Object)).get());
    }

    private static void crowds() throws Throwable {
        int count = 20_000;
        Assembler world = new Assembler().add(ACC_PUBLIC, "Wide", type -> {
            for (int i = 0; i < count; i++) {
                Assembler.method(ACC_PUBLIC, "m" + i, "m" + i).accept(type);
            }
        }).add(ACC_PUBLIC, "Sub", Assembler.method(ACC_PUBLIC, "m19999", "sub"), "Wide");
        for (String[] call : new String[][] {{"m0", "m0"}, {"m12345", "m12345"}, {"m19999", "sub"}}) {
            equal(call[1], world.script("", code -> Assembler.create(code, "Sub")
                    .invokevirtual(ClassDesc.of("Wide"), call[0], GETTER)).get());
        }
        String longest = "N".repeat(65_535);
        Class<?> named = world.add(ACC_PUBLIC, longest).loadClass(longest);
        equal(longest, named.getName());
        fails(UnsupportedOperationException.class, named::arrayType);
        String intruder = "java." + "p".repeat(5000) + ".C";
        fails(SecurityException.class, () -> world.define(null, world.add(ACC_PUBLIC, intruder).bytesOf(intruder)));
    }

    public static void main(String[] arguments) throws Throwable {
        towers();
        diamonds();
        crowds();
    }
}
