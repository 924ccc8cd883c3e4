package jdk.internal.misc;

import java.util.Arrays;
import jdk.internal.vm.annotation.ForceInline;

/**
 * The guest's small blocks from sun.misc.Unsafe.allocateMemory, of which there can be too many for a cache of ranges.
 * Each grain of a live block has a mark: twice the bytes from there to the block's end, plus one in the first grain.
 *
 * <p>A freed block loses its marks at once, and is kept for the guest's next block of that size. A thread that was
 * between its check and its access then touches only the guest's memory, so nothing waits until spare blocks go back
 * to the VM.
 */
final class SmallBlocks {
    static final int MAX_SIZE = 1024;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final int GRAIN = 16;
    /** The VM takes small blocks from aligned slabs of this size, each of which has a table of marks. */
    private static final int SLAB_SHIFT = 14;
    private static final int SLAB_SIZE = 1 << SLAB_SHIFT;
    private static final long FIRST_SLAB = firstSlab(SLAB_SIZE);
    private static final int MOST_SPARES = 16;

    /** By the number of grains. The first element is the count. */
    private static final long[][] SPARES = new long[MAX_SIZE / GRAIN + 1][];
    private static char[][] tables = {};

    private SmallBlocks() {}

    /** Whether one live block holds the range. {@code size} is positive. */
    @ForceInline
    static boolean covers(long address, long size) {
        return size <= (markAt(address) >> 1) - (address & GRAIN - 1);
    }

    /** Zero unless a live block starts there. */
    static int sizeAt(long address) {
        int mark = markAt(address);
        return (mark & 1) != 0 && (address & GRAIN - 1) == 0 ? mark >> 1 : 0;
    }

    /** The compiler could move a plain load out of a loop, which would then miss the freeing of its block. */
    @ForceInline
    private static int markAt(long address) {
        char[][] known = tables;
        long slab = slabOf(address);
        char[] marks = slab < known.length ? known[(int) slab] : null;
        return marks == null ? 0
                             : UNSAFE.getChar(marks, Unsafe.ARRAY_CHAR_BASE_OFFSET + grainOf(address) * Character.BYTES);
    }

    @ForceInline
    private static long slabOf(long address) {
        return address - FIRST_SLAB >>> SLAB_SHIFT;
    }

    @ForceInline
    private static int grainOf(long address) {
        return ((int) address & SLAB_SIZE - 1) / GRAIN;
    }

    private static int grainsFor(int size) {
        return Math.ceilDiv(size, GRAIN);
    }

    /** {@code size} is from 1 to MAX_SIZE. */
    static long allocate(int size) {
        long address = reuse(size);
        if (address == 0) {
            // Outside the lock, since this may wait for cleaners that free blocks.
            address = UNSAFE.allocateMemory((long) grainsFor(size) * GRAIN);
            adopt(address, size);
        }
        return address;
    }

    private static synchronized long reuse(int size) {
        long[] spares = SPARES[grainsFor(size)];
        if (spares == null || spares[0] == 0) {
            return 0;
        }
        long address = spares[(int) spares[0]--];
        UNSAFE.setMemory(address, size, (byte) 0);
        mark(address, size);
        return address;
    }

    private static synchronized void adopt(long address, int size) {
        int slab = (int) slabOf(address);
        try {
            if (slab >= tables.length) {
                tables = Arrays.copyOf(tables, slab + slab / 2 + 1);
            }
            if (tables[slab] == null) {
                tables[slab] = new char[SLAB_SIZE / GRAIN];
            }
            if (SPARES[grainsFor(size)] == null) {
                SPARES[grainsFor(size)] = new long[1 + MOST_SPARES];
            }
        } catch (OutOfMemoryError e) {
            UNSAFE.freeMemory(address);
            throw e;
        }
        mark(address, size);
    }

    private static void mark(long address, int size) {
        char[] marks = tables[(int) slabOf(address)];
        int first = grainOf(address);
        int grains = grainsFor(size);
        for (int i = 0; i < grains; i++) {
            marks[first + i] = (char) (2 * (size - i * GRAIN));
        }
        marks[first]++;
    }

    /** False if no live block starts there. */
    static synchronized boolean free(long address) {
        int grains = grainsFor(sizeAt(address));
        if (grains == 0) {
            return false;
        }
        long[] spares = SPARES[grains];
        if (spares[0] == MOST_SPARES) {
            awaitAccesses();
            while (spares[0] > 0) {
                UNSAFE.freeMemory(spares[(int) spares[0]--]);
            }
        }
        Arrays.fill(tables[(int) slabOf(address)], grainOf(address), grainOf(address) + grains, (char) 0);
        spares[(int) ++spares[0]] = address;
        return true;
    }

    private static native long firstSlab(int slabSize);

    /** Waits until no other thread is between a check and its access. */
    private static native void awaitAccesses();
}
