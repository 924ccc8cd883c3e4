package execution;

import static support.Check.print;
import static support.Check.show;

import support.Edges;
import support.Sweep;

/** tableswitch and lookupswitch at the ends of the int range, and switches on strings and enums. */
public class Switches {
    enum Colour { RED, GREEN, BLUE }

    @SuppressWarnings("fallthrough")
    static int dense(int key) {
        int result = 0;
        switch (key) {
            case -2: result += 1;
            case -1: result += 2; break;
            case 0: return 100;
            default: result += 4;
            case 2: result += 8; break;
            case 3: result += 16;
        }
        return result;
    }

    static int lowest(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case Integer.MIN_VALUE + 1 -> 2;
            case Integer.MIN_VALUE + 2 -> 3;
            default -> 4;
        };
    }

    static int highest(int key) {
        return switch (key) {
            case Integer.MAX_VALUE - 2 -> 1;
            case Integer.MAX_VALUE - 1 -> 2;
            case Integer.MAX_VALUE -> 3;
            default -> 4;
        };
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -32769, -129 -> 2;
            case -1 -> 3;
            case 31, 32, 33 -> 4;
            case 255 -> 5;
            case 65536 -> 6;
            case 0x12345678 -> 7;
            case Integer.MAX_VALUE -> 8;
            default -> 9;
        };
    }

    static int onlyDefault(int key) {
        switch (key) {
            default: return key + 1;
        }
    }

    /** "Aa" and "BB" share a hash code. */
    static int text(String key) {
        return switch (key) {
            case "Aa" -> 1;
            case "BB" -> 2;
            case "" -> 3;
            case "日本" -> 4;
            default -> 5;
        };
    }

    static long underOperands(long base, Colour colour) {
        return base * 3 + switch (colour) {
            case RED -> 1;
            case GREEN -> base == 0 ? -1 : 10 / (int) base;
            case BLUE -> 3;
        };
    }

    public static void main(String[] args) {
        for (int key : Edges.INTS) {
            print(key, dense(key), lowest(key), highest(key), sparse(key), onlyDefault(key));
        }
        Sweep.ints("sums", (a, b) -> dense(a + b) + 32 * lowest(a + b) + 256 * highest(a + b) + 2048 * sparse(a + b));
        for (String key : new String[] {"Aa", "BB", "C#", "", "日本", null}) {
            show("text " + key, () -> text(key));
        }
        for (Colour colour : Colour.values()) {
            print(colour, underOperands(0, colour), underOperands(5, colour));
        }
    }
}
