package org.joda.time;

/** Stands for the class of that name, which Lambda's events use. */
public record DateTime(String text) {
    public static DateTime parse(String text) {
        return new DateTime(text);
    }

    @Override
    public String toString() {
        return text;
    }
}
