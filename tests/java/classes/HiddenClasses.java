// stress: 500
package classes;

import static java.lang.invoke.MethodHandles.Lookup.ClassOption.NESTMATE;
import static java.lang.invoke.MethodHandles.Lookup.ClassOption.STRONG;
import static support.Check.print;
import static support.Check.show;

import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.function.Supplier;
import support.Check;
import support.Definer;

/** Hidden classes: naming, self-reference, nests, class data, and absence from traces. */
public class HiddenClasses {
    private static String secret = "secret";

    static class Template implements Supplier<Object> {
        static int instances;

        static {
            print("initializing a copy");
        }

        final int number = ++instances;

        @Override
        public Object get() {
            return new Object[] {number, Template.class == getClass(), new Throwable().getStackTrace()[0]};
        }

        static String peek() {
            return secret;
        }
    }

    static void inspect(Lookup lookup) throws Throwable {
        Class<?> hidden = lookup.lookupClass();
        String name = hidden.getName();
        print(hidden.isHidden(), name.substring(0, name.indexOf('/')), hidden.getCanonicalName(),
              hidden.getNestHost() == hidden, hidden.isNestmateOf(HiddenClasses.class), hidden.getPackageName(),
              hidden.arrayType().getComponentType() == hidden, hidden.describeConstable(),
              MethodHandles.classData(lookup, ConstantDescs.DEFAULT_NAME, Object.class));
        Supplier<?> instance = (Supplier<?>) lookup.findConstructor(hidden, MethodType.methodType(void.class)).invoke();
        print(instance.get(), instance instanceof Template);
        Check.fails(ClassNotFoundException.class, () -> Class.forName(name));
        Field number = hidden.getDeclaredField("number");
        number.setAccessible(true);
        Check.fails(IllegalAccessException.class, () -> number.setInt(instance, 5));
        try {
            print(lookup.findStatic(hidden, "peek", MethodType.methodType(String.class)).invoke());
        } catch (IllegalAccessError e) {
            print(e.getClass());
        }
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes = Definer.bytesOf(Template.class);
        Lookup lookup = MethodHandles.lookup();
        inspect(lookup.defineHiddenClass(bytes, true));
        inspect(lookup.defineHiddenClass(bytes, false, NESTMATE));
        inspect(lookup.defineHiddenClassWithClassData(bytes, "data", true, NESTMATE, STRONG));
        show("another package", () -> lookup.defineHiddenClass(Definer.bytesOf(Check.class), false));
        print("the original is untouched", Template.instances);
    }
}
