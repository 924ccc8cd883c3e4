// options: --memory 96m -Xmn1m -XX:MaxTenuringThreshold=1 -XX:InitiatingHeapOccupancyPercent=0
// options: -XX:CMSInitiatingOccupancyFraction=0
// stress: 5000
package heap;

import static support.Check.print;
import static support.Check.that;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import support.Digest;

/**
 * The only reference to an old object keeps moving, through every kind of store and through weak places, while one
 * concurrent cycle follows another. An object that marking misses is swept, and its words are used again.
 */
public class Cycles {
    static final int SLOTS = 4000;
    static Item loose = new Item(-1);

    static final class Item {
        final int id;
        final int[] payload;

        Item(int id) {
            this.id = id;
            payload = new int[8 + (id & 31)];
            Arrays.fill(payload, id);
        }

        Item checked() {
            that(payload[0] == id && payload[payload.length - 1] == id, "an item is intact");
            return this;
        }
    }

    static final class Holder {
        Item plain;
        volatile Item shared;
        WeakReference<Item> weak = new WeakReference<>(null);
        Item revived;
        String name;
    }

    static final Holder[] HOLDERS = new Holder[SLOTS];
    static final Item[] ARRAY = new Item[SLOTS];
    static final AtomicReferenceArray<Item> ATOMIC = new AtomicReferenceArray<>(SLOTS);

    /** Puts `item` in some place, and returns what was there. */
    static Item exchange(int way, int slot, Item item) {
        Holder holder = HOLDERS[slot];
        Item old;
        switch (way) {
            case 0 -> {
                old = holder.plain;
                holder.plain = null;
                holder.plain = item;
            }
            case 1 -> {
                old = holder.shared;
                holder.shared = item;
            }
            case 2 -> {
                old = ARRAY[slot];
                ARRAY[slot] = item;
            }
            case 3 -> {
                old = ARRAY[slot];
                System.arraycopy(new Item[] {item}, 0, ARRAY, slot, 1);
            }
            case 4 -> old = ATOMIC.getAndSet(slot, item);
            case 5 -> {
                old = ATOMIC.get(slot);
                that(ATOMIC.compareAndSet(slot, old, item), "nothing interferes");
            }
            default -> {
                old = loose;
                loose = item;
            }
        }
        return old.checked();
    }

    public static void main(String[] args) {
        for (int slot = 0; slot < SLOTS; slot++) {
            HOLDERS[slot] = new Holder();
            HOLDERS[slot].plain = new Item(slot);
            HOLDERS[slot].shared = new Item(slot);
            ARRAY[slot] = new Item(slot);
            ATOMIC.set(slot, new Item(slot));
        }
        SplittableRandom random = new SplittableRandom(1);
        for (int step = 0; step < 150_000; step++) {
            Item item = new Item(step);
            for (int moves = 0; moves < 4; moves++) {
                item = exchange(random.nextInt(7), random.nextInt(SLOTS), item);
            }
            Holder holder = HOLDERS[random.nextInt(SLOTS)];
            if (holder.revived != null) {
                holder.revived.checked();
            }
            holder.revived = holder.weak.get();
            holder.weak = new WeakReference<>(item);
            that(holder.name == null || holder.name == holder.name.intern(), "an interned string stays the one");
            holder.name = Integer.toString(random.nextInt(2 * SLOTS)).intern();
        }
        Digest digest = new Digest();
        for (int slot = 0; slot < SLOTS; slot++) {
            digest.add(HOLDERS[slot].plain.id).add(HOLDERS[slot].shared.id).add(ARRAY[slot].id).add(ATOMIC.get(slot).id);
        }
        print(digest);
    }
}
