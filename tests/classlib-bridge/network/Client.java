import static support.Check.attempt;
import static support.Check.print;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jdk.net.ExtendedSocketOptions;

/** Every way of talking to Server, whose ports are the arguments. Its output is the same on every VM. */
public class Client {
    static InetSocketAddress echo;

    public static void main(String[] args) throws Exception {
        echo = new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0]));
        InetAddress local = InetAddress.getByName("localhost");
        print(local, InetAddress.getLoopbackAddress());
        sockets();
        failures(new InetSocketAddress(local, Integer.parseInt(args[3])));
        channels();
        replacedSelector();
        manyVirtualThreads();
        web("http://localhost:" + args[1]);
        web("https://127.0.0.1:" + args[2]);
    }

    static Socket connect() throws IOException {
        return new Socket(echo.getAddress(), echo.getPort());
    }

    static void sockets() throws Exception {
        try (Socket socket = new Socket(); ExecutorService pool = Executors.newSingleThreadExecutor()) {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            socket.setSendBufferSize(20_000);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77);
            socket.bind(null);
            socket.connect(echo, 10_000);
            socket.setSoLinger(true, 3);
            print(socket.getTcpNoDelay(), socket.getKeepAlive(), socket.getSendBufferSize(), socket.getSoLinger(),
                    socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE), socket.getTrafficClass());
            print(socket.getLocalAddress(), socket.getLocalPort() > 0, socket.getInputStream().available());
            socket.sendUrgentData(1);
            Future<byte[]> reply = pool.submit(() -> socket.getInputStream().readAllBytes());
            socket.getOutputStream().write(new byte[3_000_000]);
            socket.shutdownOutput();
            print(reply.get().length);
        }
    }

    static void failures(InetSocketAddress deaf) throws Exception {
        attempt("socket refused", () -> new Socket(deaf.getAddress(), deaf.getPort()).close());
        attempt("channel refused", () -> SocketChannel.open(deaf).close());
        try (Socket socket = connect()) {
            socket.setSoTimeout(20);
            attempt("timeout", () -> socket.getInputStream().read());
            socket.setSoTimeout(0);
            socket.getOutputStream().write('!');
            attempt("reset", () -> socket.getInputStream().read());
        }
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            Socket socket = connect();
            var in = socket.getInputStream();
            Thread reader = builder.start(() -> attempt("closed while reading", in::read));
            Thread.sleep(30);
            socket.close();
            reader.join();
        }
    }

    /** The second selector gets the descriptor number of the first, and must not inherit its interest. */
    static void replacedSelector() throws Exception {
        try (SocketChannel channel = SocketChannel.open()) {
            try (Selector first = Selector.open()) {
                channel.configureBlocking(false).register(first, SelectionKey.OP_READ);
                first.selectNow();
            }
            try (Selector second = Selector.open()) {
                for (channel.connect(echo); !channel.finishConnect(); ) {
                    Thread.sleep(1);
                }
                channel.register(second, SelectionKey.OP_WRITE);
                print(second.selectNow());
            }
        }
    }

    static void channels() throws Exception {
        try (Selector selector = Selector.open(); SocketChannel channel = SocketChannel.open()) {
            SelectionKey key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            selector.selectNow();
            for (channel.connect(echo); !channel.finishConnect(); ) {
                Thread.sleep(1);
            }
            print(channel.write(new ByteBuffer[] {ByteBuffer.allocate(3), ByteBuffer.allocateDirect(4)}));
            ByteBuffer[] parts = {ByteBuffer.allocate(2), ByteBuffer.allocate(5)};
            while (parts[1].hasRemaining()) {
                selector.select(ready -> {});
                channel.read(parts);
            }
            print(key.isReadable(), channel.read(ByteBuffer.allocate(1)));
        }
        try (AsynchronousSocketChannel channel = AsynchronousSocketChannel.open()) {
            channel.connect(echo).get();
            print(channel.write(ByteBuffer.allocate(1)).get(), channel.read(ByteBuffer.allocate(9)).get());
        }
    }

    static void manyVirtualThreads() throws Exception {
        List<Future<Integer>> replies = new ArrayList<>();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 100; i < 200; i++) {
                int message = i;
                replies.add(pool.submit(() -> {
                    try (Socket socket = connect()) {
                        socket.getOutputStream().write(message);
                        return socket.getInputStream().read();
                    }
                }));
            }
        }
        print(replies.stream().mapToInt(Future::resultNow).sum());
    }

    static void web(String site) throws Exception {
        print(new String(URI.create(site + "/old").toURL().openStream().readAllBytes()));
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(site + "/new"))
                    .POST(HttpRequest.BodyPublishers.ofString("x".repeat(50_000))).build();
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            print(response.statusCode(), response.body().length(), response.body().substring(0, 10));
        }
    }
}
