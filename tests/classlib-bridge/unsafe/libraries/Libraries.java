import com.google.common.hash.Hashing;
import com.google.common.primitives.UnsignedBytes;
import com.google.common.util.concurrent.SettableFuture;
import com.google.gson.Gson;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.internal.PlatformDependent;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.objenesis.ObjenesisSerializer;
import org.objenesis.ObjenesisStd;

/** Libraries ROUNDS [NAME...]: works libraries that rest on sun.misc.Unsafe, and prints their results. */
public final class Libraries {
    static final class Account implements Serializable {
        private static final long serialVersionUID = 1;
        final String owner;
        int balance = 5;

        Account(String owner) {
            this.owner = owner;
        }
    }

    private static final byte[] DATA = new byte[4096];

    private Libraries() {}

    private static String guava(int rounds) throws Exception {
        Comparator<byte[]> order = UnsignedBytes.lexicographicalComparator();
        byte[] other = Arrays.copyOf(DATA, DATA.length - 1);
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            SettableFuture<Integer> future = SettableFuture.create();
            future.set(order.compare(DATA, other));
            sum += future.get() + Hashing.farmHashFingerprint64().hashBytes(DATA, 0, 1 + i % DATA.length).asLong();
        }
        return String.valueOf(sum);
    }

    private static String gson(int rounds) {
        Gson gson = new Gson();
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            Account account = gson.fromJson("{\"owner\": \"n" + i + "\"}", Account.class);
            sum += account.owner.length() + account.balance;
        }
        return String.valueOf(sum);
    }

    private static String netty(int rounds) {
        Queue<ByteBuf> queue = PlatformDependent.newMpscQueue();
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            PooledByteBufAllocator pool = PooledByteBufAllocator.DEFAULT;
            ByteBuf written = i % 2 == 0 ? pool.directBuffer(1024) : pool.heapBuffer(1024);
            for (int j = 0; j < 50; j++) {
                written.writeLong(i * 31L + j);
            }
            queue.add(written.writeBytes(DATA, i % 100, 400));
            ByteBuf read = queue.remove();
            sum += ByteBufUtil.hashCode(read) + read.readInt();
            read.release();
        }
        return PlatformDependent.hasUnsafe() + " " + sum;
    }

    private static String protobuf(int rounds) throws Exception {
        ByteBuffer direct = ByteBuffer.allocateDirect(1024);
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            Struct message = Struct.newBuilder().putFields("número", Value.newBuilder().setNumberValue(i).build())
                    .putFields("text", Value.newBuilder().setStringValue("héllo ".repeat(i % 20)).build()).build();
            CodedOutputStream out = CodedOutputStream.newInstance(direct.clear());
            message.writeTo(out);
            out.flush();
            Struct parsed = Struct.parseFrom(CodedInputStream.newInstance(direct.flip()));
            sum += ByteString.copyFrom(parsed.toByteArray()).hashCode() + (parsed.equals(message) ? 1 : 0);
        }
        Class<?> util = Class.forName("com.google.protobuf.UnsafeUtil");
        StringBuilder paths = new StringBuilder();
        for (String name : List.of("hasUnsafeArrayOperations", "hasUnsafeByteBufferOperations")) {
            Method query = util.getDeclaredMethod(name);
            query.setAccessible(true);
            paths.append(query.invoke(null)).append(' ');
        }
        return paths.toString() + sum;
    }

    private static String objenesis(int rounds) {
        ObjenesisStd plain = new ObjenesisStd();
        ObjenesisSerializer serial = new ObjenesisSerializer();
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += 1 + plain.newInstance(Account.class).balance + serial.newInstance(Account.class).balance;
        }
        return String.valueOf(sum);
    }

    public static void main(String[] args) throws Exception {
        new Random(1).nextBytes(DATA);
        int rounds = Integer.parseInt(args[0]);
        for (String name : List.of(args).subList(1, args.length)) {
            System.out.println(name + " " + switch (name) {
                case "guava" -> guava(rounds);
                case "gson" -> gson(rounds);
                case "netty" -> netty(rounds);
                case "protobuf" -> protobuf(rounds);
                case "objenesis" -> objenesis(rounds);
                default -> throw new IllegalArgumentException(name);
            });
        }
    }
}
