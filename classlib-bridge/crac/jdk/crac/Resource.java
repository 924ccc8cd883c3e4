package jdk.crac;

/** Is told before a function's image is made, and each time that the image runs. */
public interface Resource {
    void beforeCheckpoint(Context<? extends Resource> context) throws Exception;

    void afterRestore(Context<? extends Resource> context) throws Exception;
}
