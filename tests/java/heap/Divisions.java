// options: -XX:MaxMetaspaceSize=12m -XX:MaxDirectMemorySize=4m -Xmx16m
// cordon-only: 0
package heap;

import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import support.Definer;

/** The options that divide the memory limit further. */
public class Divisions {
    public static void main(String[] args) {
        equal(16L << 20, Runtime.getRuntime().maxMemory());
        fails(OutOfMemoryError.class, () -> equal(0, new byte[16 << 20].length));
        equal(3 << 20, ByteBuffer.allocateDirect(3 << 20).capacity());
        String message = fails(OutOfMemoryError.class, () -> ByteBuffer.allocateDirect(5 << 20)).getMessage();
        that(message.endsWith("limit: 4194304)"), message);

        byte[] bytes = Definer.bytesOf(Divisions.class);
        List<Class<?>> classes = new ArrayList<>();
        try {
            while (true) {
                classes.add(new Definer().define(bytes));
            }
        } catch (OutOfMemoryError e) {
            classes.clear();
            equal("Metaspace", e.getMessage());
        }
        equal("heap.Divisions", new Definer().define(bytes).getName());
    }
}
