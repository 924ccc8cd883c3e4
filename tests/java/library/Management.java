// flags: -Dgiven=value
package library;

import static support.Check.print;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Proxy;
import javax.management.Attribute;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The platform's management beans give figures that are consistent and that move with the program. */
public class Management {
    public interface CounterMBean {
        int getCount();
        void setCount(int count);
    }

    public static class Counter implements CounterMBean {
        private int count;

        @Override public int getCount() { return count; }
        @Override public void setCount(int count) { this.count = count; }
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
            .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    public static void main(String[] args) throws Exception {
        var runtime = ManagementFactory.getRuntimeMXBean();
        print(runtime.getSpecVersion(), runtime.getUptime() >= 0, runtime.getStartTime() <= System.currentTimeMillis(),
              runtime.getSystemProperties().get("given"), runtime.getPid() == ProcessHandle.current().pid());
        var system = ManagementFactory.getOperatingSystemMXBean();
        print(system.getName(), system.getArch(),
                system.getAvailableProcessors() == Runtime.getRuntime().availableProcessors());

        long before = collections();
        System.gc();
        byte[] held = new byte[8 << 20];
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        print(collections() > before, heap.getUsed() >= held.length, heap.getUsed() <= heap.getCommitted(),
              Runtime.getRuntime().freeMemory() < Runtime.getRuntime().totalMemory(),
              ManagementFactory.getMemoryPoolMXBeans().isEmpty());

        long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        Counter counter = new Counter();
        // A VM may have loaded Counter early, but not a class that is generated on request.
        Proxy.newProxyInstance(Counter.class.getClassLoader(), new Class<?>[] {CounterMBean.class}, (a, b, c) -> 0);
        print(ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount() > loaded);

        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        ThreadInfo self = threads.getThreadInfo(Thread.currentThread().threadId());
        print(self.getThreadName(), self.getThreadState(), threads.getThreadCount() > threads.getDaemonThreadCount(),
              threads.getCurrentThreadCpuTime() > 0, threads.findDeadlockedThreads());

        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName name = server.registerMBean(counter, new ObjectName("shop:type=Counter")).getObjectName();
        server.setAttribute(name, new Attribute("Count", 5));
        print(counter.getCount(), server.getAttribute(new ObjectName("java.lang:type=Runtime"), "SpecVersion"));
    }
}
