import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Prices an order, with Jackson. What the initializer builds is in the function's image, so no call pays for it. */
public class Quote {
    public record Address(String name, String street, String city, String postcode, String country) {}

    public record Item(String sku, String title, int quantity, long unitCents) {}

    public record Order(String id, String currency, Address shipTo, List<Item> items, String coupon) {}

    public record Line(String sku, String title, int quantity, long cents) {}

    public record Offer(String order, String currency, Address shipTo, List<Line> lines, long discountCents,
            long taxCents, long totalCents) {}

    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final ObjectReader ORDERS = MAPPER.readerFor(Order.class);
    private static final ObjectWriter OFFERS = MAPPER.writerFor(Offer.class);

    public static byte[] price(byte[] body) throws IOException {
        Order order = ORDERS.readValue(body);
        List<Line> lines = new ArrayList<>();
        long sum = 0;
        for (Item item : order.items()) {
            long cents = item.quantity() * item.unitCents();
            lines.add(new Line(item.sku(), item.title(), item.quantity(), cents));
            sum += cents;
        }
        long discount = "SPRING10".equals(order.coupon()) ? sum / 10 : 0;
        long tax = (sum - discount) / 5;
        return OFFERS.writeValueAsBytes(
                new Offer(order.id(), order.currency(), order.shipTo(), lines, discount, tax, sum - discount + tax));
    }
}
