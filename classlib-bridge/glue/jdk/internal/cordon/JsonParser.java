package jdk.internal.cordon;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * RFC 8259 text to maps, lists, strings, booleans, null and numbers. A number with a point or an exponent is a
 * BigDecimal, and any other the first of Integer, Long and BigInteger that holds it.
 */
final class JsonParser {
    static final int MOST_DEPTH = 500;
    private static final int LONGEST_NUMBER = 1000;
    private static final int LONGEST_SURE_LONG = 18;

    private final String text;
    private int position;

    private JsonParser(String text) {
        this.text = text;
        position = text.startsWith("\uFEFF") ? 1 : 0;
    }

    /** A blank text is null. */
    static Object parse(String text) {
        JsonParser parser = new JsonParser(text);
        Object value = parser.peek() < 0 ? null : parser.value(1);
        if (parser.peek() >= 0) {
            throw parser.expected("the end");
        }
        return value;
    }

    private IllegalArgumentException expected(String what) {
        return new IllegalArgumentException("the body is not JSON: expected " + what + " at character " + position);
    }

    private int current() {
        return position < text.length() ? text.charAt(position) : -1;
    }

    private int peek() {
        int next = current();
        while (next == ' ' || next == '\n' || next == '\r' || next == '\t') {
            position++;
            next = current();
        }
        return next;
    }

    private boolean take(char wanted) {
        boolean found = peek() == wanted;
        position += found ? 1 : 0;
        return found;
    }

    private void require(char wanted) {
        if (!take(wanted)) {
            throw expected("'" + wanted + "'");
        }
    }

    private Object value(int depth) {
        if (depth > MOST_DEPTH) {
            throw new IllegalArgumentException("the body is nested more than " + MOST_DEPTH + " deep");
        }
        return switch (peek()) {
            case '{' -> object(depth);
            case '[' -> array(depth);
            case '"' -> string();
            case 't' -> word("true", Boolean.TRUE);
            case 'f' -> word("false", Boolean.FALSE);
            case 'n' -> word("null", null);
            default -> number();
        };
    }

    private Object word(String word, Object value) {
        if (!text.startsWith(word, position)) {
            throw expected("a value");
        }
        position += word.length();
        return value;
    }

    private Map<String, Object> object(int depth) {
        Map<String, Object> members = new LinkedHashMap<>();
        require('{');
        if (!take('}')) {
            do {
                String name = string();
                require(':');
                members.put(name, value(depth + 1));
            } while (take(','));
            require('}');
        }
        return members;
    }

    private List<Object> array(int depth) {
        List<Object> elements = new ArrayList<>();
        require('[');
        if (!take(']')) {
            do {
                elements.add(value(depth + 1));
            } while (take(','));
            require(']');
        }
        return elements;
    }

    private String string() {
        require('"');
        StringBuilder unescaped = null;
        for (int start = position; ; ) {
            int next = current();
            if (next < ' ') {
                throw expected("the end of the string");
            }
            position++;
            if (next == '"') {
                return unescaped == null
                        ? text.substring(start, position - 1)
                        : unescaped.append(text, start, position - 1).toString();
            }
            if (next == '\\') {
                unescaped = unescaped == null ? new StringBuilder() : unescaped;
                unescaped.append(text, start, position - 1).append(escape());
                start = position;
            }
        }
    }

    private char escape() {
        int simple = "\"\\/bfnrt".indexOf(current());
        if (simple < 0 && current() != 'u') {
            throw expected("an escape");
        }
        position++;
        if (simple >= 0) {
            return "\"\\/\b\f\n\r\t".charAt(simple);
        }
        int unit = 0;
        for (int count = 0; count < 4; count++, position++) {
            int digit = current() < 0x80 ? Character.digit(current(), 16) : -1;
            if (digit < 0) {
                throw expected("a hexadecimal digit");
            }
            unit = unit << 4 | digit;
        }
        return (char) unit;
    }

    private void digits(String what) {
        int start = position;
        while (current() >= '0' && current() <= '9') {
            position++;
        }
        if (position == start) {
            throw expected(what);
        }
    }

    private Number number() {
        int start = position;
        position += current() == '-' ? 1 : 0;
        if (current() == '0') {
            position++;
        } else {
            digits("a value");
        }
        int wholeEnd = position;
        if (current() == '.') {
            position++;
            digits("a digit");
        }
        if (current() == 'e' || current() == 'E') {
            position++;
            position += current() == '+' || current() == '-' ? 1 : 0;
            digits("a digit");
        }
        if (position - start > LONGEST_NUMBER) {
            throw expected("a number of at most " + LONGEST_NUMBER + " characters");
        }
        if (position > wholeEnd) {
            return new BigDecimal(text.substring(start, position));
        }
        if (position - start > LONGEST_SURE_LONG) {
            BigInteger whole = new BigInteger(text.substring(start, position));
            return whole.bitLength() < Long.SIZE ? (Number) whole.longValue() : whole;
        }
        long value = Long.parseLong(text, start, position, 10);
        return value == (int) value ? (Number) Integer.valueOf((int) value) : (Number) Long.valueOf(value);
    }
}
