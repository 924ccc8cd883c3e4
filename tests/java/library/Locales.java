package library;

import static support.Check.print;

import java.text.BreakIterator;
import java.text.Collator;
import java.text.Normalizer;
import java.text.NumberFormat;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.Locale;
import java.util.stream.Stream;

/** Locale data, which the library finds through services and resources in other modules. */
public class Locales {
    public static void main(String[] args) {
        print(Locale.getDefault(), Locale.getDefault(Locale.Category.FORMAT));
        DateTimeFormatter date = DateTimeFormatter.ofLocalizedDate(FormatStyle.FULL);
        for (String tag : new String[] {"en-US", "de-DE", "ja-JP", "tr-TR"}) {
            Locale locale = Locale.forLanguageTag(tag);
            print(locale.getDisplayName(locale), String.format(locale, "%,.2f", 1234567.891),
                  NumberFormat.getCurrencyInstance(locale).format(-9.5),
                  date.withLocale(locale).format(LocalDate.of(2000, 3, 1)), "iß".toUpperCase(locale));
        }
        print(Stream.of("Zebra", "äpfel", "Apfel", "Öl").sorted(Collator.getInstance(Locale.GERMAN)).toList(),
              Normalizer.normalize("éﬁ한", Normalizer.Form.NFKD).chars().toArray());
        BreakIterator sentences = BreakIterator.getSentenceInstance();
        sentences.setText("One. Two? Three.");
        print(sentences.next(), sentences.next(), sentences.next());
    }
}
