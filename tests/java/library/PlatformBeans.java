// flags: -XX:+UseSerialGC -Dmarker=1
// stress: 20000
package library;

import static support.Check.print;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** The platform beans tell what the program itself has just done. */
public class PlatformBeans {
    static byte[] held;

    static void memory() {
        System.gc();
        long before = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        held = new byte[20 << 20];
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        print("heap", heap.getUsed() - before > 19 << 20, heap.getMax() == Runtime.getRuntime().maxMemory());
        print("other", ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 0);

        GarbageCollectorMXBean full = ManagementFactory.getGarbageCollectorMXBeans().getLast();
        long count = full.getCollectionCount();
        System.gc();
        GcInfo info = ((com.sun.management.GarbageCollectorMXBean) full).getLastGcInfo();
        print(full.getName(), full.getCollectionCount() > count, full.getMemoryPoolNames(), info.getId() > count,
                info.getMemoryUsageAfterGc().get("Tenured Gen").getUsed() > held.length);
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP && pool.getName().equals("Tenured Gen")) {
                print(pool.getMemoryManagerNames(), pool.getPeakUsage().getUsed() > held.length,
                        pool.getCollectionUsage().getUsed() > held.length);
            }
        }
    }

    static Thread start(String name, Runnable body, Thread.State state) {
        Thread thread = Thread.ofPlatform().name(name).daemon().start(body);
        while (thread.getState() != state) {
            Thread.yield();
        }
        return thread;
    }

    static void notifications() throws JMException, InterruptedException {
        BlockingQueue<GarbageCollectionNotificationInfo> received = new LinkedBlockingQueue<>();
        NotificationListener listener =
                (sent, _) -> received.add(GarbageCollectionNotificationInfo.from((CompositeData) sent.getUserData()));
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName collector = new ObjectName("java.lang:type=GarbageCollector,name=MarkSweepCompact");
        server.addNotificationListener(collector, listener, null, null);
        GarbageCollectionNotificationInfo info;
        do {
            System.gc();
            info = received.take();
        } while (!info.getGcCause().equals("System.gc()"));
        print(info.getGcName(), info.getGcAction(), info.getGcInfo().getId() > 0);
        server.removeNotificationListener(collector, listener);
    }

    static void threads() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        print("no deadlock", threads.findDeadlockedThreads());
        long started = threads.getTotalStartedThreadCount();
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        Thread first = start("first", () -> {
            lock.lock();
            while (!lock.hasQueuedThreads()) {
                Thread.yield();
            }
            synchronized (monitor) {
                print("unreachable");
            }
        }, Thread.State.RUNNABLE);
        while (!lock.isLocked()) {
            Thread.yield();
        }
        Thread second = start("second", () -> {
            synchronized (monitor) {
                lock.lock();
            }
        }, Thread.State.WAITING);
        while (threads.findDeadlockedThreads() == null) {
            Thread.yield();
        }
        print(threads.findDeadlockedThreads().length, threads.findMonitorDeadlockedThreads(),
                threads.getTotalStartedThreadCount() - started, threads.getPeakThreadCount() >= 3);
        for (ThreadInfo info : threads.getThreadInfo(new long[] {first.threadId(), second.threadId()}, true, true)) {
            print(info.getThreadName(), info.getThreadState(), info.getLockOwnerName(), info.getLockInfo().getClassName(),
                    info.getLockedMonitors().length, info.getLockedSynchronizers().length, info.getStackTrace().length > 0);
        }
        print(threads.getThreadInfo(second.threadId(), 1).getStackTrace().length, threads.getThreadInfo(Long.MAX_VALUE),
                threads.dumpAllThreads(false, false).length >= 3);

        var extended = (com.sun.management.ThreadMXBean) threads;
        long allocated = extended.getCurrentThreadAllocatedBytes();
        long time = threads.getCurrentThreadCpuTime();
        held = new byte[1 << 20];
        print((extended.getCurrentThreadAllocatedBytes() - allocated) >> 20, threads.getCurrentThreadCpuTime() > time,
                threads.getThreadCpuTime(second.threadId()) < time);
    }

    public static void main(String[] args) throws JMException, InterruptedException {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        print(runtime.getInputArguments().contains("-Dmarker=1"), runtime.getPid() == ProcessHandle.current().pid(),
                Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 5000);
        print(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400);
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        print(system.getProcessCpuTime() > 0, system.getFreeMemorySize() < system.getTotalMemorySize(),
                system.getOpenFileDescriptorCount() >= 3);
        memory();
        notifications();
        threads();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        Object usage = server.getAttribute(new ObjectName("java.lang:type=Memory"), "HeapMemoryUsage");
        print(MemoryUsage.from((CompositeData) usage).getUsed() > held.length);
        print(server.queryNames(new ObjectName("java.lang:type=GarbageCollector,*"), null).size());
    }
}
