// stress: 100
package zip;

import static support.Check.attempt;
import static support.Check.print;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** zlib through arrays and buffers. Compressed bytes depend on zlib's version, so only what they expand to is shown. */
public class Compression {
    static final byte[] DATA = new byte[100_000];

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (int i = 0; i < DATA.length; i++) {
            DATA[i] = (byte) ('a' + random.nextInt(6));
        }
        for (int form = 0; form < 8; form++) {
            roundTrip((form & 1) != 0, (form & 2) != 0, (form & 4) != 0);
        }
        dictionaries();
        failures();
        for (Checksum checksum : new Checksum[] {new CRC32(), new Adler32()}) {
            checksum.update(-1);
            checksum.update(DATA, 3, 5000);
            checksum.update(ByteBuffer.allocateDirect(900).put(DATA, 0, 900).position(7));
            checksum.update(DATA, 0, 0);
            print(checksum.getValue());
        }
    }

    static ByteBuffer buffer(boolean direct, int size) {
        return direct ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
    }

    static void roundTrip(boolean directPlain, boolean directPacked, boolean bare) throws DataFormatException {
        ByteBuffer plain = buffer(directPlain, DATA.length).put(DATA).flip();
        ByteBuffer packed = buffer(directPacked, 2 * DATA.length);
        try (Deflater deflater = new Deflater(1, bare); Inflater inflater = new Inflater(bare)) {
            deflater.setInput(plain.limit(40_000));
            deflater.deflate(packed, Deflater.SYNC_FLUSH);
            deflater.setLevel(9);
            deflater.setStrategy(Deflater.FILTERED);
            deflater.setInput(plain.limit(DATA.length));
            deflater.finish();
            while (!deflater.finished()) {
                deflater.deflate(packed.limit(packed.position() + 777));
            }
            ByteBuffer result = buffer(directPlain, DATA.length + 1000);
            inflater.setInput(packed.flip());
            while (!inflater.finished()) {
                inflater.inflate(result.limit(result.position() + 1000));
            }
            print(result.flip().equals(plain.flip()), inflater.getBytesWritten(), inflater.getRemaining(),
                    deflater.getAdler());
        }
    }

    static void dictionaries() throws DataFormatException {
        byte[] packed = new byte[200];
        byte[] result = new byte[500];
        try (Deflater deflater = new Deflater(); Inflater inflater = new Inflater()) {
            deflater.setDictionary(DATA, 0, 1000);
            deflater.setInput(DATA, 100, 500);
            deflater.finish();
            inflater.setInput(packed, 0, deflater.deflate(packed));
            print(inflater.inflate(result), inflater.needsDictionary(), inflater.getAdler());
            attempt("wrong dictionary", () -> inflater.setDictionary(new byte[3]));
            attempt("late dictionary", () -> deflater.setDictionary(new byte[3]));
            inflater.setDictionary(ByteBuffer.allocateDirect(1000).put(DATA, 0, 1000).flip());
            print(inflater.inflate(result), Arrays.equals(result, 0, 500, DATA, 100, 600));
            deflater.reset();
            inflater.reset();
            print(deflater.getAdler(), inflater.needsInput());
        }
    }

    static void failures() {
        attempt("bad level", () -> new Deflater(10).end());
        Inflater inflater = new Inflater();
        inflater.setInput(DATA);
        attempt("bad header", () -> inflater.inflate(new byte[10]));
        print(inflater.getBytesRead());
        inflater.end();
        attempt("ended", () -> inflater.inflate(new byte[10]));
    }
}
