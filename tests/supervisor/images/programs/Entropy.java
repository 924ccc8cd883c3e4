import java.security.SecureRandom;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Prints one value from each unseeded generator, a line each. */
public class Entropy {
    static final Random MADE_BY_INITIALIZER = new Random();

    public static void main(String[] arguments) {
        System.out.println(String.join("\n", UUID.randomUUID().toString(), Long.toString(new Random().nextLong()),
                Long.toString(new SecureRandom().nextLong()), Long.toString(MADE_BY_INITIALIZER.nextLong()),
                Long.toString(ThreadLocalRandom.current().nextLong()), Long.toString(new SplittableRandom().nextLong()),
                Double.toString(Math.random())));
    }
}
