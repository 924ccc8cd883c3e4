package jdk.internal.misc;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import jdk.internal.access.JavaNioAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.vm.annotation.ForceInline;

/**
 * The memory outside the heap that sun.misc.Unsafe lets the guest touch: its own blocks, and the direct buffers whose
 * address it has read. Freeing memory takes its grant away, and waits for threads that are inside a scoped method.
 */
final class GrantedMemory {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final JavaNioAccess BUFFERS = SharedSecrets.getJavaNioAccess();

    // Recent ranges, as a start and an end. Reading and writing each have two tables: a coarse one that serves large
    // ranges, and a fine one that tells small neighbors apart.
    private static final int ENTRY_SIZE = 2 * Long.BYTES;
    private static final int ENTRIES = 128;
    private static final int TABLE_SIZE = ENTRIES * ENTRY_SIZE;
    private static final int COARSE_SHIFT = 18;
    private static final int FINE_SHIFT = 7;
    private static final long CACHE = createCache(ENTRIES, COARSE_SHIFT, FINE_SHIFT);

    private GrantedMemory() {}

    /** Throws unless one grant covers the range. {@code size} is positive. */
    @ForceInline
    static void check(long address, long size, boolean write) {
        long tables = write ? CACHE + 2 * TABLE_SIZE : CACHE;
        long coarse = tables + (address >>> COARSE_SHIFT & ENTRIES - 1) * ENTRY_SIZE;
        if (!covers(coarse, address, size)) {
            long fine = tables + TABLE_SIZE + (address >>> FINE_SHIFT & ENTRIES - 1) * ENTRY_SIZE;
            if (!covers(fine, address, size) && !lookUp(address, size, write)) {
                throw refusal(address, size, write);
            }
        }
    }

    /** An entry can change between the two loads, if another thread runs; the third finds that out. */
    @ForceInline
    private static boolean covers(long entry, long address, long size) {
        long start = UNSAFE.getLong(null, entry);
        long end = UNSAFE.getLong(null, entry + Long.BYTES);
        return address >= start && size <= end - address && start == UNSAFE.getLong(null, entry);
    }

    private static SecurityException refusal(long address, long size, boolean write) {
        return GuestUnsafe.refusal((write ? "writing " : "reading ") + size + " bytes at 0x" + Long.toHexString(address)
                + ", outside its own blocks and the " + (write ? "writable " : "") + "buffers whose address it read");
    }

    static long allocate(long size) {
        long address = UNSAFE.allocateMemory(size);
        if (address != 0) {
            own(address, size);
        }
        return address;
    }

    static long reallocate(long address, long size) {
        long oldSize = address == 0 ? 0 : ownedSize(address);
        if (address != 0 && oldSize == 0) {
            throw notOwned(address);
        }
        long moved = allocate(size);
        CheckedAccess.copy(null, address, null, moved, Math.min(oldSize, size));
        free(address);
        return moved;
    }

    static void free(long address) {
        if (address != 0 && !disown(address)) {
            throw notOwned(address);
        }
        UNSAFE.freeMemory(address);
    }

    private static SecurityException notOwned(long address) {
        return GuestUnsafe.refusal("freeing 0x" + Long.toHexString(address) + ", where none of its blocks starts");
    }

    /** Returns the buffer's address, and grants its memory if it is direct. */
    static long expose(Buffer buffer) {
        long address = BUFFERS.getBufferAddress(buffer);
        if (buffer.isDirect() && buffer.capacity() > 0) {
            BUFFERS.acquireSession(buffer);
            try {
                grant(address, (long) buffer.capacity() * elementSize(buffer), !buffer.isReadOnly());
            } finally {
                BUFFERS.releaseSession(buffer);
                Reference.reachabilityFence(buffer);
            }
        }
        return address;
    }

    private static int elementSize(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return Byte.BYTES;
        }
        if (buffer instanceof CharBuffer || buffer instanceof ShortBuffer) {
            return Short.BYTES;
        }
        return buffer instanceof LongBuffer || buffer instanceof DoubleBuffer ? Long.BYTES : Integer.BYTES;
    }

    private static native long createCache(int entries, int coarseShift, int fineShift);

    /** If one grant covers the range, enters it in both tables and returns true. */
    private static native boolean lookUp(long address, long size, boolean write);

    private static native void grant(long address, long size, boolean writable);

    private static native void own(long address, long size);

    /** Zero unless a block of the guest's starts there. */
    private static native long ownedSize(long address);

    private static native boolean disown(long address);
}
