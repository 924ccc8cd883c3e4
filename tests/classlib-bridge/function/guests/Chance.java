import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.security.Security;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.IntStream;

/** Draws from every kind of generator. All have been used once by the end of the initialization. */
public final class Chance {
    private final Map<String, Callable<Object>> sources = new LinkedHashMap<>();

    public Chance() throws Exception {
        for (RandomGeneratorFactory<RandomGenerator> factory : RandomGeneratorFactory.all().toList()) {
            add(factory.name(), factory.create());
            sources.put("new " + factory.name(), () -> factory.create().nextLong());
            if (!factory.isHardware() && !factory.isStochastic()) {
                add("seeded " + factory.name(), factory.create(42));
            }
        }
        add("subclass", new Random() {
            private static final long serialVersionUID = 1;
        });
        add("kept ThreadLocalRandom", ThreadLocalRandom.current());
        Random gaussian = new Random();
        sources.put("gaussian", gaussian::nextGaussian);
        Random late = new Random();
        late.setSeed(42);
        add("seeded late", late);
        add("seeded split", new SplittableRandom(42).split());
        addSecure();
        ExecutorService pool = Executors.newSingleThreadExecutor();
        sources.put("pooled", () -> pool.submit(() -> ThreadLocalRandom.current().nextLong()).get());
        sources.put("new thread", () -> {
            FutureTask<Long> task = new FutureTask<>(() -> ThreadLocalRandom.current().nextLong());
            new Thread(task).start();
            return task.get();
        });
        sources.put("Math", Math::random);
        sources.put("StrictMath", StrictMath::random);
        sources.put("UUID", UUID::randomUUID);
        sources.put("shuffle", () -> {
            List<Integer> numbers = new ArrayList<>(IntStream.range(0, 30).boxed().toList());
            Collections.shuffle(numbers);
            return numbers;
        });
        draw();
    }

    private void addSecure() throws Exception {
        for (String name : List.of("SHA1PRNG", "DRBG", "NativePRNG", "NativePRNGNonBlocking")) {
            add(name, SecureRandom.getInstance(name));
            sources.put("new " + name, () -> SecureRandom.getInstance(name).nextLong());
        }
        for (String mechanism : List.of("HMAC_DRBG", "CTR_DRBG")) {
            Security.setProperty("securerandom.drbg.config", mechanism);
            add(mechanism, SecureRandom.getInstance("DRBG"));
        }
        SecureRandom supplemented = SecureRandom.getInstance("SHA1PRNG");
        supplemented.nextInt();
        supplemented.setSeed(42);
        add("supplemented SHA1PRNG", supplemented);
        SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
        seeded.setSeed("one".getBytes(StandardCharsets.UTF_8));
        seeded.setSeed("two".getBytes(StandardCharsets.UTF_8));
        add("seeded SHA1PRNG", seeded);
    }

    private void add(String name, RandomGenerator generator) {
        sources.put(name, generator::nextLong);
    }

    public String draw() throws Exception {
        StringBuilder lines = new StringBuilder();
        for (Map.Entry<String, Callable<Object>> source : sources.entrySet()) {
            lines.append(source.getKey()).append('=').append(source.getValue().call()).append('\n');
        }
        return lines.toString();
    }

    public static void main(String[] arguments) throws Exception {
        System.out.print(new Chance().draw());
        System.exit(0);
    }
}
