import java.lang.classfile.Opcode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Damages a valid class file a little, mostly at places that mean something. */
final class Mutator {
    private static final int[] LENGTHS = new int[256];
    private static final byte[] TELLING = "./;[<>()LVJI-0 $\0\177\200\300\340".getBytes(StandardCharsets.ISO_8859_1);

    static {
        for (Opcode opcode : Opcode.values()) {
            if (!opcode.isWide()) {
                LENGTHS[opcode.bytecode()] = opcode.sizeIfFixed();
            }
        }
    }

    private final byte[] seed;
    private final Random random;
    private final ByteBuffer in;
    private final Map<Integer, String> texts = new HashMap<>();
    private final List<Integer> tags = new ArrayList<>(List.of(0));
    private final List<Integer> attributeKinds = new ArrayList<>();

    // Offsets in the file.
    private final List<Integer> tagBytes = new ArrayList<>();
    private final List<Integer> textBytes = new ArrayList<>();
    private final List<Integer> numbers = new ArrayList<>();
    private final List<Integer> flags = new ArrayList<>();
    private final List<Integer> attributeNames = new ArrayList<>();
    private final List<Integer> instructions = new ArrayList<>();
    private final List<Integer> codeNumbers = new ArrayList<>();
    private final List<Integer> stackMapBytes = new ArrayList<>();

    Mutator(byte[] seed, Random random) {
        this.seed = seed;
        this.random = random;
        in = ByteBuffer.wrap(seed).position(8);
        readConstants();
        note(flags, 1, 2);
        note(numbers, 2, 2);
        note(numbers, in.getChar(), 2);
        for (int list = 0; list < 2; list++) {
            for (int count = in.getChar(); count > 0; count--) {
                note(flags, 1, 2);
                note(numbers, 2, 2);
                readAttributes();
            }
        }
        readAttributes();
    }

    static byte[] withVersion(byte[] bytes, int major) {
        return ByteBuffer.wrap(bytes.clone()).putInt(4, major).array();
    }

    private void note(List<Integer> places, int count, int size) {
        for (int i = 0; i < count; i++) {
            places.add(in.position());
            in.position(in.position() + size);
        }
    }

    private void readConstants() {
        for (int count = in.getChar(); tags.size() < count;) {
            tagBytes.add(in.position());
            int tag = in.get();
            tags.add(tag);
            switch (tag) {
                case 1 -> {
                    int length = in.getChar();
                    texts.put(tags.size() - 1, new String(seed, in.position(), length, StandardCharsets.ISO_8859_1));
                    note(textBytes, length, 1);
                }
                case 5, 6 -> {
                    in.getLong();
                    tags.add(0);
                }
                case 7, 8, 16 -> note(numbers, 1, 2);
                case 15 -> {
                    note(tagBytes, 1, 1);
                    note(numbers, 1, 2);
                }
                default -> note(numbers, 2, 2);
            }
        }
    }

    private void readAttributes() {
        for (int count = in.getChar(); count > 0; count--) {
            attributeNames.add(in.position());
            attributeKinds.add((int) in.getChar());
            numbers.add(in.position() + 2);
            int length = in.getInt();
            int end = in.position() + length;
            switch (texts.get(attributeKinds.getLast())) {
                case "Code" -> readCode();
                case "StackMapTable" -> note(stackMapBytes, length, 1);
                default -> note(numbers, length / 2, 2);
            }
            in.position(end);
        }
    }

    private void readCode() {
        note(codeNumbers, 2, 2);
        int length = in.getInt();
        int start = in.position();
        while (in.position() < start + length) {
            int opcode = seed[in.position()] & 0xff;
            if (opcode == Opcode.TABLESWITCH.bytecode() || opcode == Opcode.LOOKUPSWITCH.bytecode()) {
                int at = start + (in.position() - start + 4) / 4 * 4;
                int size = opcode == Opcode.LOOKUPSWITCH.bytecode() ? 8 + 8 * in.getInt(at + 4)
                        : 12 + 4 * (in.getInt(at + 8) - in.getInt(at + 4) + 1);
                note(instructions, 1, at - in.position());
                note(codeNumbers, size / 2, 2);
            } else if (LENGTHS[opcode] == 0) {
                note(instructions, 1, (seed[in.position() + 1] & 0xff) == Opcode.IINC.bytecode() ? 6 : 4);
            } else {
                note(instructions, 1, LENGTHS[opcode]);
            }
        }
        note(codeNumbers, in.getChar() * 4, 2);
        readAttributes();
    }

    private int pick(List<Integer> places) {
        return places.isEmpty() ? random.nextInt(seed.length - 4) : places.get(random.nextInt(places.size()));
    }

    private int small() {
        return random.nextInt(1, 4) * (random.nextBoolean() ? 1 : -1);
    }

    private void changeNumber(ByteBuffer bytes, int at) {
        int old = bytes.getChar(at);
        int value = random.nextInt(tags.size());
        switch (random.nextInt(6)) {
            case 0, 1 -> value = old + small();
            case 2 -> value = random.nextBoolean() ? 0 : 0xffff;
            case 3, 4 -> {
                while (old < tags.size() && !tags.get(value).equals(tags.get(old))) {
                    value = random.nextInt(tags.size());
                }
            }
            default -> { }
        }
        bytes.putChar(at, (char) value);
    }

    private void changeInstruction(ByteBuffer bytes) {
        int at = pick(instructions);
        int length = Math.max(LENGTHS[seed[at] & 0xff], 1);
        int other = pick(instructions);
        switch (random.nextInt(7)) {
            case 0 -> Arrays.fill(bytes.array(), at, Math.min(at + length, seed.length), (byte) 0);
            case 1 -> bytes.put(at, (byte) (seed[at] + small()));
            case 2 -> bytes.put(at + random.nextInt(Math.min(length + 1, 4)), (byte) random.nextInt(12));
            case 3 -> changeNumber(bytes, length == 2 ? at : at + 1);
            case 4 -> bytes.put(at, seed, other, LENGTHS[seed[other] & 0xff] == length ? Math.min(length, 4) : 1);
            default -> {
                int opcode = random.nextInt(256);
                while (LENGTHS[opcode] != length) {
                    opcode = random.nextInt(256);
                }
                bytes.put(at, (byte) opcode);
            }
        }
    }

    private void changeCode(ByteBuffer bytes) {
        int choice = random.nextInt(10);
        if (choice < 3 && !stackMapBytes.isEmpty()) {
            int at = pick(stackMapBytes);
            bytes.put(at, (byte) (random.nextBoolean() ? seed[at] + small() : random.nextInt(-9, 9)));
        } else if (choice == 3) {
            changeNumber(bytes, pick(codeNumbers));
        } else {
            changeInstruction(bytes);
        }
    }

    private void changeAnything(ByteBuffer bytes) {
        switch (random.nextInt(20)) {
            case 0 -> bytes.put(random.nextInt(seed.length), (byte) random.nextInt());
            case 1 -> bytes.put(pick(tagBytes), (byte) random.nextInt(22));
            case 2, 3 -> bytes.put(pick(textBytes), TELLING[random.nextInt(TELLING.length)]);
            case 4, 5, 6, 7 -> changeNumber(bytes, pick(numbers));
            case 8, 9 -> {
                int at = pick(flags);
                bytes.putChar(at, (char) (bytes.getChar(at) ^ 1 << random.nextInt(16)));
            }
            case 10 -> bytes.putChar(pick(attributeNames), (char) pick(attributeKinds));
            case 11 -> bytes.putInt(4, random.nextInt(44, 72) | (random.nextInt(4) == 0 ? small() << 16 : 0));
            default -> changeCode(bytes);
        }
    }

    /** One or two changes anywhere. Never the seed itself. */
    byte[] mutant() {
        ByteBuffer bytes = ByteBuffer.wrap(seed.clone());
        do {
            changeAnything(bytes);
        } while (Arrays.equals(bytes.array(), seed) || random.nextInt(6) == 0);
        return bytes.array();
    }

    byte[] codeMutant() {
        ByteBuffer bytes = ByteBuffer.wrap(seed.clone());
        do {
            changeCode(bytes);
        } while (Arrays.equals(bytes.array(), seed) || random.nextInt(4) == 0);
        return bytes.array();
    }
}
