package jdk.internal.cordon;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;

/** Implements AWS Lambda's Context and LambdaLogger, whose interfaces come from the guest's own jar. */
final class LambdaContext {
    private final Class<?> contextType;
    private final Object logger;

    LambdaContext(Class<?> contextType) {
        this.contextType = contextType;
        logger = implement(loggerType(contextType), new Logger());
        forThisCall(); // Makes the proxy class before any call has to.
    }

    static boolean isContext(Class<?> type) {
        return type.getName().equals("com.amazonaws.services.lambda.runtime.Context");
    }

    private static Class<?> loggerType(Class<?> contextType) {
        try {
            return contextType.getMethod("getLogger").getReturnType();
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    Object forThisCall() {
        return implement(contextType, new Call(FunctionRunner.requestId(), FunctionRunner.deadline()));
    }

    private static Object implement(Class<?> type, InvocationHandler handler) {
        if (type == null || !GenericType.isGuests(type)) {
            return null;
        }
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private static Object asObject(Object proxy, String name, Object[] arguments) {
        return switch (name) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> proxy.getClass().getInterfaces()[0].getName();
            default -> null;
        };
    }

    private static final class Logger implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            if (!method.getName().equals("log")) {
                return asObject(proxy, method.getName(), arguments);
            }
            String text = arguments[0] instanceof byte[] bytes
                    ? new String(bytes, StandardCharsets.UTF_8)
                    : String.valueOf(arguments[0]);
            System.out.print(text.endsWith("\n") ? text : text + "\n");
            return null;
        }
    }

    private final class Call implements InvocationHandler {
        private final String requestId;
        private final long deadline;

        Call(String requestId, long deadline) {
            this.requestId = requestId;
            this.deadline = deadline;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return switch (method.getName()) {
                case "getAwsRequestId" -> requestId;
                case "getLogger" -> logger;
                case "getRemainingTimeInMillis" ->
                    Math.clamp(deadline - System.currentTimeMillis(), 0, Integer.MAX_VALUE);
                case "getFunctionName" -> variable("FUNCTION_NAME");
                case "getFunctionVersion" -> variable("FUNCTION_VERSION");
                case "getMemoryLimitInMB" -> Integer.valueOf(variable("FUNCTION_MEMORY_SIZE"));
                case "getLogGroupName" -> variable("LOG_GROUP_NAME");
                case "getLogStreamName" -> variable("LOG_STREAM_NAME");
                case "getInvokedFunctionArn" ->
                    "arn:aws:lambda:local:000000000000:function:" + variable("FUNCTION_NAME");
                default -> asObject(proxy, method.getName(), arguments);
            };
        }

        private static String variable(String name) {
            return System.getenv("AWS_LAMBDA_" + name);
        }
    }
}
