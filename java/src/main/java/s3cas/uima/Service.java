package s3cas.uima;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The HTTP calls to {@code s3cas serve}. No message holds the URL's path, which may be a token. */
final class Service {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI base;
  private final String token;
  private final Duration timeout;

  Service(String url, String token, Duration timeout) {
    this.base = parse(url.endsWith("/") ? url : url + "/");
    this.token = token == null ? "" : token.strip();
    this.timeout = timeout;
  }

  void checkHealth() throws IOException {
    send(HttpRequest.newBuilder(base.resolve("health")));
  }

  byte[] annotate(String xmi, String typeSystem, String view, String format) throws IOException {
    String body =
        "{\"xmi\":%s,\"typeSystem\":%s,\"view\":%s}"
            .formatted(quoted(xmi), quoted(typeSystem), quoted(view));
    return send(
        HttpRequest.newBuilder(base.resolve("annotate?format=" + format))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body, UTF_8)));
  }

  private byte[] send(HttpRequest.Builder request) throws IOException {
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    String name = "`s3cas serve` at " + base.getHost() + ":" + base.getPort();
    HttpResponse<byte[]> response;
    try {
      response =
          client.send(request.timeout(timeout).build(), HttpResponse.BodyHandlers.ofByteArray());
    } catch (InterruptedException error) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + name);
    } catch (IOException error) {
      throw new IOException("no answer from " + name + "; start it, or set Url", error);
    }
    if (response.statusCode() != 200) {
      throw new IOException(
          name + " answered " + response.statusCode() + ": " + new String(response.body(), UTF_8));
    }
    return response.body();
  }

  private static URI parse(String url) {
    try {
      URI parsed = new URI(url);
      if (parsed.getHost() != null && url.matches("(?i)https?://.*")) {
        return parsed;
      }
    } catch (URISyntaxException error) {
      // Its message quotes the URL, so the one below is given instead.
    }
    throw new IllegalArgumentException("Url must look like http://127.0.0.1:8533");
  }

  private static String quoted(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char character : text.toCharArray()) {
      if (character < ' ') {
        json.append("\\u%04x".formatted((int) character));
      } else {
        json.append(character == '"' || character == '\\' ? "\\" : "").append(character);
      }
    }
    return json.append('"').toString();
  }
}
