package jdk.internal.cordon;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.Date;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** A handler's result as JSON. As on Lambda, a property that is null is left out; a map keeps its nulls. */
final class JsonWriter {
    private final StringBuilder out = new StringBuilder(256);

    private JsonWriter() {}

    static String write(Object value) throws ReflectiveOperationException {
        JsonWriter writer = new JsonWriter();
        writer.value(value, 1);
        return writer.out.toString();
    }

    private void value(Object value, int depth) throws ReflectiveOperationException {
        if (depth > JsonParser.MOST_DEPTH) {
            throw new IllegalArgumentException("the result contains itself, or is nested more than "
                    + JsonParser.MOST_DEPTH + " deep");
        }
        if (value instanceof String text) {
            string(text);
        } else if (value == null || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof Number number) {
            number(number);
        } else if (value instanceof Map<?, ?> map) {
            out.append('{');
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                member(entry.getKey() instanceof Enum<?> key ? key.name() : String.valueOf(entry.getKey()),
                        entry.getValue(), depth);
            }
            close('}');
        } else if (value instanceof Iterable<?> elements) {
            out.append('[');
            for (Object element : elements) {
                element(element, depth);
            }
            close(']');
        } else if (value instanceof Enum<?> constant) {
            string(constant.name());
        } else if (value instanceof byte[] bytes) {
            string(Base64.getEncoder().encodeToString(bytes));
        } else if (value.getClass().isArray()) {
            out.append('[');
            for (int index = 0; index < Array.getLength(value); index++) {
                element(Array.get(value, index), depth);
            }
            close(']');
        } else if (Bean.isJodaTime(value.getClass())) {
            string(value.toString());
        } else if (GenericType.isGuests(value.getClass())) {
            bean(value, depth);
        } else if (value instanceof Optional<?> optional) {
            value(optional.orElse(null), depth + 1);
        } else if (value instanceof ByteBuffer buffer) {
            string(StandardCharsets.US_ASCII.decode(Base64.getEncoder().encode(buffer.duplicate())).toString());
        } else if (value instanceof Date date) {
            out.append(date.getTime());
        } else if (value instanceof CharSequence || value instanceof Character || value instanceof UUID
                || value instanceof URI || value instanceof Temporal || value instanceof Duration) {
            string(value.toString());
        } else {
            throw new IllegalArgumentException(value.getClass().getName() + " has no JSON form");
        }
    }

    private void bean(Object instance, int depth) throws ReflectiveOperationException {
        Bean bean = Bean.of(instance.getClass());
        out.append('{');
        for (Bean.Property property : bean.properties) {
            Object value = property.isReadable() ? property.get(instance) : null;
            if (bean.hasDatesInSeconds && value instanceof Date date) {
                value = BigDecimal.valueOf(date.getTime(), 3);
            }
            if (value != null) {
                member(property.name, value, depth);
            }
        }
        close('}');
    }

    private void member(String name, Object value, int depth) throws ReflectiveOperationException {
        string(name);
        out.append(':');
        element(value, depth);
    }

    private void element(Object value, int depth) throws ReflectiveOperationException {
        value(value, depth + 1);
        out.append(',');
    }

    private void close(char bracket) {
        if (out.charAt(out.length() - 1) == ',') {
            out.setLength(out.length() - 1);
        }
        out.append(bracket);
    }

    private void number(Number number) {
        if ((number instanceof Double || number instanceof Float) && !Double.isFinite(number.doubleValue())) {
            string(number.toString());
        } else {
            out.append(number);
        }
    }

    private void string(String text) {
        out.append('"');
        int start = 0;
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            if (next >= ' ' && next != '"' && next != '\\') {
                continue;
            }
            out.append(text, start, index).append('\\');
            start = index + 1;
            int simple = "\"\\\b\f\n\r\t".indexOf(next);
            if (simple >= 0) {
                out.append("\"\\bfnrt".charAt(simple));
            } else {
                out.append(next < 0x10 ? "u000" : "u00").append(Integer.toHexString(next));
            }
        }
        out.append(text, start, text.length()).append('"');
    }
}
