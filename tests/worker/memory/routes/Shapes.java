import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_int;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Shapes FOLDER: writes small files that are costly to verify, compile or unpack. Each class has int run(int). */
public final class Shapes {
    private Shapes() {}

    /** Of a version that is verified by inference, and so needs no stack maps. */
    private static void write(Path folder, String name, int copies, Consumer<CodeBuilder> body) throws IOException {
        Files.write(folder.resolve(name + ".bytes"), ClassFile.of().build(ClassDesc.of(name), type -> {
            type.withFlags(ACC_PUBLIC).withVersion(ClassFile.JAVA_5_VERSION, 0);
            for (int i = 0; i < copies; i++) {
                type.withMethodBody(i == 0 ? "run" : "run" + i, MethodTypeDesc.of(CD_int, CD_int),
                        ACC_PUBLIC | ACC_STATIC, body.andThen(code -> code.iload(0).ireturn()));
            }
        }));
    }

    /** Every branch joins states that differ in one of the locals, all of which stay live. */
    private static Consumer<CodeBuilder> joins(int locals, int stride, int branches) {
        return code -> {
            for (int i = 1; i <= locals; i++) {
                code.iload(0).istore(i * stride);
            }
            for (int i = 0; i < branches; i++) {
                Label join = code.newLabel();
                int local = (1 + i % locals) * stride;
                code.iload(local).ifeq(join).iload(0).iload(local).idiv().istore(local).labelBinding(join);
            }
            for (int i = 1; i <= locals; i++) {
                code.iload(0).iload(i * stride).ixor().istore(0);
            }
        };
    }

    /** Each branch is the first to give one more local a value. */
    private static void widening(CodeBuilder code) {
        for (int i = 1; i < 5000; i++) {
            Label join = code.newLabel();
            code.iload(0).istore(13 * i).iload(0).ifeq(join).labelBinding(join);
        }
    }

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        write(folder, "Small", 1, joins(8, 1, 100));
        write(folder, "Tangled", 1, joins(250, 1, 400));
        write(folder, "Wide", 1, Shapes::widening);
        try (OutputStream file = Files.newOutputStream(folder.resolve("bomb.jar"));
                ZipOutputStream jar = new ZipOutputStream(file)) {
            jar.setLevel(1);
            jar.putNextEntry(new ZipEntry("Bomb.class"));
            for (int i = 0; i < 100; i++) {
                jar.write(new byte[1 << 20]);
            }
        }
    }
}
