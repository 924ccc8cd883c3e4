// stress: 1000
package library;

import static support.Check.print;
import static support.Check.show;

import java.util.regex.Pattern;

/** Regular expressions, whose matcher is deep recursion through many small classes. */
public class Regex {
    static final String TEXT = "On 2024-02-29, Zoë <zoe@example.org> wrote: the the ΑΒΓ costs $12.50 \uD83D\uDE00\nEND";

    public static void main(String[] args) {
        for (String regex : new String[] {
                 "\\d{4}-\\d\\d-\\d{2}", "[\\w.]+@\\w+(?:\\.\\w+)+", "\\b(\\w+) \\1\\b", "(?<=\\$)\\d+(?=\\.)",
                 "(?iu)αβγ|ZOË", "\\p{Lu}\\p{Ll}+", "\\p{IsGreek}++", "(?m)^[A-Z&&[^O]]+$", "(?s):.*?E", "\\x{1F600}",
                 "<.+?>|(?>c|co)sts", "\\N{DOLLAR SIGN}\\X", "(?x) w r  # comment"}) {
            print(regex, Pattern.compile(regex).matcher(TEXT).results().map(m -> m.start() + ":" + m.group()).toList());
        }
        print(TEXT.replaceAll("(?<y>\\d+)-(\\d+)-(\\d+)", "$3/$2/${y}"), "a, b,,c,,".split("\\s*,\\s*"),
              "a1b22".splitWithDelimiters("\\d+", 0));
        print("ab".repeat(150).matches("(a|b)*"), "a".repeat(12).matches("(a+)+b"));
        show("syntax", () -> Pattern.compile("(a[b"));
    }
}
