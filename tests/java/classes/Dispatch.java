package classes;

import static support.Check.print;

import java.util.function.Supplier;
import support.Definer;

/** Method selection through classes, interfaces, defaults, bridges, private and package-private methods. */
public class Dispatch {
    interface Top {
        default String name() { return "Top" + secret(); }
        private String secret() { return "!"; }
        static String helper() { return "static"; }
        @Override String toString();
    }

    interface Left extends Top { @Override default String name() { return "Left>" + Top.super.name(); } }
    interface Right extends Top {}
    interface Other { default String name() { return "Other"; } }
    interface Abstracted extends Left { @Override String name(); }

    static class Diamond implements Right, Left {}
    static class Both implements Left, Other {
        @Override public String name() { return Left.super.name() + "&" + Other.super.name(); }
    }
    static class Unrelated { public String name() { return "class wins"; } }
    static class Inherits extends Unrelated implements Left {}
    abstract static class Partial implements Abstracted {}
    static class Completed extends Partial { @Override public String name() { return "Completed"; } }
    static class OnlyTop implements Top {}
    static class Refined extends OnlyTop implements Left {}
    static class CallsSuper extends Refined { @Override public String name() { return "super " + super.name(); } }

    static class Producer implements Supplier<Object> {
        final String seenInConstructor = describe();

        @Override public Object get() { return "object"; }
        String describe() { return "Producer"; }
        private String own() { return "Producer.own"; }
    }

    static class TextProducer extends Producer {
        String late = "set";

        @Override public String get() { return "covariant"; }
        @Override String describe() { return "late is " + late; }
        String own() { return "TextProducer.own"; }
    }

    public static class Home {
        String local() { return "Home"; }
        protected String open() { return "Home"; }
    }

    /** Defined by another loader, this class is in another run-time package and does not override local(). */
    public static class Away extends Home {
        @Override String local() { return "Away"; }
        @Override protected String open() { return "Away"; }
    }

    interface I0 { default int i0() { return 0; } }
    interface I1 extends I0 { default int i1() { return 1; } }
    interface I2 extends I1 { default int i2() { return 2; } }
    interface I3 { default int i3() { return 3; } }
    static class D1 implements I3 {}
    static class D2 extends D1 {}
    static class D3 extends D2 {}
    static class D4 extends D3 implements I2 {}
    static class D5 extends D4 {}
    static class D6 extends D5 { @Override public int i0() { return 60; } }
    static class D7 extends D6 {}
    static class D8 extends D7 {}
    static class D9 extends D8 { @Override public int i3() { return 93; } }
    static class D10 extends D9 {}
    static class Cousin extends D8 {}

    public static void main(String[] args) throws ReflectiveOperationException {
        Top[] tops = {new Diamond(), new Both(), new Inherits(), new Completed(), new OnlyTop(), new Refined(),
                      new CallsSuper()};
        for (Top top : tops) {
            print(top.name(), top.equals(top), top.toString().startsWith(top.getClass().getName()), Top.helper());
        }
        Partial partial = new Completed();
        Producer producer = new TextProducer();
        Supplier<Object> supplier = producer;
        print(partial.name(), supplier.get(), producer.seenInConstructor, producer.describe(), producer.own());

        Home away = (Home) new Definer().define(Definer.bytesOf(Away.class)).getConstructor().newInstance();
        for (Home home : new Home[] {new Home(), new Away(), away}) {
            print(home.local(), home.open());
        }
        for (I3 deep : new I3[] {new D1(), new D4(), new D7(), new D8(), new D9(), new D10(), new Cousin()}) {
            print(deep instanceof D2, deep instanceof D7, deep instanceof D8, deep instanceof D9, deep instanceof D10,
                  deep.i3(), deep instanceof I2 two ? two.i0() + two.i1() + two.i2() : -1);
        }
    }
}
