package classes;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static support.Check.print;
import static support.Check.show;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VolatileCallSite;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import support.Definer;

/** invokedynamic and dynamic constants link once, remember a failure, and follow a call site's new target. */
public class CallSites {
    static final ClassDesc SELF = ClassDesc.of(CallSites.class.getName());
    static final DirectMethodHandleDesc LINK =
        ConstantDescs.ofCallsiteBootstrap(SELF, "link", CD_CallSite, CD_Object.arrayType());
    static final DirectMethodHandleDesc COMPUTE =
        ConstantDescs.ofConstantBootstrap(SELF, "compute", CD_Object, CD_Object.arrayType());

    static final MutableCallSite MUTABLE = new MutableCallSite(constant(1));
    static final VolatileCallSite VOLATILE = new VolatileCallSite(constant(10));
    static final SwitchPoint SWITCH = new SwitchPoint();
    static final MethodHandle VIA_MUTABLE = MUTABLE.dynamicInvoker();
    static final MethodHandle VIA_VOLATILE = VOLATILE.dynamicInvoker();
    static final MethodHandle VIA_SWITCH = SWITCH.guardWithTest(constant(100), constant(200));

    static MethodHandle constant(int value) {
        return MethodHandles.constant(int.class, value);
    }

    public static CallSite link(MethodHandles.Lookup caller, String name, MethodType type, Object... arguments) {
        print("link", caller.lookupClass(), name, type, arguments);
        return switch (name) {
            case "mutable" -> MUTABLE;
            case "throws" -> throw new IllegalStateException("no target");
            case "mistyped" -> new ConstantCallSite(MethodHandles.constant(long.class, 1L));
            default -> new ConstantCallSite(constant(arguments.length));
        };
    }

    public static Object compute(MethodHandles.Lookup caller, String name, Class<?> type, Object... arguments) {
        print("compute", name, type, arguments);
        if (name.equals("throws")) {
            throw new IllegalStateException("no value");
        }
        return arguments.length == 0 ? null : arguments[0];
    }

    static CodeBuilder call(CodeBuilder code, String name, ConstantDesc... arguments) {
        return code.invokedynamic(DynamicCallSiteDesc.of(LINK, name, MethodTypeDesc.of(CD_int), arguments));
    }

    static ConstantDesc dynamic(String name, ClassDesc type, ConstantDesc... arguments) {
        return DynamicConstantDesc.ofNamed(COMPUTE, name, type, arguments);
    }

    static Method twice(String label, ClassDesc result, Consumer<CodeBuilder> body) throws Exception {
        Method method = new Definer().define(ClassFile.of().build(ClassDesc.of("Generated"), type -> type
            .withFlags(ACC_PUBLIC).withMethodBody("run", MethodTypeDesc.of(result), ACC_PUBLIC | ACC_STATIC, body)))
            .getMethod("run");
        show(label, () -> method.invoke(null));
        try {
            print("again", method.invoke(null));
        } catch (InvocationTargetException e) {
            print("again", e.getCause());
        }
        return method;
    }

    /** The targets change while this loop, long since compiled, is running. */
    static long retargetWhileHot() throws Throwable {
        long total = 0;
        for (int i = 0; i < 30_000; i++) {
            total += (int) VIA_MUTABLE.invokeExact() + (int) VIA_VOLATILE.invokeExact()
                + (int) VIA_SWITCH.invokeExact();
            switch (i) {
                case 20_000 -> MUTABLE.setTarget(constant(2));
                case 23_000 -> VOLATILE.setTarget(constant(20));
                case 26_000 -> SwitchPoint.invalidateAll(new SwitchPoint[] {SWITCH});
                default -> total++;
            }
        }
        return total;
    }

    public static void main(String[] args) throws Throwable {
        ConstantDesc handle = MethodHandleDesc.ofField(DirectMethodHandleDesc.Kind.STATIC_GETTER,
                                                       ConstantDescs.CD_Integer, "SIZE", CD_int);
        twice("arguments", CD_int, code -> call(code, "constant", 1, 2L, 3f, 4d, "five", SELF.arrayType(),
            MethodTypeDesc.of(CD_long, SELF), handle, dynamic("inner", CD_int, 9)).ireturn());
        twice("one entry, two sites", CD_int, code -> call(call(code, "shared", 1), "shared", 1).iadd().ireturn());
        twice("throws", CD_int, code -> call(code, "throws").ireturn());
        twice("mistyped", CD_int, code -> call(code, "mistyped").ireturn());
        Method mutable = twice("mutable", CD_int, code -> call(code, "mutable").ireturn());
        print(retargetWhileHot(), mutable.invoke(null));

        ConstantDesc wide = dynamic("wide", CD_long, 1L << 40);
        twice("long", CD_long, code -> code.ldc(wide).ldc(wide).ladd().lreturn());
        twice("null", CD_Object, code -> code.ldc(dynamic("nothing", CD_Object)).areturn());
        twice("nested", CD_Object, code -> code.ldc(dynamic("outer", CD_Object, wide)).areturn());
        twice("throws", CD_Object, code -> code.ldc(dynamic("throws", CD_Object)).areturn());
        twice("mistyped", CD_Object, code -> code.ldc(dynamic("text", SELF, "text")).areturn());
        twice("handle", CD_Object, code -> code.ldc(handle).areturn());
        twice("type", CD_Object, code -> code.ldc(MethodTypeDesc.of(SELF, CD_int)).areturn());
    }
}
