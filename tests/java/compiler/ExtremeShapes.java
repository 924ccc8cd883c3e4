// options: -XX:CompileThreshold=4
// modes: default
package compiler;

import static java.lang.constant.ConstantDescs.CD_Number;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;
import static support.Check.fails;
import static support.Check.print;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import support.Definer;

/** Classes that no Java compiler writes, at the edges of what compiled code takes for granted. */
public class ExtremeShapes {
    static final Definer LOADER = new Definer();
    static final MethodTypeDesc APPLY = MethodTypeDesc.of(CD_long, CD_Object);

    static Class<?> define(ClassDesc name, ClassDesc parent, Consumer<ClassBuilder> members) {
        return LOADER.define(ClassFile.of().build(name, type -> {
            type.withSuperclass(parent).withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
            members.accept(type);
        }));
    }

    @SuppressWarnings("unchecked")
    static ToLongFunction<Object> instanceOf(Class<?> type) throws ReflectiveOperationException {
        return (ToLongFunction<Object>) type.getConstructor().newInstance();
    }

    /** A field so far into its object that null plus its offset is mapped memory. */
    static void farField() throws ReflectiveOperationException {
        ClassDesc parent = CD_Object;
        for (int depth = 0; depth < 132; depth++) {
            ClassDesc name = ClassDesc.of("Wide" + depth);
            define(name, parent, type -> {
                for (int index = 0; index < 2000; index++) {
                    type.withField("field" + index, CD_long, ClassFile.ACC_PUBLIC);
                }
            });
            parent = name;
        }
        ClassDesc far = ClassDesc.of("Far");
        MethodTypeDesc read = MethodTypeDesc.of(CD_long, far);
        ToLongFunction<Object> reader = instanceOf(define(far, parent, type -> type
                .withInterfaceSymbols(ToLongFunction.class.describeConstable().orElseThrow())
                .withField("last", CD_long, ClassFile.ACC_PUBLIC)
                .withMethodBody("read", read, ClassFile.ACC_STATIC,
                        code -> code.aload(0).getfield(far, "last", CD_long).lreturn())
                .withMethodBody("applyAsLong", APPLY, ClassFile.ACC_PUBLIC,
                        code -> code.aload(1).checkcast(far).invokestatic(far, "read", read).lreturn())));
        long total = 0;
        for (int round = 0; round < 200; round++) {
            total += reader.applyAsLong(reader);
        }
        print(total, fails(NullPointerException.class, () -> reader.applyAsLong(null)).getStackTrace()[0]);
    }

    /** A trap under an operand stack that is all but full, with arrays that an optimizer would remove. */
    static void deepOperands() throws ReflectiveOperationException {
        int arrays = 100;
        ToLongFunction<Object> deep = instanceOf(define(ClassDesc.of("Deep"), CD_Object, type -> type
                .withInterfaceSymbols(ToLongFunction.class.describeConstable().orElseThrow())
                .withMethodBody("applyAsLong", APPLY, ClassFile.ACC_PUBLIC, code -> {
                    for (int local = 2; local < 2 + arrays; local++) {
                        code.iconst_1().newarray(TypeKind.LONG).dup().astore(local).iconst_0().lconst_1().lastore();
                    }
                    for (int count = 0; count < 32_760; count++) {
                        code.lconst_1();
                    }
                    code.aload(1).checkcast(CD_Number).pop();
                    for (int local = 2; local < 2 + arrays; local++) {
                        code.aload(local).iconst_0().laload().ladd();
                    }
                    code.lreturn();
                })));
        long total = 0;
        for (int round = 0; round < 200; round++) {
            total += deep.applyAsLong(round);
        }
        print(total, deep.applyAsLong(1.5));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        farField();
        deepOperands();
    }
}
