import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.Arrival;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Handlers of every shape. */
public final class Shapes {
    public enum Color { RED, GREEN }

    public record Point(int x, double y) {}

    /** Stands for a library's class that is written as a text. */
    public record Code(String letters) {
        public static Code parse(String text) {
            return new Code(text);
        }
    }

    public record Everything(long whole, BigDecimal exact, Color color, Set<Point> points,
            Map<Integer, List<Point>> byKey, int[] numbers, byte[] bytes, ByteBuffer buffer, Optional<String> maybe,
            Instant when, Date date, Code code, Object any) {}

    public static class Named<T> {
        public T value;
        private String name;

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name + "!";
        }
    }

    public static final class Fixed {
        private final String key;

        public Fixed(String key) {
            this.key = key;
        }

        public String getKey() {
            return key;
        }
    }

    public static final class Labeled extends Named<Point> {
        public List<Labeled> records;
        public Fixed fixed;

        public boolean isLeaf() {
            return records == null;
        }
    }

    public static final class Link {
        private URI url;
        private String eTag;

        public URI getURL() {
            return url;
        }

        public String getETag() {
            return eTag;
        }

        public void setETag(String tag) {
            eTag = tag;
        }
    }

    public static final class Linked extends Echo<Link> {}

    public abstract static class Echo<T> implements Function<T, T> {
        @Override
        public T apply(T value) {
            return value;
        }
    }

    public static final class Inherited extends Echo<Labeled> {}

    public static final class Lambda implements RequestHandler<String, Map<String, Object>> {
        @Override
        public Map<String, Object> handleRequest(String event, Context context) {
            context.getLogger().log("logged " + event);
            return Map.of("event", event, "name", context.getFunctionName(), "id", context.getAwsRequestId(), "hasTime",
                    context.getRemainingTimeInMillis() > 0, "memory", System.getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"));
        }
    }

    public static final class Streams {
        public void handleRequest(InputStream input, OutputStream output, Context context) throws IOException {
            input.transferTo(output);
        }
    }

    public static Everything everything(Everything value) {
        return value;
    }

    public String event(Arrival event) {
        return event.detailType + " " + event.time.toInstant();
    }

    public Arrival echo(Arrival event) {
        return event;
    }

    /** Tells whether the file was there, and what java.io.tmpdir then holds under its name. */
    public String scribble(String name) throws IOException {
        Path file = Path.of("/tmp", name);
        boolean existed = Files.exists(file);
        Files.move(Files.writeString(Path.of(file + ".draft"), "text"), file);
        return existed + " " + Files.readString(Path.of(System.getProperty("java.io.tmpdir"), name));
    }

    public int twice(int number) {
        return 2 * number;
    }

    public void nothing() {}

    public String overloaded(String text) {
        return "without";
    }

    public String overloaded(String text, Context context) {
        return "with";
    }

    public List<String> texts(List<String> texts) {
        return texts;
    }

    public byte[] sized(String size) {
        return new byte[Integer.parseInt(size)];
    }

    public long write(int size) throws IOException {
        return Files.size(Files.write(Files.createTempFile(null, null), new byte[size]));
    }

    /** The runner is part of the JDK, and must not lend its access. */
    public Object inner(Thread thread) {
        return Thread.currentThread();
    }
}
