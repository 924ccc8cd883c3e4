// stress: 2000
package verification;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.TypeKind.DOUBLE;
import static java.lang.classfile.TypeKind.FLOAT;
import static java.lang.classfile.TypeKind.INT;
import static java.lang.classfile.TypeKind.LONG;
import static java.lang.classfile.TypeKind.REFERENCE;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static support.Check.print;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import support.Definer;
import support.Digest;

/**
 * Runs random code that verifies but that no compiler writes: loops with several entries, operands that wait across
 * them, locals that change type, objects that await their constructors over branches, handlers that are also jumped to,
 * and locks that do not nest. OddCode [FIRST LAST] takes other seeds.
 */
public class OddCode {
    static final List<TypeKind> KINDS = List.of(INT, INT, LONG, FLOAT, DOUBLE, REFERENCE, REFERENCE);
    static final ClassDesc SELF = ClassDesc.of(OddCode.class.getName());
    static final ClassDesc BOX = ClassDesc.of(Box.class.getName());
    static final int FUEL = 0;
    static final int HASH = 1;
    static final int LOCK = 2;
    static final int FIRST_FREE = 3;
    static final int LOCALS = 10;

    public static final class Box {
        public int value;

        public Box(int value) {
            this.value = value % 29 == 0 ? 1 / (value % 29) : value;
        }
    }

    public static int hash(Object value) {
        return value instanceof Box box ? box.value : value instanceof int[] array ? array.length : value == null ? 7 : 11;
    }

    /** A place to jump to, with the types that it expects. A null local holds anything. */
    record Block(Label label, List<TypeKind> stack, TypeKind[] locals) {}

    final Random random;
    final CodeBuilder code;
    final boolean locks;
    final List<Block> blocks = new ArrayList<>();
    final Label exit;
    List<TypeKind> stack = new ArrayList<>();
    TypeKind[] locals = new TypeKind[LOCALS];

    OddCode(Random random, CodeBuilder code) {
        this.random = random;
        this.code = code;
        locks = random.nextInt(8) == 0;
        exit = code.newLabel();
    }

    <T> T pick(List<T> list) {
        return list.get(random.nextInt(list.size()));
    }

    static void assign(TypeKind[] locals, int slot, TypeKind kind) {
        if (locals[slot - 1] != null && locals[slot - 1].slotSize() == 2) {
            locals[slot - 1] = null;
        }
        Arrays.fill(locals, slot, slot + kind.slotSize(), null);
        locals[slot] = kind;
    }

    int freeSlot() {
        return random.nextInt(FIRST_FREE, LOCALS - 1);
    }

    Block newBlock(List<TypeKind> expected) {
        TypeKind[] types = new TypeKind[LOCALS];
        for (int i = random.nextInt(4); i > 0; i--) {
            assign(types, freeSlot(), pick(KINDS));
        }
        return new Block(code.newLabel(), expected, types);
    }

    /** Makes a Box of the int on the stack, with a branch between the allocation and the constructor. */
    void box() {
        Label join = code.newLabel();
        int slot = freeSlot();
        assign(locals, slot, REFERENCE);
        code.new_(BOX).dup().astore(slot).swap().iload(HASH).iconst_2().iand().ifeq(join);
        code.iconst_3().newarray(INT).arraylength().iadd().labelBinding(join);
        code.invokespecial(BOX, "<init>", MethodTypeDesc.of(CD_void, CD_int)).aload(slot);
    }

    void convert(TypeKind to) {
        TypeKind from = stack.removeLast();
        if (from == REFERENCE && to != REFERENCE) {
            code.invokestatic(SELF, "hash", MethodTypeDesc.of(CD_int, CD_Object)).conversion(INT, to);
        } else if (to != REFERENCE) {
            code.conversion(from, to);
        } else if (from != REFERENCE) {
            code.conversion(from, INT);
            switch (random.nextInt(4)) {
                case 0 -> code.pop().aconst_null();
                case 1 -> code.bipush(7).iand().newarray(INT);
                case 2 -> code.invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_int));
                default -> box();
            }
        }
        stack.add(to);
    }

    /** Uses no local but the hash, and leaves the others as they are. */
    void produce(TypeKind kind) {
        code.iload(HASH);
        if (kind == REFERENCE) {
            code.iconst_3().iand().newarray(INT);
        } else {
            code.conversion(INT, kind);
        }
        stack.add(kind);
    }

    void consume() {
        convert(INT);
        code.iload(HASH).bipush(31).imul().iadd().istore(HASH);
        stack.removeLast();
    }

    /** How many values the top `slots` hold, or -1 if that would split one. */
    int valuesIn(int slots) {
        int count = 0;
        while (slots > 0 && count < stack.size()) {
            slots -= stack.get(stack.size() - ++count).slotSize();
        }
        return slots == 0 ? count : -1;
    }

    void duplicate() {
        int form = random.nextInt(6);
        int copied = valuesIn(1 + form / 3);
        int passed = valuesIn(1 + form / 3 + form % 3);
        if (copied > 0 && passed > 0) {
            code.with(StackInstruction.of(
                List.of(Opcode.DUP, Opcode.DUP_X1, Opcode.DUP_X2, Opcode.DUP2, Opcode.DUP2_X1, Opcode.DUP2_X2).get(form)));
            stack.addAll(stack.size() - passed, List.copyOf(stack.subList(stack.size() - copied, stack.size())));
        }
    }

    void step() {
        int slot = freeSlot();
        switch (stack.isEmpty() ? 0 : random.nextInt(locks ? 10 : 9)) {
            case 0, 1 -> {
                if (locals[slot] == null) {
                    produce(pick(KINDS));
                } else {
                    code.loadLocal(locals[slot], slot);
                    stack.add(locals[slot]);
                }
            }
            case 2 -> {
                code.storeLocal(stack.getLast(), slot);
                assign(locals, slot, stack.removeLast());
            }
            case 3, 4 -> duplicate();
            case 5, 6 -> convert(pick(KINDS));
            case 7 -> consume();
            case 8 -> {
                convert(INT);
                code.iload(HASH).bipush(15).iand().idiv();
            }
            default -> {
                code.aload(LOCK);
                if (random.nextBoolean()) {
                    code.monitorenter();
                } else {
                    code.monitorexit();
                }
            }
        }
    }

    /** Brings the frame to what a block expects, keeping all that fits. */
    void jump(Block target) {
        while (stack.size() > target.stack.size() || !stack.equals(target.stack.subList(0, stack.size()))) {
            consume();
        }
        target.stack.stream().skip(stack.size()).forEach(this::produce);
        for (int slot = FIRST_FREE; slot < LOCALS; slot++) {
            if (target.locals[slot] != null && target.locals[slot] != locals[slot]) {
                produce(target.locals[slot]);
                code.storeLocal(target.locals[slot], slot);
                assign(locals, slot, stack.removeLast());
            }
        }
        code.goto_(target.label);
    }

    void branch() {
        List<Label> ways = List.of(code.newLabel(), code.newLabel(), code.newLabel(), code.newLabel());
        code.iinc(FUEL, -1).iload(FUEL).iflt(ways.getLast()).iload(HASH).iconst_4().ishr().iconst_3().iand();
        code.tableswitch(0, 1, ways.get(2), List.of(SwitchCase.of(0, ways.get(0)), SwitchCase.of(1, ways.get(1))));
        List<TypeKind> stackBefore = stack;
        TypeKind[] localsBefore = locals;
        for (Label way : ways) {
            stack = new ArrayList<>(stackBefore);
            locals = localsBefore.clone();
            code.labelBinding(way);
            jump(way == ways.getLast() ? new Block(exit, List.of(), new TypeKind[LOCALS]) : pick(blocks));
        }
    }

    void method() {
        List<TypeKind> base = List.of(pick(KINDS), pick(KINDS), pick(KINDS));
        Block handler = new Block(code.newLabel(), List.of(REFERENCE), new TypeKind[LOCALS]);
        blocks.add(handler);
        for (int count = random.nextInt(1, 6); count > 0; count--) {
            blocks.add(newBlock(base.subList(0, random.nextInt(4))));
        }
        // The builder takes max_locals from code that is reached, and some blocks are not.
        code.iconst_0().istore(LOCALS - 1);
        jump(blocks.getLast());
        for (Block block : blocks) {
            stack = new ArrayList<>(block.stack);
            locals = block.locals.clone();
            code.labelBinding(block.label);
            if (block == handler) {
                Label onward = code.newLabel();
                code.iinc(HASH, 5).iinc(FUEL, -1).iload(FUEL).ifge(onward).pop().goto_(exit).labelBinding(onward);
            }
            Label start = code.newBoundLabel();
            for (int count = random.nextInt(1, 14); count > 0; count--) {
                step();
            }
            if (random.nextInt(6) > 0) {
                code.nop().exceptionCatchAll(start, code.newBoundLabel(), handler.label);
            }
            branch();
        }
        code.labelBinding(exit).iload(HASH).ireturn();
    }

    static Digest run(int seed) throws ReflectiveOperationException {
        boolean old = seed % 2 == 0;
        byte[] bytes = ClassFile.of(old ? ClassFile.StackMapsOption.DROP_STACK_MAPS
                                        : ClassFile.StackMapsOption.GENERATE_STACK_MAPS)
            .build(ClassDesc.of("Odd" + seed), type -> type.withVersion(old ? 49 : 69, 0).withMethodBody(
                "run", MethodTypeDesc.of(CD_int, CD_int, CD_int, CD_Object), ACC_PUBLIC | ACC_STATIC,
                code -> new OddCode(new Random(seed * 7919L), code).method()));
        Method method = new Definer().define(bytes).getMethod("run", int.class, int.class, Object.class);
        Digest digest = new Digest();
        for (int i = 0; i < 300; i++) {
            try {
                digest.add((int) method.invoke(null, i % 50 == 49 ? 2000 : i % 20, i * 0x9e3779b1, new Object()));
            } catch (InvocationTargetException e) {
                digest.add(e.getCause().getClass().getName());
            }
        }
        return digest;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int last = args.length > 0 ? Integer.parseInt(args[1]) : 80;
        for (int seed = args.length > 0 ? Integer.parseInt(args[0]) : 1; seed <= last; seed++) {
            print(seed, run(seed));
        }
    }
}
