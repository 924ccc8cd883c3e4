import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Streams and lambdas: deals poker hands and classifies each with short pipelines. */
public class Poker {
    enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    enum Hand { HIGH_CARD, PAIR, TWO_PAIRS, THREE, STRAIGHT, FLUSH, FULL_HOUSE, FOUR, STRAIGHT_FLUSH }

    record Card(int rank, Suit suit) {}

    static final List<Card> DECK = Stream.of(Suit.values())
        .flatMap(suit -> Stream.iterate(2, rank -> rank <= 14, rank -> rank + 1).map(rank -> new Card(rank, suit)))
        .toList();

    static Hand classify(List<Card> cards) {
        List<Long> groups = cards.stream().collect(groupingBy(Card::rank, counting())).values().stream()
            .sorted(Comparator.reverseOrder()).toList();
        if (groups.size() < 5) {
            return switch (groups.getFirst().intValue()) {
                case 4 -> Hand.FOUR;
                case 3 -> groups.size() == 2 ? Hand.FULL_HOUSE : Hand.THREE;
                default -> groups.size() == 3 ? Hand.TWO_PAIRS : Hand.PAIR;
            };
        }
        boolean flush = cards.stream().map(Card::suit).allMatch(cards.getFirst().suit()::equals);
        IntSummaryStatistics ranks = cards.stream().mapToInt(Card::rank).summaryStatistics();
        if (ranks.getMax() - ranks.getMin() == 4) {
            return flush ? Hand.STRAIGHT_FLUSH : Hand.STRAIGHT;
        }
        return flush ? Hand.FLUSH : Hand.HIGH_CARD;
    }

    public static void main(String[] args) {
        Random random = new Random(6);
        Object tally = Stream.generate(() -> random.ints(0, 52).distinct().limit(5).mapToObj(DECK::get).toList())
            .limit(500_000).collect(groupingBy(Poker::classify, TreeMap::new, counting()));
        System.out.println(tally);
    }
}
