package compiler;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static support.Check.print;
import static support.Sweep.bits;
import static support.Sweep.doubles;
import static support.Sweep.floats;
import static support.Sweep.ints;
import static support.Sweep.longs;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import support.Definer;
import support.Digest;
import support.Edges;

/** Operations on constants, which a compiler folds or reduces, and identities that only seem to hold. */
public class Folding {
    static boolean divides(Opcode opcode, TypeKind kind) {
        return (kind == TypeKind.INT || kind == TypeKind.LONG) && opcode.name().matches(".(DIV|REM)");
    }

    /** Applies the operator to the two operands on the stack, and mixes the result into the long below them. */
    static void mix(CodeBuilder code, Opcode opcode, TypeKind kind) {
        if (opcode.name().matches("LU?SH.")) {
            code.l2i();
        }
        code.with(OperatorInstruction.of(opcode));
        TypeKind result = opcode.name().contains("CMP") ? TypeKind.INT : kind;
        if (result == TypeKind.FLOAT || result == TypeKind.DOUBLE) {
            code.conversion(result, TypeKind.DOUBLE).invokestatic(ConstantDescs.CD_Double, "doubleToLongBits",
                MethodTypeDesc.of(ConstantDescs.CD_long, ConstantDescs.CD_double));
        } else {
            code.conversion(result, TypeKind.LONG);
        }
        code.ladd().dup2().bipush(29).lushr().lxor().loadConstant(31L).lmul();
    }

    /** Generates `x op c`, `c op x` and `c op d` for every edge value c, and runs them on every edge value x. */
    static void sweep(Opcode opcode, TypeKind kind, List<? extends ConstantDesc> edges) throws Exception {
        MethodTypeDesc type = MethodTypeDesc.of(ConstantDescs.CD_long, kind.upperBound());
        Method method = new Definer().define(ClassFile.of().build(ClassDesc.of("Generated"), generated -> generated
            .withFlags(ACC_PUBLIC).withMethodBody("run", type, ACC_PUBLIC | ACC_STATIC, code -> {
                code.lconst_0();
                for (int i = 0; i < edges.size(); i++) {
                    ConstantDesc edge = edges.get(i);
                    if (i > 0 || !divides(opcode, kind)) {
                        mix(code.loadLocal(kind, 0).loadConstant(edge), opcode, kind);
                        mix(code.loadConstant(edges.get(edges.size() - 2)).loadConstant(edge), opcode, kind);
                        mix(code.loadConstant(edges.get(i * 7 % edges.size())).loadConstant(edge), opcode, kind);
                    }
                    if (!divides(opcode, kind)) {
                        mix(code.loadConstant(edge).loadLocal(kind, 0), opcode, kind);
                    }
                }
                code.lreturn();
            }))).getDeclaredMethods()[0];
        Digest digest = new Digest();
        for (int i = 0; i < 4 * edges.size(); i++) {
            digest.add((long) method.invoke(null, edges.get(i % edges.size())));
        }
        print(opcode, digest);
    }

    static void identities() {
        ints("self", (a, b) -> (a - a) + (a ^ a) + (a & a) * 3L + (a | a) * 5L + b / b + b % b);
        ints("unused division", (a, b) -> a / b * 0);
        ints("reassociation", (a, b) -> (a + 1 + Integer.MAX_VALUE) * 3L + (a - b + b) - (5 - (b - 7)) + -(-a) + ~(~b));
        ints("scaling", (a, b) -> a * 4 / 4 + (a / 8 * 8 + (long) (b % 8)) * 3 + (a + b * 8 + 12));
        ints("shifts", (a, b) -> (a << 20 << 20) + (a >> 20 >> 20) + (a >>> 16 >>> 16) + (a << 24 >> 24) * 3L
            + (a << 8 >>> 8) * 5L + (a >> 4 << 4) * 7L + (a << (b & 63)) + (a << b | a >>> -b));
        ints("overflowing comparisons", (a, b) -> bits(a + 1 > a, a - b < 0, -a < 0, a * 2 > a, a + 5 < b + 5,
            a >= 0 && a < b, (a & 255) < 256, a % 2 == 1, Math.abs(a) >= 0, (a & b) == 0, a > Integer.MAX_VALUE - 1));
        ints("widths", (a, b) -> (long) (a + b) - ((long) a + b) + (a & 0xffffffffL) + (char) (byte) b
            + (short) (char) a + (byte) (a >> 8) + (int) (float) b + ((long) a << 32 >>> b));
        longs("narrowing", (a, b) -> (int) a + (long) (int) (b >>> 32) + (int) (a * b) + (long) (double) a
            + bits((int) a == 0, (int) a < (int) b, a + 1 > a, a < 0x80000000L, (a & 0xffffffff00000000L) == 0));
        floats("float", (a, b) -> (float) ((double) a * b) + (a + 1e10f - 1e10f));
        doubles("zero minus", (a, b) -> 0 - a);
        doubles("negations", (a, b) -> -(a - b));
        doubles("self", (a, b) -> a - a + b / b);
        doubles("through float", (a, b) -> (float) a);
        doubles("self comparison", (a, b) -> bits(a == a, a != a, a >= a, a < b || a >= b));
        doubles("not quite min", (a, b) -> a < b ? a : b);
        doubles("not quite abs", (a, b) -> a < 0 ? -a : a);
        doubles("equal is not same", (a, b) -> a == 0 ? 1 / a : b);
    }

    public static void main(String[] args) throws Exception {
        for (Opcode opcode : Opcode.values()) {
            if (opcode.kind() == Opcode.Kind.OPERATOR && !opcode.name().matches(".NEG|ARRAYLENGTH")) {
                switch (opcode.name().charAt(0)) {
                    case 'I' -> sweep(opcode, TypeKind.INT, Arrays.stream(Edges.INTS).boxed().toList());
                    case 'L' -> sweep(opcode, TypeKind.LONG, Arrays.stream(Edges.LONGS).boxed().toList());
                    case 'D' -> sweep(opcode, TypeKind.DOUBLE, Arrays.stream(Edges.DOUBLES).boxed().toList());
                    default -> sweep(opcode, TypeKind.FLOAT,
                                     IntStream.range(0, Edges.FLOATS.length).mapToObj(i -> Edges.FLOATS[i]).toList());
                }
            }
        }
        identities();
    }
}
