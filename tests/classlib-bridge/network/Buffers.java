import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Buffers PORT stream|hoard|linger: sends much through one connection to the echo server, fills one after another, or
 * closes one that cannot be emptied.
 */
public class Buffers {
    static void stream(InetSocketAddress echo) throws IOException {
        try (Socket socket = new Socket(echo.getAddress(), echo.getPort())) {
            Thread.ofPlatform().start(() -> {
                try {
                    byte[] piece = new byte[1 << 16];
                    for (int i = 0; i < 1000; i++) {
                        socket.getOutputStream().write(piece);
                    }
                    socket.shutdownOutput();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            System.out.println(socket.getInputStream().transferTo(OutputStream.nullOutputStream()));
        }
    }

    static void hoard(InetSocketAddress echo) throws IOException {
        List<SocketChannel> held = new ArrayList<>();
        ByteBuffer piece = ByteBuffer.allocateDirect(1 << 16);
        while (true) {
            held.add(SocketChannel.open(echo));
            held.getLast().configureBlocking(false);
            for (int i = 0; i < 8; i++) {
                held.getLast().write(piece.clear());
            }
        }
    }

    static void linger(InetSocketAddress echo) throws IOException, InterruptedException {
        try (SocketChannel channel = SocketChannel.open(echo)) {
            channel.setOption(StandardSocketOptions.SO_LINGER, 1000).configureBlocking(false);
            ByteBuffer piece = ByteBuffer.allocateDirect(1 << 16);
            for (int refusals = 0; refusals < 10; Thread.sleep(refusals)) {
                refusals = channel.write(piece.clear()) == 0 ? refusals + 1 : 0;
            }
            channel.configureBlocking(true);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        InetSocketAddress echo = new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0]));
        switch (args[1]) {
            case "stream" -> stream(echo);
            case "linger" -> linger(echo);
            default -> hoard(echo);
        }
    }
}
