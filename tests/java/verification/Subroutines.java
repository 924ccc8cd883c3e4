// stress: 50
package verification;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static support.Check.print;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import support.Definer;
import support.Digest;

/** Old classes run: nested subroutines allocate while one local holds a reference for one caller and an int for another. */
public class Subroutines {
    static final MethodTypeDesc OF_INT = MethodTypeDesc.of(CD_String, CD_int);

    static void body(CodeBuilder code) {
        Label outer = code.newLabel();
        Label inner = code.newLabel();
        Label handler = code.newLabel();
        code.iload(0).invokestatic(CD_String, "valueOf", OF_INT).astore(1);
        Label start = code.newBoundLabel();
        code.with(JsrInstruction.of(outer)).bipush(100).iload(0).iconst_3().irem().idiv().istore(0);
        code.exceptionCatchAll(start, code.newBoundLabel(), handler);
        code.aload(1).astore(3).iload(0).istore(1).with(JsrInstruction.of(outer));
        code.aload(3).iload(1).invokestatic(CD_String, "valueOf", OF_INT)
            .invokevirtual(CD_String, "concat", MethodTypeDesc.of(CD_String, CD_String)).areturn();
        code.labelBinding(handler).astore(3).with(JsrInstruction.of(inner)).aload(3)
            .invokevirtual(CD_Object, "toString", MethodTypeDesc.of(CD_String)).areturn();
        code.labelBinding(outer).astore(2).with(JsrInstruction.of(inner)).iinc(0, 1).with(RetInstruction.of(2));
        code.labelBinding(inner).astore(300).sipush(500).anewarray(CD_Object).pop().with(RetInstruction.of(300));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int version : new int[] {45, 49, 50, 51}) {
            byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("Old"), type -> type
                .withVersion(Math.min(version, 50), 0).withMethodBody("run", OF_INT, ACC_PUBLIC | ACC_STATIC, Subroutines::body));
            bytes[7] = (byte) version;
            try {
                Method run = new Definer().define(bytes).getMethod("run", int.class);
                Digest digest = new Digest();
                for (int i = 0; i < 2000; i++) {
                    digest.add((String) run.invoke(null, i));
                }
                print(version, run.invoke(null, 1), run.invoke(null, 2), digest);
            } catch (VerifyError e) {
                print(version, e.getMessage().lines().findFirst().orElseThrow());
            }
        }
    }
}
