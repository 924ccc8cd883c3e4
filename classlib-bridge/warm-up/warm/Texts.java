package warm;

import static warm.Exercises.expect;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.text.DecimalFormat;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Date;
import java.util.Locale;
import java.util.Scanner;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reading, parsing, formatting and printing. */
final class Texts {
    private Texts() {}

    static void exercise(int round) throws IOException {
        reading();
        printing(round);
        strings();
        numbers();
        times();
    }

    private static InputStream input() {
        return new ByteArrayInputStream("3 -40000000000 2.5 word\nnext line\n7\n".getBytes(StandardCharsets.UTF_8));
    }

    private static void reading() throws IOException {
        try (Scanner scanner = new Scanner(input())) {
            expect(scanner.nextInt() + scanner.nextLong() + scanner.nextDouble(), -39999999994.5);
            expect(scanner.next() + scanner.nextLine() + scanner.hasNextLine() + scanner.nextLine(), "wordtruenext line");
            expect(scanner.hasNext() && scanner.hasNextInt() ? scanner.nextInt() : 0, 7);
        }
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(input()))) {
            StringTokenizer tokens = new StringTokenizer(reader.readLine());
            expect(Integer.parseInt(tokens.nextToken()) + Long.parseLong(tokens.nextToken())
                    + Double.parseDouble(tokens.nextToken()), -39999999994.5);
            expect(reader.lines().toList(), "[next line, 7]");
        }
        try (Scanner scanner = new Scanner(input())) {
            scanner.nextLine();
            while (scanner.hasNext()) {
                scanner.next();
            }
            expect(scanner.hasNextLine(), true);
        }
        expect(new BufferedReader(new InputStreamReader(System.in)).readLine(), null);
        expect(new Scanner(System.in).hasNext(), false);
        expect(Long.parseLong("12") + Double.parseDouble("0.75") + Double.parseDouble("3") + Double.parseDouble("1e2"), 115.75);
        expect(new StreamTokenizer(new StringReader("12 a")).nextToken(), StreamTokenizer.TT_NUMBER);
        expect(new DataInputStream(input()).readByte(), input().readAllBytes()[0]);
    }

    private static void printing(int round) {
        System.out.println("line");
        System.out.println(round);
        System.out.print(round / 3.0);
        System.out.println();
        System.out.printf("%d %-6s%n", round, "text");
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        out.println("line");
        out.printf("%.2f%n", 0.5);
        out.flush();
        expect(String.format("%5d|%-4s|%.2f|%08.3f|%,d|%x|%c|%b|%e|%%", 1, "a", 2.0, -1.5, 1000L, 255, 'c', true, 1.0),
                "    1|a   |2.00|-001.500|1,000|ff|c|true|1.000000e+00|%");
        expect(String.format(Locale.ROOT, "%.1f", 0.25f) + String.format(Locale.US, "%.1f", 0.5), "0.30.5");
        expect(new DecimalFormat("#,##0.00").format(1234.5), "1,234.50");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (PrintWriter writer = new PrintWriter(new BufferedWriter(new OutputStreamWriter(bytes)))) {
            writer.printf("%d", 1).println(2L);
        }
        expect(bytes, "12\n");
        StringWriter trace = new StringWriter();
        new IOException("outer", new Error("inner")).printStackTrace(new PrintWriter(trace));
        expect(trace.toString().contains("Caused by"), true);
    }

    private static void strings() {
        expect(String.join("-", " a  b\tc ".trim().split("\\s+")), "a-b-c");
        expect("a1b22".replaceAll("[0-9]+", "#").replace("#", "").toUpperCase().toLowerCase(Locale.ROOT).repeat(2), "abab");
        expect("Two words".matches("(?i)^[a-z]+ \\w{1,9}?(x|s)$"), true);
        Matcher matcher = Pattern.compile("(?<key>\\p{Alpha}+)=([^,]*)\\b.?").matcher("a=1,b=2");
        expect(matcher.find() ? matcher.group("key") + matcher.group(2) : "", "a1");
        expect(new StringBuilder("ab").insert(0, 1).append(2.5f).reverse(), "5.2ba1");
        expect(new String("\u00e9\u20ac".getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).strip().length(), 2);
        expect("a\nb".lines().count(), Base64.getDecoder().decode(Base64.getEncoder().encode(new byte[2])).length);
    }

    private static void numbers() {
        BigInteger big = new BigInteger("123456789012345678901234567890");
        expect(big.pow(3).divide(big.multiply(big)).add(BigInteger.ONE).gcd(big), 1);
        expect(BigInteger.TWO.modPow(BigInteger.TEN, BigInteger.valueOf(1001)).shiftLeft(1).toString(2), "101110");
        expect(new BigDecimal("1.10").add(BigDecimal.valueOf(2.5)).divide(BigDecimal.valueOf(7), MathContext.DECIMAL64)
                .setScale(2, RoundingMode.HALF_UP).toPlainString(), "0.51");
        expect(BigInteger.valueOf(7).pow(5).multiply(big).mod(BigInteger.valueOf(1_000_000_007)).signum(), 1);
        expect(BigDecimal.ONE.divide(new BigDecimal(3), 3, RoundingMode.HALF_UP).multiply(BigDecimal.TEN), "3.330");
        expect(Math.round(Math.pow(Math.sqrt(2), 2) + Math.log(Math.exp(1)) + Math.sin(0) + Math.floor(0.5)), 3);
        expect(Long.toBinaryString(5) + Integer.toHexString(255) + Character.getNumericValue('7'), "101ff7");
    }

    private static void times() {
        LocalDate date = LocalDate.parse("2020-02-28").plusDays(2);
        expect(date + " " + date.getDayOfWeek(), "2020-03-01 SUNDAY");
        expect(ChronoUnit.DAYS.between(LocalDate.of(2020, 1, 1), date), 60);
        expect(date.atTime(1, 2).format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss")), "2020-03-01 01:02:00");
        expect(Instant.EPOCH.plus(Duration.ofHours(1)) + " " + Duration.ofSeconds(61), "1970-01-01T01:00:00Z PT1M1S");
        expect(Instant.EPOCH.atZone(ZoneId.systemDefault()).toLocalDateTime(), LocalDateTime.ofEpochSecond(0, 0, ZoneOffset.UTC));
        expect(new SimpleDateFormat("yyyy-MM-dd").format(new Date(0)), "1970-01-01");
    }
}
