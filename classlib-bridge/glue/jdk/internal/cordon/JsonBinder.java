package jdk.internal.cordon;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.reflect.PlainCalls;
import sun.invoke.util.Wrapper;

/** Turns what JsonParser gives into a handler's types. As on Lambda, unknown members are ignored. */
final class JsonBinder {
    private static final int MOST_WHOLE_DIGITS = 1000;

    private final boolean coerces;

    private JsonBinder(boolean coerces) {
        this.coerces = coerces;
    }

    /** With {@code coerces}, it takes the values that Lambda would, though they do not suit their types. */
    static Object bind(Object value, Type type, boolean coerces) throws ReflectiveOperationException {
        return new JsonBinder(coerces).bind(value, type, "the body");
    }

    private Object bind(Object value, Type type, String place) throws ReflectiveOperationException {
        GenericType generic = GenericType.of(type);
        Class<?> raw = generic.raw();
        if (raw == Optional.class) {
            return Optional.ofNullable(bind(value, generic.argument(0), place));
        }
        if (value == null || raw == Void.class) {
            return raw.isPrimitive() ? Array.get(Array.newInstance(raw, 1), 0) : null;
        }
        Object bound;
        if (value instanceof Map<?, ?> members) {
            bound = bindObject(members, generic, place);
        } else if (value instanceof List<?> elements) {
            bound = bindArray(elements, generic, place);
        } else {
            try {
                bound = bindScalar(value, raw.isPrimitive() ? Wrapper.asWrapperType(raw) : raw);
            } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
                bound = null;
            }
        }
        return bound != null ? bound : bindMisfit(value, generic, place);
    }

    private Object bindMisfit(Object value, GenericType type, String place) throws ReflectiveOperationException {
        Class<?> raw = type.raw();
        boolean holdsElements = (raw.isArray() && raw != byte[].class) || Collection.class.isAssignableFrom(raw);
        if (coerces && (value.equals("") || value.equals(List.of()) || (raw.isEnum() && value instanceof String))) {
            return bind(null, type, place);
        }
        if (coerces && value instanceof BigDecimal number && number.scale() > 0 && number.scale() <= MOST_WHOLE_DIGITS
                && !holdsElements) {
            return bind(number.setScale(0, RoundingMode.DOWN), type, place);
        }
        if (coerces && value instanceof List<?> elements && elements.size() == 1 && !holdsElements) {
            return bind(elements.get(0), type, place);
        }
        Object wrapped = coerces && holdsElements ? bindArray(List.of(value), type, place) : null;
        if (wrapped == null) {
            String found = value instanceof Map ? "an object" : value instanceof List ? "an array" : "'" + value + "'";
            throw new IllegalArgumentException(
                    place + " is " + found + ", which cannot be read as " + raw.getTypeName());
        }
        return wrapped;
    }

    // Each of the methods below returns null if the value does not suit the type.

    private Object bindObject(Map<?, ?> members, GenericType type, String place)
            throws ReflectiveOperationException {
        Class<?> raw = type.raw();
        if (GenericType.isGuests(raw) && !raw.isArray() && !raw.isEnum() && !Map.class.isAssignableFrom(raw)) {
            return bindBean(members, type);
        }
        Map<Object, Object> map = raw.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>()
                : raw.isAssignableFrom(TreeMap.class) ? new TreeMap<>()
                : raw.isAssignableFrom(ConcurrentHashMap.class) ? new ConcurrentHashMap<>() : null;
        if (map != null) {
            for (Map.Entry<?, ?> member : members.entrySet()) {
                map.put(bind(member.getKey(), type.argument(0), place),
                        bind(member.getValue(), type.argument(1), (String) member.getKey()));
            }
        }
        return map;
    }

    private Object bindBean(Map<?, ?> members, GenericType type) throws ReflectiveOperationException {
        Bean bean = Bean.of(type.raw());
        if (type.raw().isRecord()) {
            Object[] components = new Object[bean.properties.size()];
            for (int index = 0; index < components.length; index++) {
                Bean.Property property = bean.properties.get(index);
                Object member = members.get(keyOf(members, property.name));
                components[index] = bind(member, type.resolve(property.type), property.name);
            }
            return bean.construct(components);
        }
        Object instance = bean.construct();
        for (Bean.Property property : bean.properties) {
            Object key = property.type == null ? null : keyOf(members, property.name);
            if (key != null) {
                Object member = members.get(key);
                if (property.type == Date.class && member instanceof Number seconds && bean.hasDatesInSeconds) {
                    member = Math.round(seconds.doubleValue() * 1000);
                }
                property.set(instance, bind(member, type.resolve(property.type), property.name));
            }
        }
        return instance;
    }

    /** Lambda's events spell some names with a capital or a hyphen, such as Records and detail-type. */
    private static Object keyOf(Map<?, ?> members, String name) {
        if (members.containsKey(name)) {
            return name;
        }
        for (Object key : members.keySet()) {
            if (name.equalsIgnoreCase(((String) key).replace("-", ""))) {
                return key;
            }
        }
        return null;
    }

    private Object bindArray(List<?> elements, GenericType type, String place)
            throws ReflectiveOperationException {
        Class<?> raw = type.raw();
        if (raw.isArray()) {
            Object array = Array.newInstance(raw.getComponentType(), elements.size());
            for (int index = 0; index < elements.size(); index++) {
                Array.set(array, index, bind(elements.get(index), type.argument(0), place));
            }
            return array;
        }
        Collection<Object> collection = raw.isAssignableFrom(ArrayList.class) ? new ArrayList<>()
                : raw.isAssignableFrom(LinkedHashSet.class) ? new LinkedHashSet<>()
                : raw.isAssignableFrom(TreeSet.class) ? new TreeSet<>()
                : raw.isAssignableFrom(LinkedList.class) ? new LinkedList<>() : null;
        if (collection != null) {
            for (Object element : elements) {
                collection.add(bind(element, type.argument(0), place));
            }
        }
        return collection;
    }

    private static Object bindScalar(Object value, Class<?> type) throws ReflectiveOperationException {
        if (type.isInstance(value)) {
            return value instanceof BigDecimal number && type != BigDecimal.class ? (Object) number.doubleValue() : value;
        }
        String text = value.toString();
        if (type.isEnum() && (GenericType.isGuests(type) || type.getModule().isExported(type.getPackageName()))) {
            for (Object constant : type.getEnumConstants()) {
                if (((Enum<?>) constant).name().equals(text)) {
                    return constant;
                }
            }
        }
        return switch (type.getName()) {
            case "java.lang.String" -> text;
            case "java.lang.Boolean" ->
                text.equals("true") ? Boolean.TRUE : text.equals("false") ? Boolean.FALSE : null;
            case "java.lang.Character" -> text.length() == 1 ? Character.valueOf(text.charAt(0)) : null;
            case "java.lang.Byte" -> new BigDecimal(text).byteValueExact();
            case "java.lang.Short" -> new BigDecimal(text).shortValueExact();
            case "java.lang.Integer" -> new BigDecimal(text).intValueExact();
            case "java.lang.Long" ->
                value instanceof Integer small ? small.longValue() : new BigDecimal(text).longValueExact();
            case "java.lang.Float" -> Float.valueOf(text);
            case "java.lang.Double" -> Double.valueOf(text);
            case "java.math.BigDecimal" -> new BigDecimal(text);
            case "java.math.BigInteger" -> whole(new BigDecimal(text));
            case "[B" -> value instanceof String ? Base64.getDecoder().decode(text) : null;
            case "java.nio.ByteBuffer" ->
                value instanceof String ? ByteBuffer.wrap(Base64.getDecoder().decode(text)) : null;
            case "java.util.Date" -> value instanceof String
                    ? Date.from(Dates.parse(text)) : new Date(new BigDecimal(text).longValueExact());
            case "java.net.URI" -> URI.create(text);
            case "java.util.UUID" -> UUID.fromString(text);
            case "java.time.Duration" -> Duration.parse(text);
            case "java.time.Instant" ->
                value instanceof String ? Instant.parse(text) : afterEpoch(new BigDecimal(text));
            case "java.time.LocalDate" -> LocalDate.parse(text);
            case "java.time.LocalDateTime" -> LocalDateTime.parse(text);
            case "java.time.LocalTime" -> LocalTime.parse(text);
            case "java.time.OffsetDateTime" -> OffsetDateTime.parse(text);
            case "java.time.ZonedDateTime" -> ZonedDateTime.parse(text);
            default -> value instanceof String && GenericType.isGuests(type) ? fromText(text, type) : null;
        };
    }

    /** A date may lack its time or its offset, which is then UTC, and an offset may lack its colon. */
    private static final class Dates {
        private static final DateTimeFormatter FORMAT = new DateTimeFormatterBuilder()
                .append(DateTimeFormatter.ISO_LOCAL_DATE)
                .optionalStart().appendLiteral('T').append(DateTimeFormatter.ISO_LOCAL_TIME).optionalEnd()
                .appendPattern("[XXX][XX]")
                .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
                .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
                .toFormatter(Locale.ROOT)
                .withResolverStyle(ResolverStyle.STRICT);

        private Dates() {}

        static Instant parse(String text) {
            return OffsetDateTime.parse(text, FORMAT).toInstant();
        }
    }

    private static Instant afterEpoch(BigDecimal seconds) {
        BigInteger nanoseconds = whole(seconds.scaleByPowerOfTen(9));
        if (nanoseconds == null) {
            return null;
        }
        BigInteger[] parts = nanoseconds.divideAndRemainder(BigInteger.TEN.pow(9));
        return Instant.ofEpochSecond(parts[0].longValueExact(), parts[1].longValue());
    }

    /** For a class such as Joda-Time's DateTime, which Lambda's events use. */
    private static Object fromText(String text, Class<?> type) throws ReflectiveOperationException {
        for (Method method : type.getDeclaredMethods()) {
            if (List.of("parse", "valueOf", "fromString").contains(method.getName()) && method.getReturnType() == type
                    && Modifier.isStatic(method.getModifiers()) && Modifier.isPublic(method.getModifiers())
                    && Arrays.equals(method.getParameterTypes(), new Class<?>[] {String.class})) {
                return type.isEnum() ? null : PlainCalls.of(method).invoke(null, new Object[] {text});
            }
        }
        return null;
    }

    /** A short exponent could otherwise ask for a billion digits. */
    private static BigInteger whole(BigDecimal number) {
        return Math.abs((long) number.scale()) > MOST_WHOLE_DIGITS ? null : number.toBigIntegerExact();
    }
}
