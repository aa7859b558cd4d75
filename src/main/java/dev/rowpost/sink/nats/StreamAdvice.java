package dev.rowpost.sink.nats;

import dev.rowpost.api.Advice;
import io.nats.client.Connection;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamOptions;
import io.nats.client.api.PersistMode;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Looks for settings under which a stream acknowledges a message and may still lose it. */
final class StreamAdvice {
    private StreamAdvice() {}

    /** Takes the subjects that are known without an event. */
    static List<Advice> read(Connection client, List<String> subjects) {
        if (subjects.isEmpty()) {
            return List.of(unchecked("the subjects depend on the events"));
        }
        List<Advice> advice = new ArrayList<>();
        try {
            JetStreamManagement streams = client.jetStreamManagement(JetStreamOptions.builder()
                    .requestTimeout(Duration.ofSeconds(2))
                    .build());
            Set<String> names = new TreeSet<>();
            for (String subject : subjects) {
                List<String> found = streams.getStreamNames(subject);
                if (found.isEmpty()) {
                    advice.add(Advice.warning(
                            "no stream takes the subject " + subject,
                            "Create one: nats stream add NAME --subjects '" + subject + "' --storage file"));
                }
                names.addAll(found);
            }
            for (String name : names) {
                inspect(streams.getStreamInfo(name), client.getServerInfo().getCluster() != null, advice);
            }
        } catch (IOException | JetStreamApiException e) {
            advice.add(unchecked("JetStream is off, or this user may not use $JS.API.STREAM.NAMES and INFO"));
        }
        return advice;
    }

    static void inspect(StreamInfo info, boolean inCluster, List<Advice> advice) {
        StreamConfiguration settings = info.getConfiguration();
        String stream = "the stream " + settings.getName();
        if (settings.getNoAck()) {
            advice.add(Advice.warning(
                    stream + " sends no acknowledgements, so no event can be marked", "Turn its no_ack off."));
        }
        if (settings.getRetentionPolicy() == RetentionPolicy.Interest
                && info.getStreamState().getConsumerCount() == 0) {
            advice.add(Advice.warning(
                    stream + " has interest retention and no consumer, so it drops each message",
                    "Add a durable consumer."));
        }
        if (settings.getStorageType() == StorageType.Memory) {
            advice.add(Advice.warning(
                    stream + " is kept in memory, so a restart loses its messages", "Use a stream with file storage."));
            return;
        }
        if (settings.getPersistMode() == PersistMode.Async) {
            advice.add(Advice.warning(
                    stream + " has persist_mode async, so a crash of the server loses acknowledged messages",
                    "Use a stream with the default persist_mode."));
        }
        if (inCluster && settings.getReplicas() < 3) {
            advice.add(Advice.warning(
                    stream + " has fewer than three replicas, so it needs each of its servers",
                    "nats stream edit " + settings.getName() + " --replicas 3"));
        }
        advice.add(
                Advice.notice(
                        stream
                                + " may lose messages in a power cut: by default, NATS acknowledges before a message is on disk",
                        "Set sync_interval: always in each server's jetstream block (NATS 2.10 and later). A client can't see that setting."));
    }

    private static Advice unchecked(String why) {
        return Advice.notice(
                "the streams were not checked: " + why,
                "Check that each subject has a stream with file storage, and three replicas in a cluster.");
    }
}
