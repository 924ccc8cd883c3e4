package classes;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static support.Check.print;
import static support.Check.show;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The boot layer, and a layer of generated modules whose reads and exports are enforced at link time. */
public class Layers {
    static final MethodTypeDesc RUN = MethodTypeDesc.of(ConstantDescs.CD_Object);

    /** Each class's run() calls that of the class named here; any other's returns a new Throwable. */
    static final Map<String, String> CALLS = Map.of(
        "app.UsesApi", "lib.api.Api", "app.UsesInternal", "lib.internal.Internal", "app.UsesInternalLater",
        "lib.internal.Internal", "app.UsesExtra", "extra.Extra", "app.UsesExtraLater", "extra.Extra");

    static byte[] generate(String name) {
        return ClassFile.of().build(ClassDesc.of(name), type -> type.withFlags(ACC_PUBLIC)
            .withMethodBody("run", RUN, ACC_PUBLIC | ACC_STATIC, code -> {
                if (CALLS.containsKey(name)) {
                    code.invokestatic(ClassDesc.of(CALLS.get(name)), "run", RUN);
                } else {
                    code.new_(ConstantDescs.CD_Throwable).dup()
                        .invokespecial(ConstantDescs.CD_Throwable, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void);
                }
                code.areturn();
            }));
    }

    static class Generated extends ModuleReference implements ModuleReader {
        Generated(ModuleDescriptor.Builder module) {
            super(module.build(), null);
        }

        @Override public Optional<URI> find(String path) { return Optional.empty(); }
        @Override public ModuleReader open() { return this; }
        @Override public Stream<String> list() { return Stream.empty(); }
        @Override public void close() {}

        @Override
        public Optional<InputStream> open(String path) {
            return Optional.of(new ByteArrayInputStream(generate(path.replace(".class", "").replace('/', '.'))));
        }
    }

    record Finder(Set<ModuleReference> findAll) implements ModuleFinder {
        @Override
        public Optional<ModuleReference> find(String name) {
            return findAll.stream().filter(module -> module.descriptor().name().equals(name)).findAny();
        }
    }

    public static void main(String[] args) throws Exception {
        Module base = Object.class.getModule();
        Module own = Layers.class.getModule();
        print(base, base.isExported("java.lang"), base.isExported("jdk.internal.misc", own), base.isOpen("java.lang"),
              own.isNamed(), own.canRead(base), int[].class.getModule(), java.sql.Date.class.getModule(),
              base.getLayer() == ModuleLayer.boot(), base.getDescriptor().requires());

        ModuleFinder finder = new Finder(Set.of(
            new Generated(ModuleDescriptor.newModule("app").requires("lib").exports("app")),
            new Generated(ModuleDescriptor.newModule("lib").version("1.2").exports("lib.api")
                              .packages(Set.of("lib.internal"))),
            new Generated(ModuleDescriptor.newModule("extra").exports("extra"))));
        ModuleLayer boot = ModuleLayer.boot();
        ModuleLayer.Controller controller = ModuleLayer.defineModulesWithOneLoader(
            boot.configuration().resolve(finder, ModuleFinder.of(), Set.of("app", "extra")), List.of(boot), null);
        ModuleLayer layer = controller.layer();
        Module app = layer.findModule("app").orElseThrow();
        Module lib = layer.findModule("lib").orElseThrow();
        Module extra = layer.findModule("extra").orElseThrow();
        print(app.canRead(lib), app.canRead(extra), lib.isExported("lib.internal", app));

        for (String name : List.of("app.UsesApi", "app.UsesInternal", "app.UsesExtra", "lib.internal.Internal")) {
            run(layer, name);
        }
        controller.addExports(lib, "lib.internal", app).addReads(app, extra);
        for (String name : List.of("app.UsesInternal", "app.UsesInternalLater", "app.UsesExtraLater")) {
            run(layer, name);
        }
    }

    static void run(ModuleLayer layer, String name) {
        show(name, () -> ((Throwable) layer.findLoader("app").loadClass(name).getMethod("run").invoke(null))
            .getStackTrace()[0]);
    }
}
