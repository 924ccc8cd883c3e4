// options: -XX:+UseG1GC -Xmn1m -XX:InitiatingHeapOccupancyPercent=0 -XX:+VerifyHeap
// cordon-only: 0
// modes: default eager
package heap;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;
import static support.Check.that;

import java.lang.classfile.ClassFile;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A constructor writes a final field again after compiled code has folded its first value, so that only the code has
 * that object. Then the code hands it out while G1 marks from a snapshot that does not hold it.
 */
public class StaleConstant {
    static Supplier<?> unfinished;
    static Object[] kept;
    static Object litter;

    static final class Constant {
        static final Supplier<?> BOX = unfinished;
    }

    /** Box(Consumer callback) { value = new int[7]; callback.accept(this); value = null; } */
    static byte[] boxClass() {
        ClassDesc box = ClassDesc.of("heap.Box");
        ClassDesc consumer = ClassDesc.of("java.util.function.Consumer");
        return ClassFile.of().build(box, builder -> builder
                .withInterfaceSymbols(ClassDesc.of("java.util.function.Supplier"))
                .withField("value", CD_Object, ClassFile.ACC_FINAL)
                .withMethodBody(INIT_NAME, MethodTypeDesc.of(CD_void, consumer), ClassFile.ACC_PUBLIC, code -> code
                        .aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void)
                        .aload(0).bipush(7).newarray(TypeKind.INT).putfield(box, "value", CD_Object)
                        .aload(1).aload(0).invokeinterface(consumer, "accept", MethodTypeDesc.of(CD_void, CD_Object))
                        .aload(0).aconst_null().putfield(box, "value", CD_Object)
                        .return_())
                .withMethodBody("get", MethodTypeDesc.of(CD_Object), ClassFile.ACC_PUBLIC, code -> code
                        .aload(0).getfield(box, "value", CD_Object).areturn()));
    }

    static Object read() {
        return Constant.BOX.get();
    }

    static void compileRead(Supplier<?> box) {
        unfinished = box;
        for (int call = 0; call < 500_000; call++) {
            litter = read();
        }
        litter = null;
        System.gc();
    }

    static void allocateUntil(GarbageCollectorMXBean collector, int pauses) {
        for (long goal = collector.getCollectionCount() + pauses; collector.getCollectionCount() < goal;) {
            litter = new byte[1000];
        }
    }

    public static void main(String[] args) throws Exception {
        GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().get(0);
        GarbageCollectorMXBean concurrent = ManagementFactory.getGarbageCollectorMXBeans().get(1);
        Class<?> box = MethodHandles.lookup().defineHiddenClass(boxClass(), true).lookupClass();
        Consumer<Supplier<?>> callback = StaleConstant::compileRead;
        box.getConstructor(Consumer.class).newInstance(callback);
        allocateUntil(young, 1);
        kept = new Object[] {read()};
        allocateUntil(concurrent, 2);
        that(kept[0] == null || ((int[]) kept[0]).length == 7, "the object is whole");
    }
}
