import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** A map of about so many MB. Each request copies a random entry, and one in four replaces another. */
public class Cache {
    static final int MEAN_ENTRY_BYTES = 1024;
    static byte[] reply;

    static byte[] newValue(SplittableRandom random) {
        byte[] value = new byte[MEAN_ENTRY_BYTES / 2 - 64 + random.nextInt(MEAN_ENTRY_BYTES)];
        value[0] = (byte) value.length;
        return value;
    }

    public static void main(String[] args) {
        int entries = (int) ((Long.parseLong(args[0]) << 20) / MEAN_ENTRY_BYTES);
        int requests = Integer.parseInt(args[1]);
        SplittableRandom random = new SplittableRandom(1);
        Map<Integer, byte[]> cache = new HashMap<>();
        for (int key = 0; key < entries; key++) {
            cache.put(key, newValue(random));
        }
        long total = 0;
        for (int request = 0; request < requests; request++) {
            byte[] value = cache.get(random.nextInt(entries));
            reply = Arrays.copyOf(value, value.length + 16);
            total += reply[0];
            if (request % 4 == 0) {
                cache.put(random.nextInt(entries), newValue(random));
            }
        }
        System.out.println(total);
    }
}
