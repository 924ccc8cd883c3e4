package execution;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_char;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_short;
import static support.Check.print;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import support.Definer;
import support.Digest;
import support.Edges;

/** Code that javac does not emit: every stack shuffle, wide forms, subroutines, irreducible loops, narrowing. */
public class RareOpcodes {
    static final ClassDesc SELF = ClassDesc.of("Generated");
    static final MethodTypeDesc INT_TO_LONG = MethodTypeDesc.of(CD_long, CD_int);
    static final List<String> NAMES = new ArrayList<>();

    /** Opcode, then the stack's value sizes before and after, deepest first. */
    static final String[] SHUFFLES = {
        "POP 11 1", "POP2 111 1", "POP2 12 1", "DUP 1 11", "DUP_X1 11 111", "DUP_X2 111 1111", "DUP_X2 21 121",
        "DUP2 11 1111", "DUP2 2 22", "DUP2_X1 111 11111", "DUP2_X1 12 212", "DUP2_X2 1111 111111",
        "DUP2_X2 112 2112", "DUP2_X2 211 11211", "DUP2_X2 22 222", "SWAP 11 11"};

    static void method(ClassBuilder type, String name, Consumer<CodeBuilder> body) {
        NAMES.add(name);
        type.withMethodBody(name, INT_TO_LONG, ACC_PUBLIC | ACC_STATIC, body);
    }

    static void shuffle(CodeBuilder code, String[] shape) {
        int distinct = 0;
        for (char size : shape[1].toCharArray()) {
            code.iload(0).bipush(++distinct * 11).iadd();
            if (size == '2') {
                code.i2l().loadConstant(0x100000001L).lmul();
            }
        }
        code.nop().with(StackInstruction.of(Opcode.valueOf(shape[0]))).lconst_0().lstore(1);
        for (int i = shape[2].length() - 1; i >= 0; i--) {
            if (shape[2].charAt(i) == '1') {
                code.i2l();
            }
            code.lload(1).loadConstant(1000003L).lmul().ladd().lstore(1);
        }
        code.lload(1).lreturn();
    }

    static void wideLocals(CodeBuilder code) {
        code.iload(0).istore(300).iload(0).i2l().lstore(255).iload(0).i2f().fstore(301).iload(0).i2d().dstore(1000);
        code.iconst_3().newarray(TypeKind.INT).astore(302).iinc(300, -30000).iinc(0, 1000).iinc(300, 1);
        code.iload(300).iload(0).ixor().aload(302).arraylength().iadd().i2l().lload(255).ladd();
        code.fload(301).f2l().ladd().dload(1000).d2l().lxor().lreturn();
    }

    static void wideJumps(CodeBuilder code) {
        Label forward = code.newLabel();
        Label back = code.newLabel();
        code.goto_w(forward).labelBinding(back).iload(0).i2l().lreturn();
        code.labelBinding(forward).iinc(0, 5).goto_w(back);
    }

    /** A loop with two entries, which keeps its running value on the operand stack. */
    static void irreducibleLoop(CodeBuilder code) {
        Label first = code.newLabel();
        Label second = code.newLabel();
        code.bipush(9).istore(1).iload(0).i2l().iload(0).iconst_1().iand().ifeq(second);
        code.labelBinding(first).loadConstant(31L).lmul();
        code.labelBinding(second).iload(1).i2l().ladd().iinc(1, -1).iload(1).ifgt(first).lreturn();
    }

    static void handlerReachedNormally(CodeBuilder code) {
        ClassDesc exception = ClassDesc.of("java.lang.ArithmeticException");
        Label start = code.newBoundLabel();
        code.lconst_1().bipush(100).iload(0).idiv().istore(0).pop2().aconst_null();
        Label handler = code.newBoundLabel();
        code.instanceOf(exception).iload(0).iconst_2().imul().iadd().i2l().lreturn();
        code.exceptionCatch(start, handler, handler, exception);
    }

    static void subroutines(CodeBuilder code) {
        Label outer = code.newLabel();
        Label inner = code.newLabel();
        code.with(JsrInstruction.of(outer)).iinc(0, 1).with(JsrInstruction.of(Opcode.JSR_W, outer));
        code.iload(0).i2l().lreturn();
        code.labelBinding(outer).astore(1).with(JsrInstruction.of(inner)).iinc(0, 7).with(RetInstruction.of(1));
        code.labelBinding(inner).astore(400).iload(0).iconst_3().imul().istore(0).with(RetInstruction.of(400));
    }

    /** JVMS 6.5: ireturn, putstatic and the array stores narrow an int to the declared type. */
    static void narrowing(ClassBuilder type, ClassDesc narrow) {
        String name = narrow.displayName();
        MethodTypeDesc narrowing = MethodTypeDesc.of(narrow, CD_int);
        TypeKind kind = TypeKind.from(narrow);
        type.withField(name, narrow, ACC_STATIC);
        type.withMethodBody("narrow", narrowing, ACC_STATIC, code -> code.iload(0).ireturn());
        method(type, "return " + name, code -> code.iload(0).invokestatic(SELF, "narrow", narrowing).i2l().lreturn());
        method(type, "field " + name,
               code -> code.iload(0).putstatic(SELF, name, narrow).getstatic(SELF, name, narrow).i2l().lreturn());
        method(type, "element " + name, code -> code.iconst_1().newarray(kind).dup().iconst_0().iload(0)
                   .arrayStore(kind).iconst_0().arrayLoad(kind).i2l().lreturn());
    }

    static void run(int version, Consumer<ClassBuilder> members) throws ReflectiveOperationException {
        NAMES.clear();
        Class<?> generated = new Definer().define(ClassFile.of().build(SELF, type -> {
            type.withVersion(version, 0).withFlags(ACC_PUBLIC);
            members.accept(type);
        }));
        for (String name : NAMES) {
            Method method = generated.getMethod(name, int.class);
            Digest digest = new Digest();
            for (int i = 0; i < 3 * Edges.INTS.length; i++) {
                digest.add((long) method.invoke(null, Edges.INTS[i % Edges.INTS.length]));
            }
            print(version, name, digest);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        run(ClassFile.JAVA_25_VERSION, type -> {
            for (String shape : SHUFFLES) {
                method(type, shape, code -> shuffle(code, shape.split(" ")));
            }
            method(type, "wide", RareOpcodes::wideLocals);
            method(type, "goto_w", RareOpcodes::wideJumps);
            method(type, "irreducible", RareOpcodes::irreducibleLoop);
            method(type, "handler", RareOpcodes::handlerReachedNormally);
            method(type, "return over a full stack", code -> code.dconst_1().aconst_null().iload(0).i2l().lreturn());
            method(type, "ldc_w", code -> {
                code.iload(0);
                for (int i = 0; i < 300; i++) {
                    code.ldc(1_000_000 + i).iadd();
                }
                code.i2l().lreturn();
            });
            for (ClassDesc narrow : List.of(CD_boolean, CD_byte, CD_char, CD_short)) {
                narrowing(type, narrow);
            }
        });
        run(ClassFile.JAVA_5_VERSION, type -> {
            method(type, "jsr", RareOpcodes::subroutines);
            method(type, "irreducible", RareOpcodes::irreducibleLoop);
        });
    }
}
