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

    // Recent ranges, but for small blocks. Reading and writing each have two tables: a coarse one that serves large
    // ranges, and a fine one that tells small neighbors apart. An entry is one word, so that no thread can see a mixture
    // of two: the start, shifted left by LENGTH_BITS, and below it the length in the table's units.
    private static final int ENTRIES = 128;
    private static final int TABLE_SIZE = ENTRIES * Long.BYTES;
    private static final int LENGTH_BITS = 18;
    private static final int COARSE_SHIFT = 18;
    private static final int COARSE_UNIT_SHIFT = 6;
    private static final int FINE_SHIFT = 7;
    private static final long CACHE = createCache(ENTRIES, LENGTH_BITS, COARSE_SHIFT, COARSE_UNIT_SHIFT, FINE_SHIFT);

    private GrantedMemory() {}

    /** Throws unless one grant covers the range. {@code size} is positive. */
    @ForceInline
    static void check(long address, long size, boolean write) {
        if (!covers(tables(write), COARSE_SHIFT, COARSE_UNIT_SHIFT, address, size) && !SmallBlocks.covers(address, size)
                && !isInFineTable(address, size, write) && !lookUp(address, size, write)) {
            throw refusal(address, size, write);
        }
    }

    @ForceInline
    private static long tables(boolean write) {
        return write ? CACHE + 2 * TABLE_SIZE : CACHE;
    }

    @ForceInline
    private static boolean isInFineTable(long address, long size, boolean write) {
        return covers(tables(write) + TABLE_SIZE, FINE_SHIFT, 0, address, size);
    }

    @ForceInline
    private static boolean covers(long table, int shift, int unitShift, long address, long size) {
        long entry = UNSAFE.getLong(null, table + (address >>> shift & ENTRIES - 1) * Long.BYTES);
        long offset = address - (entry >>> LENGTH_BITS & -1L << unitShift);
        return offset >= 0 && size <= ((entry & (1 << LENGTH_BITS + unitShift) - 1) << unitShift) - offset;
    }

    private static SecurityException refusal(long address, long size, boolean write) {
        return GuestUnsafe.refusal((write ? "writing " : "reading ") + size + " bytes at 0x" + Long.toHexString(address)
                + ", outside its own blocks and the " + (write ? "writable " : "") + "buffers whose address it read");
    }

    static long allocate(long size) {
        if (size > 0 && size <= SmallBlocks.MAX_SIZE) {
            return SmallBlocks.allocate((int) size);
        }
        long address = UNSAFE.allocateMemory(size);
        if (address != 0) {
            own(address, size);
        }
        return address;
    }

    static long reallocate(long address, long size) {
        long oldSize = Math.max(SmallBlocks.sizeAt(address), ownedSize(address));
        if (address != 0 && oldSize == 0) {
            throw notOwned(address);
        }
        long moved = allocate(size);
        CheckedAccess.copy(null, address, null, moved, Math.min(oldSize, size));
        free(address);
        return moved;
    }

    static void free(long address) {
        if (address == 0 || SmallBlocks.free(address)) {
            return;
        }
        if (!disown(address)) {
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
                long size = (long) buffer.capacity() * elementSize(buffer);
                if (!isInFineTable(address, size, !buffer.isReadOnly())) {
                    grant(address, size, !buffer.isReadOnly());
                }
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

    private static native long createCache(int entries, int lengthBits, int coarseShift, int unitShift, int fineShift);

    /** If one grant covers the range, enters it in both tables and returns true. */
    private static native boolean lookUp(long address, long size, boolean write);

    private static native void grant(long address, long size, boolean writable);

    private static native void own(long address, long size);

    /** Zero unless a block that {@link #own} was told of starts there. */
    private static native long ownedSize(long address);

    /** Takes the grant of that block away, and waits for accesses. False if there is none. */
    private static native boolean disown(long address);
}
