// options: --write .
// stress: 200
package files;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Arrays;

/** The streams of java.io on real files. */
public class Streams {
    public static void main(String[] args) throws Exception {
        writeAndRead();
        randomAccess();
        failures();
        devices();
    }

    static void writeAndRead() throws IOException {
        byte[] data = new byte[300_000];
        for (int i = 0; i < data.length; i++) {
            data[i] = (byte) (i * 31 >> 3);
        }
        try (FileOutputStream out = new FileOutputStream("data")) {
            out.write(255);
            out.write(data, 1, data.length - 2);
            out.getFD().sync();
        }
        try (FileOutputStream out = new FileOutputStream("data", true)) {
            out.write(data[data.length - 1]);
            print("appends at", out.getChannel().position());
        }
        try (FileInputStream in = new FileInputStream("data")) {
            print(in.available(), in.read(), in.skip(9), in.skip(-9), in.read(data, 0, 0));
            print(Arrays.equals(in.readAllBytes(), 0, data.length - 1, data, 1, data.length));
            print(in.read(), in.read(data), in.skip(5), in.available());
            attempt("before the start", () -> in.skip(-1_000_000));
        }
        try (FileInputStream in = new FileInputStream("data"); FileOutputStream out = new FileOutputStream("copy")) {
            print("transferred", in.transferTo(out), new File("copy").length());
        }
        new FileOutputStream("copy").close();
        print("truncated", new File("copy").length());
    }

    static void randomAccess() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile("random", "rwd")) {
            file.writeUTF("h\u00e9llo");
            file.seek(100);
            file.writeLong(-2);
            print(file.length(), file.getFilePointer(), file.read());
            file.seek(0);
            print(file.readUTF().hashCode(), file.read(), file.skipBytes(91), file.readLong());
            file.setLength(50);
            print(file.length(), file.getFilePointer());
            file.setLength(5000);
            print(file.length(), file.getFilePointer());
            attempt("negative length", () -> file.setLength(-1));
        }
        try (RandomAccessFile file = new RandomAccessFile("random", "r")) {
            attempt("write when read-only", () -> file.write(1));
            attempt("shorten when read-only", () -> file.setLength(1));
        }
    }

    static void failures() throws IOException {
        new File("folder").mkdir();
        for (String name : new String[] {"missing/file", "folder", "data/below", "", "a\0b", "n".repeat(300)}) {
            attempt("read", () -> new FileInputStream(name).close());
            attempt("write", () -> new FileOutputStream(name).close());
        }
        show("long path", () -> new File("d/".repeat(3000)).exists());
        FileInputStream in = new FileInputStream("data");
        attempt("null array", () -> in.read(null, 0, 1));
        for (int[] range : new int[][] {{-1, 1}, {0, -1}, {3, 2}, {5, 0}, {1, Integer.MAX_VALUE}}) {
            attempt("bad range", () -> in.read(new byte[4], range[0], range[1]));
        }
        attempt("write to an input", () -> new FileOutputStream(in.getFD()).write(1));
        in.close();
        in.close();
        print("valid", in.getFD().valid());
        attempt("read when closed", in::read);
        attempt("available when closed", in::available);
        attempt("sync when closed", () -> in.getFD().sync());
    }

    static void devices() throws IOException {
        try (FileOutputStream out = new FileOutputStream("/dev/null");
                FileInputStream in = new FileInputStream("/dev/null")) {
            out.write(new byte[100]);
            print("null device", in.read(), new File("/dev/null").exists(), new File("/dev/null").isFile());
        }
        for (String name : new String[] {"/dev/random", "/dev/./urandom"}) {
            try (FileInputStream in = new FileInputStream(name)) {
                print(name, new File(name).canRead(), Arrays.equals(in.readNBytes(32), in.readNBytes(32)));
            }
        }
    }
}
