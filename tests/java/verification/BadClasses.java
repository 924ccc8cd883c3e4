package verification;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.MTD_void;
import static support.Check.print;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.function.Consumer;
import support.Assembler;
import support.Check;
import support.Definer;

/** Bad code is refused on every route into the VM, before any of it runs, and again on the next attempt. */
public class BadClasses {
    static byte[] build(int version, Consumer<CodeBuilder> body) {
        return ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("verification.Bad"), type -> type
            .withVersion(version, 0).withMethodBody("run", Assembler.GETTER, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::areturn)));
    }

    static void show(String label, Check.Value value) {
        try {
            print(label, value.get());
        } catch (Throwable e) {
            print(label, e.getClass().getName(), String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }

    static void run(String label, Consumer<CodeBuilder> body) {
        for (int version : new int[] {49, 50, 69}) {
            Class<?> type = new Definer().define(build(version, body));
            for (int attempt = 0; attempt < 2; attempt++) {
                show(label + " " + version, () -> type.getMethod("run").invoke(null));
            }
        }
    }

    /** The classes of two loaders merge to their superclass, of which the verified class's loader has a namesake. */
    static void mergeAcrossLoaders() {
        Assembler parent = new Assembler().add(ACC_PUBLIC, "Base").add(ACC_PUBLIC, "Left", "Base").add(ACC_PUBLIC, "Right", "Base");
        Assembler child = new Assembler("child", parent).add(ACC_PUBLIC, "Base", type -> type.withField("text", CD_String, ACC_PUBLIC));
        byte[] bytes = build(49, code -> {
            Label other = code.newLabel();
            Label join = code.newLabel();
            Assembler.create(code.iconst_0().ifeq(other), "Left").goto_(join).labelBinding(other);
            Assembler.create(code, "Right").labelBinding(join).getfield(ClassDesc.of("Base"), "text", CD_String);
        });
        show("namesake", () -> child.define("verification.Bad", bytes).getMethod("run").invoke(null));
    }

    public static void main(String[] args) {
        run("forged reference", code -> code.sipush(4096));
        run("wrong class", code -> code.ldc("text").getfield(ClassDesc.of("java.lang.Integer"), "value", CD_int).pop().aconst_null());
        run("no constructor", code -> code.new_(CD_Object));
        run("foreign super call", code -> code.ldc("text").invokespecial(CD_Object, "toString", MethodTypeDesc.of(CD_String)));
        run("absent class unused", code -> code.aconst_null().checkcast(ClassDesc.of("Absent")));
        run("absent class needed", code -> code.ldc("text").dup().invokevirtual(ClassDesc.of("Absent"), "run", MTD_void));
        mergeAcrossLoaders();

        byte[] forged = build(69, code -> code.iconst_1());
        show("hidden", () -> MethodHandles.lookup().defineHiddenClass(forged, false));
        show("lookup", () -> MethodHandles.lookup().defineClass(forged));
        show("cut", () -> new Definer().define(Arrays.copyOf(forged, forged.length - 1)));
        show("extended", () -> new Definer().define(Arrays.copyOf(forged, forged.length + 1)));
        show("future", () -> new Definer().define(build(70, CodeBuilder::aconst_null)));
    }
}
