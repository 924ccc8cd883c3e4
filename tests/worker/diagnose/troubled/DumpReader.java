import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads an HPROF file of Troubled to its last byte, and prints whether it holds what that program made. */
public class DumpReader {
    private static final int REFERENCE = 2;

    private record Shape(int parent, List<Integer> fieldTypes) {}

    private final Map<Integer, String> texts = new HashMap<>();
    private final Map<Integer, String> classNames = new HashMap<>();
    private final Map<Integer, Shape> shapes = new HashMap<>();
    private final Set<Integer> objects = new HashSet<>(Set.of(0));
    private final Set<Integer> references = new HashSet<>();
    private final Set<Integer> stackRoots = new HashSet<>();
    private final Map<Long, Integer> links = new HashMap<>();
    private long marker;

    public static void main(String[] args) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(Path.of(args[0])));
        String format = text(take(in, 18));
        in.get();
        int idSize = in.getInt();
        in.getLong();
        DumpReader reader = new DumpReader();
        int tag = 0;
        while (in.hasRemaining()) {
            tag = in.get();
            in.getInt();
            reader.record(tag, take(in, in.getInt()));
        }
        reader.references.removeAll(reader.objects);
        System.out.printf("%s, ids %d, last %x, dangling %d, marker %x, links %d, newest is a root %b%n", format, idSize,
                tag, reader.references.size(), reader.marker, reader.links.size(),
                reader.stackRoots.contains(reader.links.get(reader.links.size() - 1L)));
    }

    private static ByteBuffer take(ByteBuffer in, int size) {
        return in.position(in.position() + size).slice(in.position() - size, size);
    }

    private static String text(ByteBuffer in) {
        return StandardCharsets.UTF_8.decode(in).toString();
    }

    private void record(int tag, ByteBuffer in) {
        if (tag == 0x01) {
            texts.put(in.getInt(), text(in));
        } else if (tag == 0x02) {
            classNames.put(in.getInt(4), texts.get(in.getInt(12)));
        }
        while (tag == 0x1c && in.hasRemaining()) {
            entry(in.get(), in.getInt(), in);
        }
    }

    private void entry(int tag, int id, ByteBuffer in) {
        (tag < 0x20 ? references : objects).add(id);
        switch (tag) {
            case 0x01 -> in.getInt();
            case 0x03, 0x08 -> {
                stackRoots.add(id);
                in.getLong();
            }
            case 0x05 -> { }
            case 0x20 -> shapes.put(id, shape(in));
            case 0x21 -> instance(id, take(in, 8).getInt(4), take(in, in.getInt()));
            case 0x22 -> {
                for (int left = take(in, 8).getInt(4); left >= 0; left--) {
                    references.add(in.getInt());
                }
            }
            case 0x23 -> take(in, take(in, 8).getInt(4) << (in.get() & 3));
            default -> throw new IllegalStateException("entry " + tag);
        }
    }

    private ByteBuffer value(int type, ByteBuffer in) {
        ByteBuffer value = take(in, type == REFERENCE ? 4 : 1 << (type & 3));
        if (type == REFERENCE) {
            references.add(value.getInt(0));
        }
        return value;
    }

    private Shape shape(ByteBuffer in) {
        Shape shape = new Shape(take(in, 34).getInt(4), new ArrayList<>());
        for (int left = in.getShort(); left > 0; left--) {
            String name = texts.get(in.getInt());
            ByteBuffer value = value(in.get(), in);
            marker = name.equals("marker") ? value.getLong() : marker;
        }
        for (int left = in.getShort(); left > 0; left--) {
            shape.fieldTypes().add((int) take(in, 5).get(4));
        }
        return shape;
    }

    private void instance(int id, int classId, ByteBuffer in) {
        if (classNames.get(classId).equals("Troubled$Link")) {
            links.put(in.getLong(0), id);
        }
        for (Shape shape = shapes.get(classId); shape != null; shape = shapes.get(shape.parent())) {
            shape.fieldTypes().forEach(type -> value(type, in));
        }
        if (in.hasRemaining()) {
            throw new IllegalStateException("too many bytes in a " + classNames.get(classId));
        }
    }
}
