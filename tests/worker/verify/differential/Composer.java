import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Writes a class with one random method, made of what compilers seldom emit: subroutines, objects that wait long for
 * their constructors, merges of unrelated arrays and interfaces, protected members, and handlers anywhere.
 */
final class Composer {
    static final String NAME = "composed.Subject";

    private static final ClassDesc SUBJECT = ClassDesc.of(NAME);
    private static final ClassDesc PARENT = ClassDesc.of("java.util.AbstractList");
    private static final List<ClassDesc> TYPES = Stream.concat(Stream.of(SUBJECT, PARENT, CD_Object), Stream.of(
            "Ljava/util/ArrayList;", "Ljava/util/List;", "Ljava/lang/Cloneable;", "Ljava/io/Serializable;",
            "Ljava/lang/String;", "Ljava/lang/Error;", "Labsent/Type;", "[I", "[Z", "[[I", "[Ljava/lang/Object;",
            "[Ljava/util/List;", "[Ljava/util/ArrayList;", "[Lcomposed/Subject;", "[[Ljava/lang/String;",
            "[Ljava/lang/Cloneable;").map(ClassDesc::ofDescriptor)).toList();
    private static final int LOCALS = 3;

    private final Random random;
    private final CodeBuilder code;
    private final boolean subroutines;
    private final List<ClassDesc> types = new ArrayList<>();
    private final List<Label> labels = new ArrayList<>();
    private final List<Runnable> appendices = new ArrayList<>();
    private final List<Label> entries = new ArrayList<>();

    private Composer(Random random, CodeBuilder code, boolean subroutines) {
        this.random = random;
        this.code = code;
        this.subroutines = subroutines;
        for (int i = 0; i < 3; i++) {
            types.add(pick(TYPES));
        }
    }

    static byte[] compose(Random random) {
        while (true) {
            int version = List.of(45, 49, 49, 49, 50, 50, 52, 52, 69).get(random.nextInt(9));
            boolean mapped = version > 50 || version == 50 && random.nextBoolean();
            boolean constructor = random.nextInt(3) == 0;
            long seed = random.nextLong();
            try {
                return ClassFile.of(mapped ? ClassFile.StackMapsOption.GENERATE_STACK_MAPS
                                : ClassFile.StackMapsOption.DROP_STACK_MAPS)
                        .build(SUBJECT, type -> type.withVersion(version, 0).withSuperclass(PARENT)
                                .withField("own", CD_int, 0)
                                .withMethodBody(constructor ? "<init>" : "run", MethodTypeDesc.of(CD_void, CD_Object), 0,
                                        code -> new Composer(new Random(seed), code, !mapped).method(constructor)));
            } catch (IllegalArgumentException | IndexOutOfBoundsException noStackMapFits) {
                continue;
            }
        }
    }

    /** Composer FOLDER COUNT: writes classes for the fuzzer to start from. */
    public static void main(String[] args) throws IOException {
        Random random = new Random(1);
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            Files.write(Path.of(args[0], "composed-" + i), compose(random));
        }
    }

    private <T> T pick(List<T> list) {
        return list.get(random.nextInt(list.size()));
    }

    private int local() {
        return random.nextInt(LOCALS);
    }

    private void value() {
        if (random.nextBoolean()) {
            code.aload(local());
        } else if (random.nextInt(6) == 0) {
            code.aconst_null();
        } else {
            code.getstatic(SUBJECT, "value", pick(types));
        }
    }

    private void use() {
        ClassDesc ancestor = pick(TYPES.subList(0, 3));
        switch (random.nextInt(18)) {
            case 0 -> code.iconst_0().aaload().astore(local());
            case 1 -> code.arraylength().pop();
            case 2 -> code.getfield(ancestor, "modCount", CD_int).pop();
            case 3 -> code.iconst_0().putfield(ancestor, random.nextBoolean() ? "own" : "modCount", CD_int);
            case 4 -> code.invokevirtual(ancestor, "clone", MethodTypeDesc.of(CD_Object)).pop();
            case 5 -> code.invokespecial(pick(TYPES), "finalize", MTD_void, random.nextInt(3) == 0);
            case 6 -> code.invokespecial(ancestor, "<init>", MTD_void);
            case 7 -> code.invokeinterface(pick(types), "run", MTD_void);
            case 8 -> code.monitorenter();
            case 9 -> code.aconst_null().if_acmpeq(pick(labels));
            case 10 -> code.ifnull(pick(labels));
            case 11 -> code.checkcast(pick(types)).pop();
            case 12 -> code.iconst_0().baload().pop();
            default -> code.putstatic(SUBJECT, "value", pick(types));
        }
    }

    /** Code that runs while a value waits on the stack or in a local. */
    private void interlude(int depth) {
        for (int i = depth < 3 ? random.nextInt(3) : 0; i > 0; i--) {
            statement(depth + 1);
        }
    }

    private void construct(int depth) {
        ClassDesc created = pick(TYPES.subList(0, 3));
        int local = local();
        code.new_(created);
        if (random.nextBoolean()) {
            code.dup().astore(local);
            interlude(depth);
        } else {
            code.astore(local);
            interlude(depth);
            code.aload(local);
        }
        code.invokespecial(created, "<init>", MTD_void);
    }

    private void call(int depth) {
        if (entries.isEmpty() || random.nextInt(3) == 0) {
            Label entry = code.newLabel();
            int address = random.nextInt(4) == 0 ? local() : LOCALS + entries.size();
            entries.add(entry);
            appendices.add(() -> {
                code.labelBinding(entry).astore(address);
                interlude(depth);
                code.with(RetInstruction.of(random.nextInt(8) == 0 ? LOCALS : address));
            });
        }
        code.with(JsrInstruction.of(random.nextBoolean() ? entries.getLast() : pick(entries)));
    }

    private void guard(int depth) {
        Label start = code.newBoundLabel();
        Label handler = code.newLabel();
        statement(depth + 1);
        if (random.nextBoolean()) {
            code.exceptionCatchAll(start, code.newBoundLabel(), handler);
        } else {
            code.exceptionCatch(start, code.newBoundLabel(), handler, ClassDesc.of("java.lang.Error"));
        }
        appendices.add(() -> {
            code.labelBinding(handler).astore(local());
            interlude(depth);
            switch (random.nextInt(3)) {
                case 0 -> code.goto_(pick(labels));
                case 1 -> code.aconst_null().athrow();
                default -> code.return_();
            }
        });
    }

    private void choose() {
        Label other = code.newLabel();
        Label join = code.newLabel();
        code.iconst_0().ifeq(other);
        value();
        code.goto_(join).labelBinding(other);
        value();
        code.labelBinding(join).astore(local());
    }

    private void statement(int depth) {
        switch (random.nextInt(subroutines ? 18 : 14)) {
            case 0, 1 -> {
                value();
                code.astore(local());
            }
            case 2, 3, 4, 5 -> {
                value();
                use();
            }
            case 6 -> code.iconst_0().ifeq(pick(labels));
            case 7, 8 -> choose();
            case 9 -> construct(depth);
            case 10, 11 -> guard(depth);
            case 12 -> {
                int local = 1 + local();
                code.lconst_0().lstore(local);
                interlude(depth);
                code.lload(local).putstatic(SUBJECT, "wide", CD_long);
            }
            case 13 -> code.lconst_0().iconst_0().dup_x2().pop().dup2_x1().pop2().dup().swap().pop2().pop2();
            default -> call(depth);
        }
    }

    private void method(boolean constructor) {
        for (int count = random.nextInt(1, 7); count > 0; count--) {
            labels.add(code.newLabel());
        }
        code.getstatic(SUBJECT, "value", pick(types)).astore(2);
        Label superCall = constructor ? pick(labels) : null;
        for (Label label : labels) {
            code.labelBinding(label);
            if (label == superCall) {
                code.aload(0).invokespecial(PARENT, "<init>", MTD_void);
            }
            statement(0);
        }
        code.return_();
        while (!appendices.isEmpty()) {
            appendices.removeFirst().run();
        }
    }
}
