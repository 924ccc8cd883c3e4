// stress: 5000
package compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static support.Check.print;

import java.util.Arrays;
import support.Digest;
import support.Edges;

/** String operations in both encodings, at every length near a vector size, with one odd character in each place. */
public class StringIntrinsics {
    /** U+0161 and U+6100 each share a byte with 'a'; U+00E9 is a negative byte. */
    static final char[] ODD = {'z', '\0', '\u00e9', '\u0161', '\u6100', '\uffff'};

    interface Operation {
        int apply(String plain, String changed, int at);
    }

    static String[][] changed;

    static String plain(int length, char first) {
        char[] text = new char[length];
        for (int i = 0; i < length; i++) {
            text[i] = (char) (first + i % 3);
        }
        return new String(text);
    }

    /** Each row holds a plain string, then copies that differ from it at one position, in order of position. */
    static String[] row(int length, char first, char odd) {
        String[] row = new String[length + 1];
        row[0] = plain(length, first);
        for (int at = 0; at < length; at++) {
            char[] text = row[0].toCharArray();
            text[at] = odd;
            row[at + 1] = new String(text);
        }
        return row;
    }

    static void sweep(String label, Operation operation) {
        Digest digest = new Digest();
        for (String[] row : changed) {
            for (int i = 0; i < row.length; i += i < 18 || i > row.length - 12 ? 1 : 7) {
                digest.add(operation.apply(row[0], row[i], Math.max(i - 1, 0)));
            }
        }
        print(label, digest);
    }

    public static void main(String[] args) {
        changed = new String[Edges.LENGTHS.length * (ODD.length + 2)][];
        int rows = 0;
        for (int length : Edges.LENGTHS) {
            for (char odd : ODD) {
                changed[rows++] = row(length, 'a', odd);
            }
            changed[rows++] = row(length, '\u0161', 'a');
            changed[rows++] = row(length, '\u0161', '\uff61');
        }
        sweep("equals", (a, b, at) -> (a.equals(b) ? 1 : 0) + (b.equals(b.substring(0, at) + b.substring(at)) ? 2 : 0));
        sweep("compareTo", (a, b, at) -> a.compareTo(b) * 31 + b.compareTo(a) * 7 + b.substring(0, at).compareTo(a));
        sweep("hashCode", (a, b, at) -> b.hashCode() + b.substring(at).hashCode());
        sweep("indexOf char", (a, b, at) -> b.indexOf(ODD[at % ODD.length]) * 961 + b.indexOf('a', at) * 31
            + b.indexOf(b.isEmpty() ? 'x' : b.charAt(at)) + b.indexOf('c', 0, at) + b.indexOf('b', -5));
        sweep("indexOf string", (a, b, at) -> b.indexOf(b.substring(at)) * 961 + b.indexOf(b.substring(at / 2, at)) * 31
            + a.indexOf(b.substring(at / 2)) + b.indexOf("ab", at) * 7 + b.indexOf("", at + 200) + b.indexOf(a + "a"));
        sweep("lastIndexOf", (a, b, at) -> b.lastIndexOf('a', at) * 31 + b.lastIndexOf("bc"));
        sweep("regions", (a, b, at) -> (b.startsWith(a.substring(0, at)) ? 1 : 0)
            + (b.endsWith(a.substring(at)) ? 2 : 0)
            + (a.regionMatches(at / 2, b, at / 2, at - at / 2 + 1) ? 4 : 0));
        sweep("inflate", (a, b, at) -> {
            char[] chars = new char[b.length() + 4];
            b.getChars(at, b.length(), chars, 3);
            return Arrays.hashCode(chars) + new StringBuilder(a).append(b).insert(at, '語').toString().hashCode();
        });
        sweep("compress", (a, b, at) -> {
            char[] chars = b.toCharArray();
            String head = new String(chars, 0, at);
            return (head.equals(a.substring(0, at)) ? 1 : 0) + new String(chars, at, chars.length - at).hashCode();
        });
        sweep("encode", (a, b, at) -> Arrays.hashCode(b.getBytes(UTF_8)) + Arrays.hashCode(b.getBytes(ISO_8859_1))
            + US_ASCII.encode(b).hashCode());
        sweep("decode", (a, b, at) -> {
            byte[] bytes = b.getBytes(UTF_8);
            return new String(bytes, UTF_8).hashCode()
                + new String(bytes, at / 2, bytes.length - at, US_ASCII).hashCode();
        });
        sweep("charAt", (a, b, at) -> {
            try {
                StringBuilder builder = new StringBuilder(b);
                builder.setCharAt(at, '\u8081');
                return b.charAt(at) + builder.charAt(at) + b.charAt(at + 1) + b.charAt(at - 1);
            } catch (StringIndexOutOfBoundsException e) {
                return e.getMessage().hashCode();
            }
        });
    }
}
