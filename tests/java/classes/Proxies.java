// stress: 1000
package classes;

import static support.Check.attempt;
import static support.Check.print;
import static support.Check.show;

import java.io.IOException;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.IntBinaryOperator;
import java.util.function.Supplier;

/** Dynamic proxies of public and package-private interfaces, and interfaces backed by a method handle. */
public class Proxies {
    public interface Service {
        long mix(byte b, char c, double d, int[] rest);
        int returns(Object result);
        void declared(Throwable thrown) throws IOException;

        default String greet(String name) {
            return "hello " + name + returns(1);
        }
    }

    interface Local {
        String local();
    }

    static Object proxy(Class<?>... interfaces) {
        return Proxy.newProxyInstance(Proxies.class.getClassLoader(), interfaces, (self, method, args) -> {
            print("called", method.getDeclaringClass().getSimpleName(), method.getName(), args);
            return switch (method.getName()) {
                case "mix" -> 1L << 40;
                case "returns" -> args[0];
                case "declared" -> throw (Throwable) args[0];
                case "greet" -> InvocationHandler.invokeDefault(self, method, args);
                case "hashCode" -> 17;
                default -> method.getName();
            };
        });
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Service service = (Service) proxy(Service.class, Supplier.class);
        print(service.mix((byte) -1, 'c', 0.5, new int[] {1}), service.greet("you"), service.hashCode(),
              service.toString(), ((Supplier<?>) service).get());
        show("wrong result", () -> service.returns("text"));
        show("null result", () -> service.returns(null));
        attempt("declared", () -> service.declared(new IOException("declared")));
        attempt("undeclared", () -> service.declared(new InterruptedException("undeclared")));
        Class<?> type = service.getClass();
        print(Proxy.isProxyClass(type), type.getModule().isNamed(), type.getSuperclass(), type.getInterfaces(),
              type == proxy(Service.class, Supplier.class).getClass());

        Local local = (Local) proxy(Local.class);
        print(local.local(), local.getClass().getPackageName(), local.getClass().getModule().isNamed());
        show("not an interface", () -> proxy(String.class));

        IntBinaryOperator max = MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class,
            MethodHandles.lookup().findStatic(Math.class, "max",
                                              MethodType.methodType(int.class, int.class, int.class)));
        print(max.applyAsInt(3, 9), MethodHandleProxies.isWrapperInstance(max));
    }
}
