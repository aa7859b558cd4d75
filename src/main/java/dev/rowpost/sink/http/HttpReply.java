package dev.rowpost.sink.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Set;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;

/** A response, and what its status means for the events that were sent. */
public final class HttpReply {
    private static final Set<Integer> OUTAGES = Set.of(401, 403, 404, 410, 429, 502, 503, 504);
    private static final int REQUEST_TIMEOUT = 408;
    private static final int EXCERPT_BYTES = 2000;

    /** So that one absurd header can't stop a queue for good. */
    private static final Duration LONGEST_WAIT = Duration.ofHours(24);

    private final String peer;
    private final HttpResponse head;
    private final byte[] body;

    HttpReply(String peer, HttpResponse head, byte[] body) {
        this.peer = peer;
        this.head = head;
        this.body = body;
    }

    /** What a status that is no success usually means. */
    public static Failure.Kind kindOf(int status) {
        if (status / 100 == 3 || OUTAGES.contains(status)) {
            return Failure.Kind.PROBABLY_OUTAGE;
        }
        return status / 100 == 4 && status != REQUEST_TIMEOUT ? Failure.Kind.PROBABLY_REJECTED : Failure.Kind.RETRY;
    }

    public int status() {
        return head.getCode();
    }

    public boolean isSuccess() {
        return status() / 100 == 2;
    }

    /** The body, up to the limit that the request was sent with. */
    public byte[] body() {
        return body;
    }

    /** The status and the start of the body, which may hold row data. */
    public String excerpt() {
        String start = new String(body(), 0, Math.min(body().length, EXCERPT_BYTES), UTF_8).strip();
        return "HTTP " + status() + (start.isEmpty() ? "" : ": " + start);
    }

    /** This reply as a failure. Only its message has the body, which may echo a row or a secret. */
    public Failure failure() {
        return Failure.of(kindOf(status()), "HTTP " + status())
                .withMessage(excerpt())
                .withAdvice(advice())
                .withRetryAfter(retryAfter(Instant.now()));
    }

    /** This reply as an outage, for a request that no single event is to blame for. The details have no row data. */
    public SinkUnavailableException outage(String details) {
        return new SinkUnavailableException(
                Failure.of(Failure.Kind.OUTAGE, peer + " answered HTTP " + status() + details)
                        .withAdvice(advice())
                        .withRetryAfter(retryAfter(Instant.now())));
    }

    private String advice() {
        if (status() / 100 == 3) {
            return "Redirects aren't followed, so give the final url";
        }
        return switch (status()) {
            case 400 -> "Read the receiver's answer, and check the sink's url and secret";
            case 401, 403 -> "Check the sink's credentials and what they permit";
            case 404, 405, 410, 501 -> "Check the sink's url, and the route if it has one";
            default ->
                kindOf(status()) == Failure.Kind.PROBABLY_REJECTED
                        ? "Read the receiver's answer, and change the receiver or the transform"
                        : "Look in the receiver's log";
        };
    }

    private Duration retryAfter(Instant now) {
        Header header = head.getFirstHeader("Retry-After");
        String text = header == null ? "0" : header.getValue();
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
