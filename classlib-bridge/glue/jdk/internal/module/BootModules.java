package jdk.internal.module;

import java.lang.module.ModuleDescriptor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The modules of the boot layer: the JDK's default set, less those that are not on the allow list. What is left out
 * reaches into the VM (agents, debuggers, JFR, JVMCI) or needs one that does. This runs before lambdas work.
 */
final class BootModules implements SystemModules {
    /** Beside these, every java.* module is allowed. No module here requires one that is not. */
    private static final Set<String> ALLOWED = Set.of("jdk.accessibility", "jdk.charsets", "jdk.compiler",
            "jdk.crypto.cryptoki", "jdk.crypto.ec", "jdk.dynalink", "jdk.httpserver", "jdk.internal.ed",
            "jdk.internal.le", "jdk.internal.md", "jdk.internal.opt", "jdk.jartool", "jdk.javadoc", "jdk.jdeps",
            "jdk.jsobject", "jdk.localedata", "jdk.management", "jdk.naming.dns", "jdk.naming.rmi", "jdk.net",
            "jdk.nio.mapmode", "jdk.sctp", "jdk.security.auth", "jdk.security.jgss", "jdk.unsupported",
            "jdk.unsupported.desktop", "jdk.xml.dom", "jdk.zipfs");

    private final SystemModules all;
    private final ModuleDescriptor[] descriptors;

    private BootModules(SystemModules all) {
        this.all = all;
        this.descriptors = all.moduleDescriptors();
    }

    /** Replaces SystemModuleFinders.systemModules. A run never has a main module. */
    static SystemModules systemModules(String mainModule) {
        SystemModules defaults = SystemModulesMap.defaultSystemModules();
        if (defaults == null) {
            throw new InternalError("the JDK was linked without its table of system modules");
        }
        return new BootModules(defaults);
    }

    private static boolean isAllowed(String name) {
        return name.startsWith("java.") || ALLOWED.contains(name);
    }

    /** The JDK gives its facts as parallel arrays, in the order of the descriptors. */
    private <T> T[] allowed(T[] facts) {
        T[] kept = facts.clone();
        int count = 0;
        for (int i = 0; i < facts.length; i++) {
            if (isAllowed(descriptors[i].name())) {
                kept[count++] = facts[i];
            }
        }
        return Arrays.copyOf(kept, count);
    }

    @Override
    public boolean hasSplitPackages() {
        return all.hasSplitPackages();
    }

    @Override
    public boolean hasIncubatorModules() {
        return false;
    }

    @Override
    public ModuleDescriptor[] moduleDescriptors() {
        return allowed(descriptors);
    }

    @Override
    public ModuleTarget[] moduleTargets() {
        return allowed(all.moduleTargets());
    }

    @Override
    public ModuleHashes[] moduleHashes() {
        return allowed(all.moduleHashes());
    }

    @Override
    public ModuleResolution[] moduleResolutions() {
        return allowed(all.moduleResolutions());
    }

    @Override
    public Map<String, Set<String>> moduleReads() {
        Map<String, Set<String>> reads = new HashMap<>();
        for (Map.Entry<String, Set<String>> entry : all.moduleReads().entrySet()) {
            if (isAllowed(entry.getKey())) {
                reads.put(entry.getKey(), entry.getValue());
            }
        }
        return reads;
    }
}
