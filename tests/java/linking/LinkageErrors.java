// stress: 2000
package linking;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PROTECTED;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static support.Assembler.GETTER;
import static support.Assembler.INTERFACE;
import static support.Assembler.OBJECT;
import static support.Assembler.create;
import static support.Assembler.method;
import static support.Check.show;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;
import support.Assembler;
import support.Check;

/** Classes that do not fit together get HotSpot's error and message. */
public class LinkageErrors {
    private static final ClassDesc HOLDER = ClassDesc.of("p.Holder");
    private static final ClassDesc FACE = ClassDesc.of("p.Face");

    private static Assembler world() {
        return new Assembler()
                .add(ACC_PUBLIC, "p.Holder", method(ACC_PUBLIC, "open", "open")
                        .andThen(method(ACC_PUBLIC | ACC_FINAL, "last", "last"))
                        .andThen(method(ACC_PUBLIC | ACC_STATIC, "shared", "shared"))
                        .andThen(method(ACC_PRIVATE | ACC_STATIC, "secret", "secret"))
                        .andThen(method(ACC_PROTECTED | ACC_STATIC, "family", "family"))
                        .andThen(method(ACC_STATIC, "local", "local"))
                        .andThen(type -> type.withField("own", CD_Object, ACC_PUBLIC)
                                .withField("fixed", CD_Object, ACC_PUBLIC | ACC_STATIC | ACC_FINAL)
                                .withField("hidden", CD_Object, ACC_PRIVATE | ACC_STATIC)))
                .add(INTERFACE, "p.Face", method(ACC_PUBLIC | ACC_ABSTRACT, "m", "")
                        .andThen(method(ACC_PUBLIC | ACC_STATIC, "shared", "face")))
                .add(INTERFACE, "p.Left", method(ACC_PUBLIC, "m", "left"))
                .add(INTERFACE, "p.Right", method(ACC_PUBLIC, "m", "right"))
                .add(0, "p.Local")
                .add(INTERFACE & ~ACC_PUBLIC, "p.LocalFace")
                .add(ACC_PUBLIC | ACC_FINAL, "p.Final")
                .add(ACC_PUBLIC | ACC_ABSTRACT, "p.Abstract", method(ACC_PUBLIC | ACC_ABSTRACT, "m", ""))
                .add(ACC_PUBLIC, "p.Sealed", type -> type.with(PermittedSubclassesAttribute.ofSymbols(
                        ClassDesc.of("q.Shy"), ClassDesc.of("q.Listed"))));
    }

    private static void derive(int flags, String name, String... supertypes) {
        Assembler world = world().add(flags, name, supertypes);
        show("derive " + name, () -> Class.forName(name, true, world));
    }

    /** A failure must be the same the second time. */
    private static void run(String label, Assembler world, Consumer<CodeBuilder> body) {
        Check.Value script = world.script("q.", body);
        show(label, script);
        show(label + " again", script);
    }

    private static void run(String label, Consumer<CodeBuilder> body) {
        run(label, world(), body);
    }

    private static void definitions() {
        derive(ACC_PUBLIC, "q.OfFinal", "p.Final");
        derive(ACC_PUBLIC, "q.OfInterface", "p.Face");
        derive(ACC_PUBLIC, "q.ImplementsClass", OBJECT, "p.Holder");
        derive(ACC_PUBLIC, "q.OfLocal", "p.Local");
        derive(ACC_PUBLIC, "q.OfLocalFace", OBJECT, "p.LocalFace");
        derive(ACC_PUBLIC, "q.OfMissing", "p.Missing");
        derive(ACC_PUBLIC, "q.OfInternal", "jdk.internal.loader.BuiltinClassLoader");
        derive(ACC_PUBLIC, "q.OfInternalFace", OBJECT, "jdk.internal.access.JavaLangAccess");
        derive(ACC_PUBLIC, "q.OfSelf", "q.OfSelf");
        derive(ACC_PUBLIC, "q.Listed", "p.Sealed");
        derive(ACC_PUBLIC, "q.Unlisted", "p.Sealed");
        derive(0, "q.Shy", "p.Sealed");
        derive(ACC_PUBLIC, "q.OfJdkSealed", OBJECT, "java.lang.constant.ConstantDesc");
        Assembler world = world().add(ACC_PUBLIC, "q.A", "q.B").add(ACC_PUBLIC, "q.B", "q.A")
                .add(ACC_PUBLIC, "q.Over", method(ACC_PUBLIC, "last", ""), "p.Holder")
                .add(ACC_PUBLIC, "java.lang.Intruder");
        show("cycle", () -> Class.forName("q.A", false, world));
        show("final method", () -> Class.forName("q.Over", false, world));
        show("wrong name", () -> world.define("p.Other", world.bytesOf("p.Final")));
        show("first", () -> world.define(null, world.bytesOf("p.Final")));
        show("duplicate", () -> world.define(null, world.bytesOf("p.Final")));
        show("java package", () -> world.define(null, world.bytesOf("java.lang.Intruder")));
        for (String name : new String[] {"", "[", "[V", "[L;", "[Lp.Final", "[[Lp.Final;", "[Lp.Missing;", "p/Final",
                "p..Final", "int", "[".repeat(256) + "I"}) {
            show("forName", () -> Class.forName(name, false, world));
        }
        show("forName in the boot loader", () -> Class.forName("p.Missing", false, null));
    }

    private static void fieldsAndClasses() {
        run("missing class", code -> code.ldc(ClassDesc.of("p.Missing")));
        run("missing element", code -> code.ldc(ClassDesc.of("p.Missing").arrayType()));
        run("local class", code -> code.ldc(ClassDesc.of("p.Local").arrayType()));
        run("unexported class", code -> code.ldc(ClassDesc.of("jdk.internal.misc.Unsafe")));
        run("local type", code -> code.ldc(MethodTypeDesc.of(CD_void, ClassDesc.of("p.Local"))));
        run("new abstract", code -> create(code, "p.Abstract"));
        run("missing field", code -> code.getstatic(HOLDER, "none", CD_int.arrayType()));
        run("private field", code -> code.getstatic(HOLDER, "hidden", CD_Object));
        run("instance as static", code -> code.getstatic(HOLDER, "own", CD_Object));
        run("static as instance", code -> create(code, "p.Holder").getfield(HOLDER, "fixed", CD_Object));
        run("final of another", code -> code.aconst_null().putstatic(HOLDER, "fixed", CD_Object).aconst_null());
        run("injected field", code -> code.ldc(CD_Object).getfield(ClassDesc.of("java.lang.Class"), "vmclass", CD_int)
                .pop().aconst_null());
        ClassDesc late = ClassDesc.of("q.Late");
        Assembler world = world().add(ACC_PUBLIC, "q.Late", type -> type.withField("f", CD_int, ACC_STATIC | ACC_FINAL)
                .withMethodBody("run", GETTER, ACC_PUBLIC | ACC_STATIC,
                        code -> code.iconst_1().putstatic(late, "f", CD_int).aconst_null().areturn()))
                .add(ACC_PUBLIC, "p.Pretender", type -> type.with(NestHostAttribute.of(HOLDER)));
        show("final outside the initializer", () -> world.call("q.Late", "run"));
        show("false nest", () -> Class.forName("p.Pretender", false, world).getNestHost());
    }

    private static void calls() {
        for (String name : new String[] {"shared", "secret", "family", "local", "open", "none"}) {
            run("static " + name, code -> code.invokestatic(HOLDER, name, GETTER));
            run("handle " + name, code -> code.ldc(
                    MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, HOLDER, name, GETTER)));
        }
        run("virtual of static", code -> create(code, "p.Holder").invokevirtual(HOLDER, "shared", GETTER));
        run("virtual of interface", code -> code.aconst_null().invokevirtual(FACE, "m", GETTER));
        run("interface of class", code -> code.aconst_null().invokeinterface(HOLDER, "open", GETTER));
        run("interface of static", code -> code.aconst_null().invokeinterface(FACE, "shared", GETTER));
        run("class tag", code -> code.invokestatic(FACE, "shared", GETTER, false));
        run("interface tag", code -> code.invokestatic(HOLDER, "shared", GETTER, true));
        run("stranger", code -> create(code, "p.Holder").invokeinterface(FACE, "m", GETTER));
        run("stranger to Object", code -> create(code, "p.Holder")
                .invokeinterface(FACE, "toString", MethodTypeDesc.of(CD_String)));
        run("clone of interface", code -> code.aconst_null().invokeinterface(FACE, "clone", GETTER));
        run("inherited constructor", world().add(ACC_PUBLIC, "q.Sub", "java.lang.Exception"), code -> code
                .new_(ClassDesc.of("q.Sub")).dup().aconst_null()
                .invokespecial(ClassDesc.of("q.Sub"), "<init>", MethodTypeDesc.of(CD_void, CD_String)));
        run("handle primitive", code -> code.aconst_null()
                .invokestatic(ClassDesc.of("java.lang.invoke.MethodHandle"), "linkToStatic",
                        MethodTypeDesc.of(CD_Object, CD_Object)));
        run("unimplemented", world().add(ACC_PUBLIC, "q.C", OBJECT, "p.Face"),
                code -> create(code, "q.C").invokeinterface(FACE, "m", GETTER));
        run("still abstract", world().add(ACC_PUBLIC, "q.C", "p.Abstract"),
                code -> create(code, "q.C").invokevirtual(ClassDesc.of("p.Abstract"), "m", GETTER));
        run("not public", world().add(ACC_PUBLIC, "q.C", method(0, "m", ""), OBJECT, "p.Face"),
                code -> create(code, "q.C").invokeinterface(FACE, "m", GETTER));
        run("conflict", world().add(ACC_PUBLIC, "q.C", OBJECT, "p.Left", "p.Right"),
                code -> create(code, "q.C").invokevirtual(ClassDesc.of("q.C"), "m", GETTER));
    }

    public static void main(String[] arguments) {
        definitions();
        fieldsAndClasses();
        calls();
    }
}
