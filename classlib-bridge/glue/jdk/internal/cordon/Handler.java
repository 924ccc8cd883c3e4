package jdk.internal.cordon;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import jdk.internal.reflect.MethodAccessor;
import jdk.internal.reflect.PlainCalls;

/** A guest's handler method, in any shape that AWS Lambda takes, with the way from bytes to its arguments and back. */
final class Handler {
    record Reply(byte[] body, boolean isJson) {}

    private enum Role { BODY, INPUT_STREAM, OUTPUT_STREAM, CONTEXT }

    private final MethodAccessor method;
    private final Role[] roles;
    private final Object instance;
    private final boolean returnsText;
    private Type bodyType;
    private LambdaContext contexts;

    private Handler(Class<?> type, Method method) throws ReflectiveOperationException {
        this.method = PlainCalls.of(method);
        roles = rolesOf(method);
        GenericType owner = GenericType.of(type);
        for (int index = 0; index < roles.length; index++) {
            if (roles[index] == Role.BODY) {
                bodyType = owner.resolve(method.getGenericParameterTypes()[index]);
            } else if (roles[index] == Role.CONTEXT) {
                contexts = new LambdaContext(method.getParameterTypes()[index]);
            }
        }
        Type resultType = owner.resolve(method.getGenericReturnType());
        returnsText = GenericType.of(resultType).raw() == String.class;
        Bean.prepare(resultType);
        if (bodyType != null) {
            Bean.prepare(bodyType);
        }
        instance = Modifier.isStatic(method.getModifiers()) ? null : construct(type);
    }

    /** Initializes the class that CLASS or CLASS::METHOD names, and makes its one instance. */
    static Handler load(String name) throws ReflectiveOperationException {
        int split = name.indexOf("::");
        String className = split < 0 ? name : name.substring(0, split);
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        Class<?> type = Class.forName(className, false, loader);
        if (!GenericType.isGuests(type)) {
            throw new IllegalArgumentException("the handler " + className + " is not a class of the class path");
        }
        String usual = Function.class.isAssignableFrom(type) ? "apply" : "handleRequest";
        Method method = choose(type, split < 0 ? usual : name.substring(split + 2));
        Class.forName(className, true, loader);
        return new Handler(type, method);
    }

    private static Object construct(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> constructor;
        try {
            constructor = type.getDeclaredConstructor();
        } catch (NoSuchMethodException e) {
            throw new NoSuchMethodException(
                    "the handler " + type.getName() + " needs a constructor without parameters");
        }
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    private static Method choose(Class<?> type, String name) throws NoSuchMethodException {
        Method best = null;
        for (Method method : type.getMethods()) {
            if (method.getName().equals(name) && GenericType.isGuests(method.getDeclaringClass())
                    && rolesOf(method) != null && (best == null || rank(method) > rank(best))) {
                best = method;
            }
        }
        if (best == null) {
            throw new NoSuchMethodException(type.getName() + " has no public method " + name
                    + " that takes at most an input, an OutputStream and a Context; name one as CLASS::METHOD");
        }
        return best;
    }

    /** As on Lambda: the most parameters, and then one that takes a Context. A bridge has lost its generic types. */
    private static int rank(Method method) {
        Role[] roles = rolesOf(method);
        boolean takesContext = roles.length > 0 && roles[roles.length - 1] == Role.CONTEXT;
        return (method.isBridge() ? 0 : 16) + 2 * roles.length + (takesContext ? 1 : 0);
    }

    /** Null if the method is no handler. */
    private static Role[] rolesOf(Method method) {
        Class<?>[] types = method.getParameterTypes();
        Role[] roles = new Role[types.length];
        int next = 0;
        if (next < types.length && types[next] != OutputStream.class && !LambdaContext.isContext(types[next])) {
            roles[next] = types[next] == InputStream.class ? Role.INPUT_STREAM : Role.BODY;
            next++;
        }
        if (next < types.length && types[next] == OutputStream.class) {
            roles[next++] = Role.OUTPUT_STREAM;
        }
        if (next < types.length && LambdaContext.isContext(types[next])) {
            roles[next++] = Role.CONTEXT;
        }
        return next == types.length ? roles : null;
    }

    Reply call(byte[] payload, boolean asLambda) throws ReflectiveOperationException {
        Object[] arguments = new Object[roles.length];
        ByteArrayOutputStream output = null;
        for (int index = 0; index < roles.length; index++) {
            Role role = roles[index];
            if (role == Role.BODY) {
                arguments[index] = decode(payload, asLambda);
            } else if (role == Role.INPUT_STREAM) {
                arguments[index] = new ByteArrayInputStream(payload);
            } else if (role == Role.OUTPUT_STREAM) {
                output = new ByteArrayOutputStream();
                arguments[index] = output;
            } else {
                arguments[index] = contexts.forThisCall();
            }
        }
        Object result = method.invoke(instance, arguments);
        return output != null ? new Reply(output.toByteArray(), false) : encode(result, asLambda);
    }

    private Object decode(byte[] payload, boolean asLambda) throws ReflectiveOperationException {
        if (bodyType == byte[].class) {
            return payload;
        }
        String text = new String(payload, StandardCharsets.UTF_8);
        if (bodyType == String.class && !asLambda) {
            return text;
        }
        return JsonBinder.bind(JsonParser.parse(text), bodyType, asLambda);
    }

    private Reply encode(Object result, boolean asLambda) throws ReflectiveOperationException {
        if (result instanceof byte[] bytes) {
            return new Reply(bytes, false);
        }
        if (!asLambda && (result instanceof String || returnsText)) {
            return new Reply(result == null ? new byte[0] : ((String) result).getBytes(StandardCharsets.UTF_8), false);
        }
        return new Reply(JsonWriter.write(result).getBytes(StandardCharsets.UTF_8), true);
    }
}
