import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * Loopback servers for Client. Prints the ports of an echo, an HTTP and an HTTPS server, of a socket that is bound but
 * does not listen, and of a second echo server. Ends when its input does.
 */
public class Server {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        char[] password = args[1].toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(new File(args[0]), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        InetSocketAddress anyPort = new InetSocketAddress(LOOPBACK, 0);
        HttpsServer secure = HttpsServer.create(anyPort, 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(context));
        try (Socket deaf = new Socket()) {
            deaf.bind(anyPort);
            System.out.printf("%d %d %d %d %d%n", startEcho(), start(HttpServer.create(anyPort, 0)), start(secure),
                    deaf.getLocalPort(), startEcho());
            System.in.readAllBytes();
        }
        System.exit(0);
    }

    static int start(HttpServer server) {
        server.createContext("/", Server::answer);
        server.start();
        return server.getAddress().getPort();
    }

    static void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write((exchange.getRequestMethod() + exchange.getRequestURI()).getBytes());
            exchange.getResponseBody().write(body);
        }
    }

    static int startEcho() throws IOException {
        ServerSocket listener = new ServerSocket(0, 200, LOOPBACK);
        Thread.ofPlatform().start(() -> {
            try (listener) {
                while (true) {
                    Socket socket = listener.accept();
                    Thread.startVirtualThread(() -> echo(socket));
                }
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
        return listener.getLocalPort();
    }

    /** A first byte of '!' asks for a reset instead. */
    static void echo(Socket socket) {
        try (socket) {
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            int first = in.read();
            if (first == '!') {
                socket.setSoLinger(true, 0);
            } else if (first >= 0) {
                out.write(first);
                in.transferTo(out);
            }
        } catch (IOException clientLeft) {
            // Some clients leave abruptly on purpose.
        }
    }
}
