package dev.rowpost.sink.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Outcome;
import dev.rowpost.api.SinkUnavailableException;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Set;

/** A response, and what its status means for the events that were sent. */
public final class HttpReply {
    private static final Set<Integer> OUTAGES = Set.of(401, 403, 404, 410, 429, 502, 503, 504);
    private static final int REQUEST_TIMEOUT = 408;
    private static final int EXCERPT_BYTES = 2000;

    /** So that one absurd header can't stop a queue for good. */
    private static final Duration LONGEST_WAIT = Duration.ofHours(24);

    private final String peer;
    private final HttpResponse<byte[]> response;

    HttpReply(String peer, HttpResponse<byte[]> response) {
        this.peer = peer;
        this.response = response;
    }

    public static boolean isOutage(int status) {
        return status / 100 == 3 || OUTAGES.contains(status);
    }

    /** The answer for a status that is neither a success nor an outage. */
    public static Outcome failure(int status, String message) {
        return status / 100 == 4 && status != REQUEST_TIMEOUT ? Outcome.rejected(message) : Outcome.retry(message);
    }

    public int status() {
        return response.statusCode();
    }

    public boolean isSuccess() {
        return status() / 100 == 2;
    }

    /** The body, up to the limit that the request was sent with. */
    public byte[] body() {
        return response.body();
    }

    /** The status and the start of the body, which may hold row data. */
    public String excerpt() {
        String start = new String(body(), 0, Math.min(body().length, EXCERPT_BYTES), UTF_8).strip();
        return "HTTP " + status() + (start.isEmpty() ? "" : ": " + start);
    }

    /** This reply as an outage, to throw. It leaves out the body, which may echo a row or a secret. */
    public SinkUnavailableException outage() {
        String advice = switch (status()) {
            case 401, 403 -> "; check the sink's credentials and what they permit";
            case 400, 404, 405, 410, 501 -> "; check the sink's url";
            default -> status() / 100 == 3 ? "; redirects aren't followed, so give the final url" : "";
        };
        return new SinkUnavailableException(
                peer + " answered HTTP " + status() + advice, null, retryAfter(response.headers(), Instant.now()));
    }

    static Duration retryAfter(HttpHeaders headers, Instant now) {
        String text = headers.firstValue("Retry-After").orElse("0");
        try {
            long seconds = text.matches("\\d+")
                    ? (long) Double.parseDouble(text)
                    : DateTimeFormatter.RFC_1123_DATE_TIME
                                    .parse(text, Instant::from)
                                    .getEpochSecond()
                            - now.getEpochSecond();
            return Duration.ofSeconds(Math.max(0, Math.min(seconds, LONGEST_WAIT.toSeconds())));
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }
}
