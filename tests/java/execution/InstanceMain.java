package execution;

/** A main method may be an instance method, with no parameters and not public. */
class InstanceMain {
    private final String greeting = String.valueOf("constructed first");

    void main() {
        IO.println(greeting);
    }
}
