package dev.rowpost.sink.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds out whether the topics can be reached. It uses the admin client, as a producer's look-up may create them. */
final class TopicCheck {
    private TopicCheck() {}

    static void run(Admin admin, ClientSettings settings, List<String> topics, Duration timeout) {
        int millis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
        try {
            Node broker = admin.describeCluster(new DescribeClusterOptions().timeoutMs(millis)).nodes().get().stream()
                    .findAny()
                    .orElseThrow(() -> settings.outage("no broker is ready"));
            List<String> missing = missing(admin, topics, millis);
            // While any topic exists, its events flow, and only those of a missing one wait.
            if (!missing.isEmpty() && missing.size() == topics.size() && refusesToCreate(admin, broker, millis)) {
                throw settings.outage("it has no topic " + String.join(", ", missing), "Create it, or change topic");
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof TimeoutException
                    ? settings.outage(
                            "no broker answered within " + millis + "ms",
                            "Check bootstrap_servers and security.protocol")
                    : settings.outage(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw settings.outage("the check was interrupted");
        }
    }

    private static List<String> missing(Admin admin, List<String> topics, int millis)
            throws ExecutionException, InterruptedException {
        List<String> missing = new ArrayList<>();
        int forbidden = 0;
        Map<String, KafkaFuture<TopicDescription>> answers = admin.describeTopics(
                        topics, new DescribeTopicsOptions().timeoutMs(millis))
                .topicNameValues();
        for (Map.Entry<String, KafkaFuture<TopicDescription>> answer : answers.entrySet()) {
            try {
                answer.getValue().get();
            } catch (ExecutionException e) {
                if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                    missing.add(answer.getKey());
                } else if (!(e.getCause() instanceof TopicAuthorizationException) || ++forbidden == topics.size()) {
                    throw e;
                }
            }
        }
        return missing;
    }

    private static boolean refusesToCreate(Admin admin, Node broker, int millis) throws InterruptedException {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.BROKER, broker.idString());
        try {
            return admin
                    .describeConfigs(List.of(resource), new DescribeConfigsOptions().timeoutMs(millis))
                    .all()
                    .get()
                    .values()
                    .stream()
                    .map(config -> config.get("auto.create.topics.enable"))
                    .filter(Objects::nonNull)
                    .map(ConfigEntry::value)
                    .anyMatch("false"::equals);
        } catch (ExecutionException e) {
            // Few producers may read a broker's settings. The first delivery will tell.
            return false;
        }
    }
}
