package dev.rowpost.sink.kafka;

import static java.util.Map.entry;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Failures;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import javax.security.auth.login.LoginException;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The client's settings: tuned defaults, then the user's {@code properties}, of which those that could lose or reorder
 * records are refused.
 */
final class ClientSettings {
    /** A call of the producer blocks this long at most, so that the sink can keep to the claim's deadline. */
    static final long BLOCK_MILLIS = 100;

    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            entry("client.id", "rowpost"),
            entry("acks", "all"),
            // Set explicitly, because the client otherwise silently turns it off when another setting conflicts.
            entry("enable.idempotence", "true"),
            // A partition takes any sequence number from a producer that is new to it. If it refuses the first
            // request and takes the second, the first is out of order for good (KAFKA-14359).
            entry("max.in.flight.requests.per.connection", "1"),
            entry("linger.ms", "1"),
            entry("batch.size", "131072"),
            entry("max.block.ms", String.valueOf(BLOCK_MILLIS)),
            entry("metric.reporters", ""),
            entry("enable.metrics.push", "false"),
            entry("key.serializer", ByteArraySerializer.class.getName()),
            entry("value.serializer", ByteArraySerializer.class.getName()));

    /** A property, the values that it may have, and why. */
    private record Guard(String allowed, String problem) {}

    private static final Guard SERIALIZER = new Guard("(?!)", "can't be set: keys and values are JSON");
    private static final Map<String, Guard> GUARDS = Map.of(
            "acks", new Guard("all|-1", "must be all, or a marked event could be lost"),
            "enable.idempotence", new Guard("true", "must be true, or a resent record could change places"),
            "retries", new Guard("[1-9]\\d*", "must be above 0 for an idempotent producer"),
            "max.in.flight.requests.per.connection", new Guard("[1-5]", "must be 1 to 5 for an idempotent producer"),
            "partitioner.ignore.keys", new Guard("false", "must be false: a key's events must share a partition"),
            "partitioner.class", new Guard("(?!)", "can't be set: a key's events must share a partition"),
            "transactional.id", new Guard("(?!)", "can't be set: use the sink's transactional_id_prefix"),
            "transaction.two.phase.commit.enable", new Guard("false", "must be false: the sink commits by itself"),
            "bootstrap.servers", new Guard("(?!)", "can't be set: use the sink's bootstrap_servers"),
            "max.block.ms", new Guard("(?!)", "can't be set: use the sink's timeout"));

    private static final String SERVER = "(\\w+://)?[\\w.%:\\[\\]-]+:\\d{1,5}";

    private final Options options;
    private final String servers;
    private final Map<String, String> values = new HashMap<>(DEFAULTS);
    private final int maxRequestBytes;
    private final String idPrefix;

    /** The loader that the sink was made with. It has the login modules and callback handlers in {@code plugins}. */
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();

    ClientSettings(Options options) {
        this.options = options;
        servers = options.requiredText("bootstrap_servers").strip();
        if (!servers.matches(SERVER + "(\\s*,\\s*" + SERVER + ")*")) {
            throw options.invalid("bootstrap_servers", "must be host:port, or several with commas between");
        }
        values.put("bootstrap.servers", servers);
        idPrefix = options.text("transactional_id_prefix").orElse("rowpost-");
        if (!idPrefix.matches("[\\w.-]{1,200}")) {
            throw options.invalid(
                    "transactional_id_prefix", "must be 1 to 200 ASCII letters, digits, dots, underscores and hyphens");
        }
        Map<String, String> properties = options.texts("properties");
        boolean hasPlugin =
                properties.keySet().stream().anyMatch(name -> name.matches(".*\\.(class(es)?|providers|reporters)"));
        properties.forEach((name, value) -> guard(name, value, hasPlugin));
        values.putAll(properties);
        for (ConfigValue checked : ProducerConfig.configDef().validate(values)) {
            // The client's own message quotes the value.
            if (!checked.errorMessages().isEmpty()) {
                throw options.invalid(
                        "properties." + checked.name(),
                        "has a value that Kafka's producer refuses; see its documentation");
            }
        }
        maxRequestBytes = Integer.parseInt(
                values.getOrDefault("max.request.size", "1048576").strip());
    }

    private void guard(String name, String value, boolean hasPlugin) {
        Guard guard = name.matches("(key|value)\\.serializer") ? SERIALIZER : GUARDS.get(name);
        if (guard != null && !value.strip().toLowerCase(Locale.ROOT).matches(guard.allowed())) {
            throw options.invalid("properties." + name, guard.problem());
        }
        // A plugin reads properties of its own. Without one, an unknown name is a typo that the client would ignore.
        if (!hasPlugin && !ProducerConfig.configNames().contains(name)) {
            throw options.invalid("properties." + name, "is no setting of Kafka's producer; check its spelling");
        }
    }

    int maxRequestBytes() {
        return maxRequestBytes;
    }

    int batchBytes() {
        return Integer.parseInt(Objects.requireNonNull(values.get("batch.size")).strip());
    }

    String transactionalId(String suffix) {
        return idPrefix + suffix;
    }

    /**
     * Makes a client.
     *
     * @throws SinkUnavailableException if no server's name resolves, or the login gets no token
     * @throws ConfigurationException if the properties don't work together
     */
    <T> T open(Function<Map<String, Object>, T> client) {
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            return client.apply(new HashMap<>(values));
        } catch (KafkaException e) {
            Throwable root = root(e);
            String message = String.valueOf(root.getMessage());
            if (root instanceof ConfigException && message.contains("No resolvable bootstrap urls")) {
                throw outage("no host name resolves");
            }
            if (root instanceof LoginException) {
                if (message.startsWith("No LoginModule found")) {
                    throw options.invalid(
                            "properties.sasl.jaas.config",
                            "names a login module that isn't found; check its name, or put its jar in the plugins folder");
                }
                throw outage("the login failed: " + message);
            }
            // The parser of sasl.jaas.config quotes the word at fault, which may be the password.
            boolean mayQuoteSecret = values.containsKey("sasl.jaas.config") && !(root instanceof KafkaException);
            String cause = mayQuoteSecret
                    ? root.getClass().getSimpleName()
                            + "; check sasl.jaas.config's quotes and final semicolon, and the ssl files"
                    : root.getClass().getSimpleName() + ": " + message;
            throw options.invalid("properties", "don't give a working Kafka client: " + cause);
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }

    SinkUnavailableException outage(String reason) {
        return outage(reason, "");
    }

    SinkUnavailableException outage(String reason, String advice) {
        return Failures.outage("Kafka at " + servers + " is unavailable: " + reason, advice);
    }

    /** For one topic, so it is an outage only if no other topic works. */
    Failure refusal(String cause, String advice, String reason) {
        return Failure.of(Failure.Kind.PROBABLY_OUTAGE, cause)
                .withAdvice(advice)
                .withMessage("Kafka at " + servers + " can't take the record: " + reason);
    }

    SinkUnavailableException noCoordinator() {
        return outage(
                "no transaction coordinator answered in time",
                "If the brokers are up and fewer than three, lower"
                        + " transaction.state.log.replication.factor and transaction.state.log.min.isr");
    }

    SinkUnavailableException outage(Throwable error) {
        // The client wraps the first error of a transaction in plain KafkaExceptions.
        if (error.getClass() == KafkaException.class && error.getCause() != null) {
            return outage(error.getCause());
        }
        if (error instanceof TransactionalIdAuthorizationException) {
            return outage(
                    "this user may not use transactions",
                    "Allow it with kafka-acls.sh --add --allow-principal"
                            + " User:NAME --operation Write --transactional-id " + idPrefix
                            + " --resource-pattern-type prefixed, or change transactional_id_prefix");
        }
        return outage(error.getClass().getSimpleName() + ": " + Objects.toString(error.getMessage(), "no details"));
    }

    private static Throwable root(Throwable error) {
        return error.getCause() == null ? error : root(error.getCause());
    }
}
