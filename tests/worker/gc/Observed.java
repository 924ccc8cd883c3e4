import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/** Prints the collector's beans. With an argument, first makes old garbage until a class and its loader have gone. */
public class Observed {
    static Object[] ring = new Object[20_000];

    public static class Guest {}

    static WeakReference<Class<?>> loadGuest() throws Exception {
        byte[] bytes = Observed.class.getResourceAsStream("Observed$Guest.class").readAllBytes();
        return new WeakReference<>(new ClassLoader(null) {
            final Class<?> guest = defineClass(null, bytes, 0, bytes.length);
        }.guest);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            WeakReference<Class<?>> guest = loadGuest();
            for (long step = 0; step < 400_000 || !guest.refersTo(null); step++) {
                ring[(int) (step * step % 19_997)] = new byte[200];
            }
            System.out.println("unloaded " + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
        }
        System.gc();
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            System.out.println(bean.getName() + Arrays.toString(bean.getMemoryPoolNames()));
            System.err.println(bean.getName() + "=" + bean.getCollectionCount());
        }
    }
}
