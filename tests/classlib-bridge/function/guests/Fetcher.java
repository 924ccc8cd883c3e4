import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Makes its client during initialization, which starts a thread that waits in a selector. */
public final class Fetcher {
    private final HttpClient client = HttpClient.newHttpClient();
    private int calls;

    public String fetch(String url) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
        return ++calls + " " + client.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }
}
