import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;

/** Reads one JSON document into beans with Jackson, changes it, and writes it again. */
public class RoundTrip {
    public static class Line {
        public String product;
        public int quantity;
        public double price;
    }

    public static class Order {
        private long id;
        private List<Line> lines;

        public long getId() {
            return id;
        }

        public void setId(long id) {
            this.id = id;
        }

        public List<Line> getLines() {
            return lines;
        }

        public void setLines(List<Line> lines) {
            this.lines = lines;
        }
    }

    public static void main(String[] args) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        Order order = mapper.readValue("""
                {"id": 41, "lines": [{"product": "rope", "quantity": 2, "price": 7.5},
                                     {"product": "post", "quantity": 4, "price": 12.25}]}""", Order.class);
        order.setId(order.getId() + 1);
        System.out.println(mapper.writeValueAsString(order));
    }
}
