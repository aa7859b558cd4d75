package dev.rowpost.sink.kafka;

import dev.rowpost.api.Options;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;

/**
 * Refuses an application's kafka-clients if it is older than 4.2. Those resend a request that is over a topic's limit
 * without end (KAFKA-8350), so one large record would stop the queue.
 */
final class ClientVersion {
    private static final Pattern RELEASE = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\..*?(-ccs|-ce)?");

    /** Confluent's 8.2 is Kafka's 4.2. */
    private static final int CONFLUENT_LEAD = 4;

    private ClientVersion() {}

    static void check(Options options) {
        Properties build = new Properties();
        // The class that reads this file isn't public API, and has moved.
        try (InputStream file = Producer.class.getResourceAsStream("/kafka/kafka-version.properties")) {
            if (file != null) {
                build.load(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String version = build.getProperty("version", "");
        if (isTooOld(version)) {
            throw options.invalid(
                    "type",
                    "needs kafka-clients 4.2.0 or later, but the class path has " + version
                            + "; in Spring Boot, set the property kafka.version in your build");
        }
    }

    static boolean isTooOld(String version) {
        Matcher release = RELEASE.matcher(version);
        if (!release.matches()) {
            return false;
        }
        int major = Integer.parseInt(release.group(1)) - (release.group(3) == null ? 0 : CONFLUENT_LEAD);
        return major < 4 || (major == 4 && Integer.parseInt(release.group(2)) < 2);
    }
}
