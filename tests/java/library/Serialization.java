// stress: 2000
package library;

import static support.Check.print;
import static support.Check.show;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntSupplier;

/** Object streams write the same bytes as on HotSpot and read them back. */
@SuppressWarnings("serial")
public class Serialization {
    static class Unserializable {
        int constructed = 1;
    }

    static class Node extends Unserializable implements Serializable {
        final long id;
        double[] values = {1.5, -0d};
        Node next = this;
        transient String note = "constructed";

        Node(long id) {
            this.id = id;
            constructed = 2;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeUTF("written 語");
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            note = in.readUTF();
        }
    }

    static class WithInitializer implements Serializable {
        static final Object ONLY = new WithInitializer();

        private Object readResolve() {
            return ONLY;
        }
    }

    static class InheritsInitializer extends WithInitializer {}

    record Point(int x, List<String> tags) implements Serializable {}

    static Object copy(Object value) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        print("stream", bytes.size(), Arrays.hashCode(bytes.toByteArray()));
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Exception {
        Node node = (Node) copy(new Node(1L << 40));
        print(node.id, node.values, node.next == node, node.note, node.constructed);
        print(copy(new Point(3, List.of("a", "b"))), copy(Thread.State.NEW) == Thread.State.NEW, copy(int[].class),
              copy(WithInitializer.ONLY) == WithInitializer.ONLY, copy(new char[][] {{'x'}, null}),
              copy(new TreeMap<>(Map.of("k", new ArrayList<>(List.of(1, 2f, 'c'))))));
        int captured = 9;
        print(((IntSupplier) copy((IntSupplier & Serializable) () -> captured)).getAsInt());
        print("trace", ((Throwable) copy(new IOException("with a trace"))).getStackTrace());
        for (Class<?> type : List.of(Node.class, WithInitializer.class, InheritsInitializer.class, long[].class)) {
            print(ObjectStreamClass.lookup(type));
        }
        show("refused", () -> copy(new Unserializable()));
    }
}
