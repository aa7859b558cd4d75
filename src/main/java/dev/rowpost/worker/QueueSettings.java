package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.transform.Transform;
import dev.rowpost.worker.delivery.RetryPolicy;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How one worker delivers a queue.
 *
 * @param threads how many claims it may have open at once
 * @param batchSize the most events in a claim; it takes fewer while the sink is slow
 * @param batchBytes after how many bytes a claim takes no further event
 * @param quoteBigNumbers whether {@code bigint} and {@code numeric} are strings in JSON
 * @param claimTimeout how long a frozen worker can keep a lane, if the user has said
 * @param rateLimit events a second, if limited
 * @param verifyEvery how often a copy is compared with its source, unless that is never
 * @param retry for events that fail
 * @param transform for a stream sink's events, if the queue has one
 */
public record QueueSettings(
        int threads,
        int batchSize,
        long batchBytes,
        boolean quoteBigNumbers,
        Optional<Duration> claimTimeout,
        Optional<Long> rateLimit,
        Optional<Duration> verifyEvery,
        RetryPolicy retry,
        Optional<Transform> transform) {

    private static final Pattern SIZE = Pattern.compile("([1-9]\\d{0,9}) ?(?:([kmg])i?b|b)?");
    private static final Map<String, Integer> SHIFTS = Map.of("k", 10, "m", 20, "g", 30);
    private static final long DEFAULT_BYTES = 8 << 20;
    private static final long MAX_BYTES = 1 << 30;

    /** Reads these keys and no other. The caller refuses the unknown ones. */
    public static QueueSettings read(Options options) {
        Optional<Duration> claimTimeout = options.duration("claim_timeout");
        if (claimTimeout.stream().anyMatch(time -> time.toMillis() < 500 || time.toHours() > 24)) {
            throw options.invalid("claim_timeout", "must be from 500ms to 24h");
        }
        return new QueueSettings(
                options.number("threads", 1, 256).orElse(2L).intValue(),
                options.number("batch_size", 1, 100_000).orElse(10_000L).intValue(),
                options.text("batch_bytes").map(text -> bytes(options, text)).orElse(DEFAULT_BYTES),
                switch (options.text("big_numbers").orElse("number")) {
                    case "number" -> false;
                    case "string" -> true;
                    default -> throw options.invalid("big_numbers", "must be number or string");
                },
                claimTimeout,
                options.number("rate_limit", 1, 10_000_000),
                verifyEvery(options),
                RetryPolicy.read(options.section("retry")),
                transform(options));
    }

    private static Optional<Duration> verifyEvery(Options options) {
        if (options.text("verify_every").equals(Optional.of("never"))) {
            return Optional.empty();
        }
        try {
            return options.duration("verify_every").or(() -> Optional.of(Duration.ofDays(1)));
        } catch (ConfigurationException e) {
            throw options.invalid(
                    "verify_every",
                    "must be never, or a duration from 1ms to 720h with the unit ms, s, m or h, such as 24h");
        }
    }

    private static Optional<Transform> transform(Options options) {
        Options section = options.section("transform");
        try {
            return section.keys().isEmpty() ? Optional.empty() : Optional.of(new Transform(section));
        } catch (NoClassDefFoundError e) {
            throw options.invalid(
                    "transform", "needs a library that isn't on the class path; add net.thisptr:jackson-jq:1.6.0");
        }
    }

    private static long bytes(Options options, String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        if (size.matches()) {
            int shift = size.group(2) == null ? 0 : SHIFTS.getOrDefault(size.group(2), 0);
            long count = Long.parseLong(size.group(1));
            if (count <= MAX_BYTES >> shift) {
                return count << shift;
            }
        }
        throw options.invalid("batch_bytes", "must be a size from 1 byte to 1GB, such as 500000, 512kB or 8MB");
    }
}
