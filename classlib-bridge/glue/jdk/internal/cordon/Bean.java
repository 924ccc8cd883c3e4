package jdk.internal.cordon;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import jdk.internal.misc.Unsafe;
import jdk.internal.reflect.ConstructorAccessor;
import jdk.internal.reflect.FieldAccessor;
import jdk.internal.reflect.MethodAccessor;
import jdk.internal.reflect.PlainCalls;
import jdk.internal.reflect.ReflectionFactory;

/** The properties of a guest's class: a record's components, or public fields, getters and setters. */
final class Bean {
    static final class Property {
        String name;
        Type type; // Null if it cannot be set.
        private Field field;
        private Method getter;
        private Method setter;
        private FieldAccessor fieldAccess;
        private MethodAccessor getterCall;
        private MethodAccessor setterCall;

        private Property(String name) {
            this.name = name;
        }

        private void complete() {
            getterCall = getter == null ? null : PlainCalls.of(getter);
            setterCall = setter == null ? null : PlainCalls.of(setter);
            if (field != null && (getter == null || setter == null)) {
                fieldAccess = ReflectionFactory.getReflectionFactory().newFieldAccessor(field, true);
            }
        }

        boolean isReadable() {
            return getter != null || (field != null && Modifier.isPublic(field.getModifiers()));
        }

        Object get(Object bean) throws ReflectiveOperationException {
            return getter != null ? getterCall.invoke(bean, NOTHING) : fieldAccess.get(bean);
        }

        void set(Object bean, Object value) throws ReflectiveOperationException {
            if (setter != null) {
                setterCall.invoke(bean, new Object[] {value});
            } else {
                fieldAccess.set(bean, value);
            }
        }
    }

    private static final Object[] NOTHING = {};
    private static final Map<Class<?>, Bean> KNOWN = new HashMap<>();

    final List<Property> properties = new ArrayList<>();
    final boolean hasDatesInSeconds; // As Lambda's events of Kinesis and DynamoDB do.
    private final Map<String, Property> byName = new LinkedHashMap<>();
    private final Class<?> type;
    private final ConstructorAccessor constructor; // Null if it has none that suits.

    private Bean(Class<?> type) {
        this.type = type;
        hasDatesInSeconds = type.getName().startsWith("com.amazonaws.services.lambda.runtime.events.");
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                Property property = property(component.getName());
                property.getter = component.getAccessor();
                property.type = component.getGenericType();
            }
        } else {
            addFields(type);
            addMethods();
        }
        for (Property property : byName.values()) {
            if (property.isReadable() || property.setter != null) {
                property.complete();
                properties.add(property);
            }
        }
        constructor = findConstructor();
    }

    /** Looks into every class that a value of the type is declared to hold, so that no call has to. */
    static void prepare(Type type) {
        GenericType generic = GenericType.of(type);
        Class<?> raw = generic.raw();
        for (Type argument : generic.arguments()) {
            prepare(argument);
        }
        if (raw.isArray()) {
            prepare(raw.getComponentType());
        } else if (raw.isEnum()) {
            raw.getEnumConstants();
        } else if (GenericType.isGuests(raw) && !KNOWN.containsKey(raw) && !Map.class.isAssignableFrom(raw)
                && !Iterable.class.isAssignableFrom(raw) && !isJodaTime(raw)) {
            try {
                for (Property property : of(raw).properties) {
                    Type held = property.type != null ? property.type : property.getter.getGenericReturnType();
                    prepare(generic.resolve(held));
                }
            } catch (NoClassDefFoundError | TypeNotPresentException e) {
                return; // The call that has such a value fails, and no other.
            }
        }
    }

    /** Lambda's events hold such values, which travel as text. A shaded jar gives the package a prefix. */
    static boolean isJodaTime(Class<?> type) {
        return type.getName().contains("org.joda.time.");
    }

    static Bean of(Class<?> type) {
        Bean bean = KNOWN.get(type);
        if (bean == null) {
            if (!GenericType.isGuests(type)) {
                throw new IllegalArgumentException(type.getName() + " has no JSON form");
            }
            bean = new Bean(type);
            KNOWN.put(type, bean);
        }
        return bean;
    }

    private Property property(String name) {
        Property property = byName.get(name);
        if (property == null) {
            property = new Property(name);
            byName.put(name, property);
        }
        return property;
    }

    /** A field that is not public gives its property a place in the order, and a way to be set without a setter. */
    private void addFields(Class<?> owner) {
        if (owner == null || !GenericType.isGuests(owner)) {
            return;
        }
        addFields(owner.getSuperclass());
        for (Field field : owner.getDeclaredFields()) {
            if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0 && !field.isSynthetic()) {
                Property property = property(field.getName());
                property.field = field;
                property.type = field.getGenericType();
            }
        }
    }

    private void addMethods() {
        Map<String, Method> sorted = new TreeMap<>();
        for (Method method : type.getMethods()) {
            if (GenericType.isGuests(method.getDeclaringClass()) && !Modifier.isStatic(method.getModifiers())) {
                // A bridge comes first, and so counts only where it is all there is.
                sorted.put(method.getName() + (method.isBridge() ? " 0" : " 1") + method, method);
            }
        }
        for (Method method : sorted.values()) {
            String name = method.getName();
            int count = method.getParameterCount();
            if (count == 1 && name.startsWith("set") && name.length() > 3) {
                Property property = accessedBy(method, 3);
                if (property.setter == null || property.setter.isBridge()
                        || (property.getter != null
                                && property.getter.getReturnType() == method.getParameterTypes()[0])) {
                    property.setter = method;
                    property.type = method.getGenericParameterTypes()[0];
                }
            } else if (count == 0 && name.startsWith("get") && name.length() > 3
                    && method.getReturnType() != void.class) {
                accessedBy(method, 3).getter = method;
            } else if (count == 0 && name.startsWith("is") && name.length() > 2
                    && (method.getReturnType() == boolean.class || method.getReturnType() == Boolean.class)) {
                accessedBy(method, 2).getter = method;
            }
        }
    }

    /** As in JavaBeans and on Lambda, getName is name and getURL is URL. That one's field may be called url. */
    private Property accessedBy(Method method, int prefix) {
        String rest = method.getName().substring(prefix);
        int capitals = 0;
        while (capitals < rest.length() && Character.isUpperCase(rest.charAt(capitals))) {
            capitals++;
        }
        String lowered = rest.substring(0, capitals).toLowerCase(Locale.ROOT) + rest.substring(capitals);
        String name = capitals > 1 ? rest : lowered;
        Property property = property(byName.containsKey(lowered) && !byName.containsKey(name) ? lowered : name);
        property.name = name;
        return property;
    }

    private ConstructorAccessor findConstructor() {
        Class<?>[] types = new Class<?>[type.isRecord() ? properties.size() : 0];
        for (int index = 0; index < types.length; index++) {
            types[index] = properties.get(index).getter.getReturnType();
        }
        try {
            return Instantiation.isConcrete(type) ? PlainCalls.of(type.getDeclaredConstructor(types)) : null;
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    /**
     * A record takes its components; any other class takes nothing. One without such a constructor, like the parts of
     * Lambda's S3 event, starts with every field zero.
     */
    Object construct(Object... components) throws ReflectiveOperationException {
        if (constructor != null) {
            return constructor.newInstance(components);
        }
        if (!Instantiation.maySkipConstructors(type)) {
            throw new NoSuchMethodException(type.getName()
                    + " must be concrete and have a constructor without parameters, to be read from JSON");
        }
        return Unsafe.getUnsafe().allocateInstance(type);
    }
}
