import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.crac.Core;

/** Holds a socket except in its image. The hook that the property "fail" names throws. */
public final class Hooked {
    private final List<String> events = new ArrayList<>();
    private SocketChannel socket = SocketChannel.open();

    public Hooked() throws IOException, ReflectiveOperationException {
        Core.register(event -> events.add("first " + event));
        Core.register(this::follow);
    }

    private void follow(String event) {
        if (event.equals(System.getProperty("fail"))) {
            throw new IllegalStateException(event + " failed");
        }
        events.add("second " + event);
        try {
            socket.close();
            socket = event.equals("afterRestore") ? SocketChannel.open() : socket;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String tell() {
        return events + " " + socket.isOpen();
    }
}
