// stress: 2000
package library;

import static support.Check.print;
import static support.Check.show;

import java.nio.charset.Charset;
import java.text.DecimalFormat;
import java.text.MessageFormat;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Scanner;
import support.Edges;

/** Numbers and text, formatted, parsed and encoded. */
public class Formatting {
    public static void main(String[] args) {
        System.out.printf("%5d|%-5d|%05d|%,d|%x|%o|%+d|%(d%n", 1, 2, -3, 1234567890123L, -1, 8, 5, -6);
        System.out.printf("%s|%10.3s|%S|%c|%b|%h|%%|%2$s%n", null, "truncated", "straße", 0x1F600, "", "hash");
        DecimalFormat decimal = new DecimalFormat("#,##0.0#;(#)");
        for (double value : Edges.DOUBLES) {
            print(String.format("%.3e %<g %<a %<.20s", value), Math.abs(value) < 1e20 ? decimal.format(value) : "",
                  Double.valueOf(Double.toString(value)).equals(value));
        }
        print(MessageFormat.format("{0} has {1,choice,0#none|1#one|1<{1,number,integer}} ''{2,number,percent}''",
                                   "it", 1200, 0.255));
        print(Long.toString(Long.MIN_VALUE, 36), Long.parseUnsignedLong("18446744073709551615"),
              Integer.decode("-0x10"), Float.parseFloat("1.17549435E-38"), Double.parseDouble("4.9e-324"));
        show("bad number", () -> Integer.parseInt("2147483648"));
        show("bad format", () -> String.format("%d", "text"));
        Scanner scanner = new Scanner("12 -3.5e2 word\n1,000 rest of line\n");
        print(scanner.nextInt(), scanner.nextDouble(), scanner.next(), scanner.nextLong(), scanner.nextLine());

        String text = "aé€語\uD83D\uDE00\uD800";
        for (String name : "UTF-8 UTF-16 UTF-32LE ISO-8859-1 US-ASCII windows-1252 Shift_JIS IBM037".split(" ")) {
            byte[] bytes = text.getBytes(Charset.forName(name));
            print(name, HexFormat.of().formatHex(bytes), Base64.getEncoder().encodeToString(bytes),
                  new String(bytes, Charset.forName(name)));
        }
        print(Charset.defaultCharset(), "  a\n   b\n".stripIndent().lines().toList(),
              "ab".repeat(3).replace("ba", "語"));
    }
}
