package linking;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PROTECTED;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static support.Assembler.GETTER;
import static support.Assembler.INTERFACE;
import static support.Assembler.OBJECT;

import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import support.Assembler;

/** In random hierarchies of one method, every virtual and interface call selects what it does on HotSpot. */
public class Selection {
    private static final int NONE = -1;
    private static final int INTERFACES = 3;
    private static final int CLASSES = 5;
    private static final int[] INTERFACE_METHODS = {NONE, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT};
    private static final int[] CLASS_METHODS = {NONE, NONE, NONE, 0, 0, 0, ACC_PUBLIC, ACC_PROTECTED, ACC_PRIVATE,
        ACC_PUBLIC | ACC_ABSTRACT};

    private static void add(Assembler world, Random random, int flags, String name, String parent, int interfaces) {
        List<String> supertypes = new ArrayList<>(List.of(parent));
        for (int i = 0; i < interfaces; i++) {
            if (random.nextInt(flags == INTERFACE ? 2 : 5) == 0) {
                supertypes.add("p.I" + i);
            }
        }
        int[] choices = flags == INTERFACE ? INTERFACE_METHODS : CLASS_METHODS;
        int access = choices[random.nextInt(choices.length)];
        world.add(flags, name, access == NONE ? _ -> {} : Assembler.method(access, "m", name),
                supertypes.toArray(String[]::new));
    }

    private static String outcome(Assembler world, String named, String receiver, boolean isInterface) {
        try {
            return (String) world.script(named.substring(0, 2), code -> {
                Assembler.create(code, receiver);
                if (isInterface) {
                    code.invokeinterface(ClassDesc.of(named), "m", GETTER);
                } else {
                    code.invokevirtual(ClassDesc.of(named), "m", GETTER);
                }
            }).get();
        } catch (Throwable thrown) {
            return thrown.getClass().getSimpleName().replaceAll("[a-z]", "");
        }
    }

    /** A call of the grandparent's method starts at the parent, which has one of that name. */
    private static void superCalls() {
        for (int access : new int[] {ACC_PUBLIC, ACC_PUBLIC | ACC_STATIC, ACC_PUBLIC | ACC_ABSTRACT}) {
            Assembler world = new Assembler().add(ACC_PUBLIC, "p.A", Assembler.method(ACC_PUBLIC, "m", "A"))
                    .add(ACC_PUBLIC, "p.B", Assembler.method(access, "m", "B"), "p.A")
                    .add(ACC_PUBLIC, "p.C", type -> type.withMethodBody("m", GETTER, ACC_PUBLIC,
                            code -> code.aload(0).invokespecial(ClassDesc.of("p.A"), "m", GETTER).areturn()), "p.B");
            System.out.println(outcome(world, "p.C", "p.C", false));
        }
    }

    public static void main(String[] arguments) {
        superCalls();
        int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 40;
        for (int seed = 0; seed < rounds; seed++) {
            Random random = new Random(seed * 7919L);
            Assembler world = new Assembler();
            for (int i = 0; i < INTERFACES; i++) {
                add(world, random, INTERFACE, "p.I" + i, OBJECT, i);
            }
            List<String> chain = new ArrayList<>();
            for (int i = 0; i < CLASSES; i++) {
                String name = (random.nextBoolean() ? "p.C" : "q.C") + i;
                add(world, random, ACC_PUBLIC, name, i == 0 ? OBJECT : chain.getLast(), INTERFACES);
                chain.add(name);
                StringBuilder line = new StringBuilder().append(seed).append(' ').append(name).append(':');
                for (String named : chain) {
                    line.append(' ').append(outcome(world, named, name, false));
                }
                for (int j = 0; j < INTERFACES; j++) {
                    line.append(' ').append(outcome(world, "p.I" + j, name, true));
                }
                System.out.println(line);
            }
        }
    }
}
