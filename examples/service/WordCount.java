import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A handler as it is written for AWS Lambda. Nothing in it is particular to Cordon. */
public class WordCount implements RequestHandler<Map<String, String>, Map<String, Integer>> {
    @Override
    public Map<String, Integer> handleRequest(Map<String, String> event, Context context) {
        String text = event.get("text");
        if (text == null) {
            throw new IllegalArgumentException("the event has no text");
        }
        context.getLogger().log(context.getFunctionName() + " counts for " + context.getAwsRequestId() + "\n");
        Map<String, Integer> counts = new TreeMap<>();
        for (String word : text.toLowerCase(Locale.ROOT).split("\\W+")) {
            counts.merge(word, 1, Integer::sum);
        }
        return counts;
    }
}
