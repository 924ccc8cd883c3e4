import java.util.function.Function;

/** A plain function. Its records are bound from JSON and written as JSON, with no library. */
public class Greeter implements Function<Greeter.Visitor, Greeter.Greeting> {
    public record Visitor(String name) {}

    public record Greeting(String text, int visits) {}

    /** It is 1 in every reply, since each call starts from the state that the deploy left. */
    private static int visits;

    @Override
    public Greeting apply(Visitor visitor) {
        return new Greeting("Hello, " + visitor.name() + "!", ++visits);
    }
}
