// stress: 2000
package linking;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static support.Assembler.INTERFACE;
import static support.Assembler.OBJECT;
import static support.Check.show;

import java.lang.classfile.ClassBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import support.Assembler;

/** Two loaders each have a class Token. However and whenever they meet, one never passes for the other. */
public class Constraints {
    private static final ClassDesc TOKEN = ClassDesc.of("Token");
    private static final ClassDesc BASE = ClassDesc.of("Base");
    private static final MethodTypeDesc GIVES_TOKENS = MethodTypeDesc.of(TOKEN.arrayType());

    private interface Meeting {
        Object hold(Assembler child) throws Throwable;
    }

    private static Consumer<ClassBuilder> giver(int flags, String name) {
        return type -> type.withMethodBody(name, GIVES_TOKENS, flags, code -> code.aconst_null().areturn());
    }

    private static void promise(ClassBuilder type) {
        type.withMethod("get", GIVES_TOKENS, ACC_PUBLIC | ACC_ABSTRACT, _ -> {});
    }

    private static Assembler parent() {
        return new Assembler("parent", null).add(ACC_PUBLIC, "Token")
                .add(ACC_PUBLIC, "Base", giver(ACC_PUBLIC, "get").andThen(giver(ACC_PUBLIC | ACC_STATIC, "make"))
                        .andThen(type -> type.withField("token", TOKEN, ACC_PUBLIC | ACC_STATIC)))
                .add(INTERFACE, "Face", Constraints::promise);
    }

    private static void meet(String label, Meeting meeting) {
        for (int loadedBefore = 0; loadedBefore <= 2; loadedBefore++) {
            Assembler parent = parent();
            Assembler child = new Assembler("child", parent).add(ACC_PUBLIC, "Token");
            ClassLoader[] loaders = {parent, child};
            for (int step = 0; step <= 2; step++) {
                if (step == loadedBefore) {
                    show(label, () -> meeting.hold(child));
                }
                if (step < 2) {
                    ClassLoader loader = loaders[step];
                    show("  load in " + loader.getName(), () -> Class.forName("Token", false, loader));
                }
            }
        }
    }

    /** Two children are tied through a parent that has not loaded the class. */
    private static void transitive() {
        Assembler parent = parent();
        Assembler[] children = {new Assembler("one", parent), new Assembler("two", parent)};
        for (Assembler child : children) {
            child.add(ACC_PUBLIC, "Token");
            show("tie", child.script("", code -> code.invokestatic(BASE, "make", GIVES_TOKENS)));
        }
        for (Assembler child : children) {
            show("load in " + child.getName(), () -> Class.forName("Token", false, child));
        }
    }

    public static void main(String[] arguments) {
        meet("call", child -> child.script("", code -> code.invokestatic(BASE, "make", GIVES_TOKENS)).get());
        meet("field", child -> child.script("", code -> code.getstatic(BASE, "token", TOKEN)).get());
        meet("override", child -> Class.forName("Sub", true,
                child.add(ACC_PUBLIC, "Sub", giver(ACC_PUBLIC, "get"), "Base")));
        meet("implement", child -> Class.forName("Sub", true,
                child.add(ACC_PUBLIC, "Sub", giver(ACC_PUBLIC, "get"), OBJECT, "Face")));
        meet("inherit an implementation", child -> Class.forName("Sub", true,
                child.add(ACC_PUBLIC, "Sub", "Base", "Own").add(INTERFACE, "Own", Constraints::promise)));
        meet("handle", child -> MethodHandles.publicLookup().findStatic(child.loadClass("Base"), "make",
                MethodType.methodType(child.loadClass("Token").arrayType())));
        transitive();
    }
}
