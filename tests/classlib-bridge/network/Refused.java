import static support.Check.equal;
import static support.Check.fails;
import static support.Check.that;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.nio.channels.DatagramChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import support.Check;

/** What a guest cannot do with the network. The argument is a port of Server's that no grant names. */
public class Refused {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        InetSocketAddress server = new InetSocketAddress(loopback, Integer.parseInt(args[0]));
        says("--connect", SocketException.class, () -> new Socket(loopback, server.getPort()).close());
        says("--connect", SocketException.class, () -> SocketChannel.open(server).close());
        says("--connect", IOException.class, () -> URI.create("http://localhost:" + args[0]).toURL().openStream());

        InetSocketAddress anyPort = new InetSocketAddress(loopback, 0);
        says("network.listen", SocketException.class, () -> new ServerSocket(0, 1, loopback).close());
        says("network.listen", SocketException.class, () -> ServerSocketChannel.open().close());
        says("network.listen", SocketException.class, () -> new DatagramSocket(anyPort).close());
        says("network.listen", SocketException.class, () -> DatagramChannel.open().close());
        says("network.listen", SocketException.class, () -> new Socket().bind(anyPort));
        says("network.listen", SocketException.class, NetworkInterface::getNetworkInterfaces);
        fails(UnsupportedOperationException.class, () -> SocketChannel.open(StandardProtocolFamily.UNIX));
        equal("localhost/127.0.0.1", InetAddress.getLocalHost().toString());
    }

    static void says(String words, Class<? extends IOException> type, Check.Action action) {
        String message = fails(type, action).getMessage();
        that(message.contains(words), message + " says " + words);
    }
}
