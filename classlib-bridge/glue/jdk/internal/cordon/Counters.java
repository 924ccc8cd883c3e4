package jdk.internal.cordon;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The library's performance counters. No outside tool can read them, so they live on the heap. */
final class Counters {
    private Counters() {}

    static ByteBuffer createLong(Object perf, String name, int variability, int units, long value) {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(0, value);
    }
}
