import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Strings: splits prose into words, marks it up, wraps it into numbered lines and encodes it. */
public class Typesetting {
    static final String[] SYLLABLES = {
        "an", "ber", "co", "dé", "el", "fy", "ing", "ka", "lo", "m&m", "or", "qui", "st"};

    static String prose(Random random) {
        StringBuilder text = new StringBuilder();
        for (int word = 0; word < 400; word++) {
            text.append(random.nextInt(20) == 0 ? "*" : "");
            for (int i = random.nextInt(4); i >= 0; i--) {
                text.append(SYLLABLES[random.nextInt(SYLLABLES.length)]);
            }
            text.append(random.nextInt(9) == 0 ? ". " : " ");
        }
        return text.toString();
    }

    static List<String> markUp(String prose) {
        List<String> words = new ArrayList<>();
        boolean startsSentence = true;
        for (String word : prose.replace("&", "&amp;").split(" ")) {
            if (word.startsWith("*")) {
                word = "<em>" + word.substring(1) + "</em>";
            } else if (startsSentence) {
                word = word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1);
            }
            startsSentence = word.endsWith(".");
            words.add(word);
        }
        return words;
    }

    static String wrap(List<String> words, int width) {
        List<String> lines = new ArrayList<>();
        String line = "";
        for (String word : words) {
            if (line.length() + word.length() > width) {
                lines.add(lines.size() + ": " + line.strip() + " ".repeat(width + 1 - line.length()) + '|');
                line = "";
            }
            line += word + " ";
        }
        lines.add(line);
        return String.join("\n", lines);
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        long checksum = 0;
        for (int page = 0; page < 15_000; page++) {
            String text = wrap(markUp(prose(random)), 60 + page % 20);
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            checksum = checksum * 31 + text.hashCode() + bytes.length + text.indexOf("quiqui")
                + (new String(bytes, StandardCharsets.UTF_8).equals(text) ? 1 : 0);
        }
        System.out.println(checksum);
    }
}
