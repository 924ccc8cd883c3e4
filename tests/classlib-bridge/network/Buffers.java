import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Buffers PORT stream|hoard: sends much through one connection to the echo server, or fills one after another. */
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

    public static void main(String[] args) throws IOException {
        InetSocketAddress echo = new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0]));
        if (args[1].equals("stream")) {
            stream(echo);
        } else {
            hoard(echo);
        }
    }
}
