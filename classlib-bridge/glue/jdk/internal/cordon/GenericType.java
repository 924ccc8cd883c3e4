package jdk.internal.cordon;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;

/** A class with its type arguments, which are classes or of this kind in turn. An array's one argument is its element. */
record GenericType(Class<?> raw, Type[] arguments) implements Type {
    private static final Type[] NONE = {};

    /**
     * The glue is part of java.base, so its reflection passes every access check. It must therefore reach only into the
     * guest's own classes, whatever types the guest names.
     */
    static boolean isGuests(Class<?> type) {
        return !type.getModule().isNamed();
    }

    /** {@code type} is a class, or came from {@link #resolve}. */
    static GenericType of(Type type) {
        return type instanceof GenericType generic ? generic : new GenericType((Class<?>) type, NONE);
    }

    Type argument(int index) {
        return index < arguments.length ? arguments[index] : raw.isArray() ? raw.getComponentType() : Object.class;
    }

    /** Fills in the variables of a type that a member of this class, or of a supertype, declares. */
    Type resolve(Type type) {
        if (type instanceof Class<?>) {
            return type;
        }
        if (type instanceof ParameterizedType parameterized) {
            Type[] resolved = parameterized.getActualTypeArguments();
            for (int index = 0; index < resolved.length; index++) {
                resolved[index] = resolve(resolved[index]);
            }
            return new GenericType((Class<?>) parameterized.getRawType(), resolved);
        }
        if (type instanceof GenericArrayType array) {
            Type element = resolve(array.getGenericComponentType());
            return new GenericType(of(element).raw.arrayType(), new Type[] {element});
        }
        if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0]);
        }
        TypeVariable<?> variable = (TypeVariable<?>) type;
        Type value = valueOf(variable);
        if (value != null) {
            return value;
        }
        Type bound = variable.getBounds()[0];
        return bound instanceof ParameterizedType parameterized ? parameterized.getRawType() : resolve(bound);
    }

    private Type valueOf(TypeVariable<?> variable) {
        if (!(variable.getGenericDeclaration() instanceof Class<?> owner) || !owner.isAssignableFrom(raw)) {
            return null;
        }
        if (owner == raw) {
            for (int index = 0; index < arguments.length; index++) {
                if (raw.getTypeParameters()[index].equals(variable)) {
                    return arguments[index];
                }
            }
            return null;
        }
        Type parent = raw.getGenericSuperclass();
        Type value = parent == null ? null : of(resolve(parent)).valueOf(variable);
        for (Type implemented : raw.getGenericInterfaces()) {
            value = value != null ? value : of(resolve(implemented)).valueOf(variable);
        }
        return value;
    }
}
