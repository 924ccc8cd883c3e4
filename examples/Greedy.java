import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A program that takes what it was not given. Cordon refuses it a file, then stops it at its memory limit. */
public class Greedy {
    public static void main(String[] args) {
        try {
            System.out.println("Read " + Files.readAllBytes(Path.of("README.md")).length + " bytes of README.md");
        } catch (IOException e) {
            System.out.println("Could not read a file: " + e.getMessage());
        }
        List<byte[]> hoard = new ArrayList<>();
        while (true) {
            hoard.add(new byte[1 << 20]);
            if (hoard.size() % 16 == 0) {
                System.out.println("Holding " + hoard.size() + " MB");
            }
        }
    }
}
