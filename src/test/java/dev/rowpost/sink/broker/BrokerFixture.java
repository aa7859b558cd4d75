package dev.rowpost.sink.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.Brokers;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.Workers;
import dev.rowpost.transform.Transform;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;

/** A table of items, and sinks that close after the test. */
public abstract class BrokerFixture {
    /** A name that no other test has. */
    protected final String name = "t" + UUID.randomUUID().toString().replace("-", "");

    protected final TestEvents items = TestEvents.table("public", "items", "id bigint", "name text");
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    protected <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
    }

    /** Takes further options as names and values in turn. */
    protected Sink sink(String type, String url, Object... more) {
        Map<String, Object> options = new HashMap<>(Map.of("type", type, "url", url));
        for (int i = 0; i < more.length; i += 2) {
            options.put((String) more[i], more[i + 1]);
        }
        return closeLater(Workers.sink(options));
    }

    protected static Event transformed(Event event, Map<String, String> transform) {
        return new Transform(new Options("transform", transform)).apply(event).orElseThrow();
    }

    /** An event whose route is its row's name. */
    protected Event routed(int id, String route) {
        return transformed(items.insert(id, route), Map.of("route", ".after.name"));
    }

    protected void assertSends(Sink sink) throws Exception {
        sink.check(List.of(items.table()));
        ScriptedBatch.of(items.insert(1, "a")).sendTo(sink).assertDelivered();
    }

    /** Sends the events, expects an outage with these words, and returns the kind of each answer. */
    protected static List<String> outage(Sink sink, String words, Event... events) {
        ScriptedBatch batch = ScriptedBatch.of(events);
        assertThatThrownBy(() -> batch.sendTo(sink))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("secret");
        return batch.kinds();
    }

    protected void assertOutage(Sink sink, String words) {
        assertThat(outage(sink, words, items.insert(1, "secret"))).containsExactly(ScriptedBatch.UNANSWERED);
    }

    /** Takes a URL for 127.0.0.1, which is the only host that the server's certificate names. */
    protected void assertChecksCertificates(String type, String url, String option, String value) throws Exception {
        String authority = Brokers.certificate("ca.crt");
        assertSends(sink(type, url, option, value, "ca_file", authority));
        assertOutage(sink(type, url, option, value, "ca_file", Brokers.certificate("other.crt")), "certification path");
        assertOutage(sink(type, url, option, value), "certification path");
        assertOutage(
                sink(type, url.replace("127.0.0.1", "localhost"), option, value, "ca_file", authority),
                "matching localhost");
    }

    /** Each line is a severity and a problem. */
    protected List<String> advice(Sink sink) {
        List<Table> tables = List.of(items.table());
        sink.check(tables);
        return sink.advise(tables).stream()
                .map(advice -> advice.severity() + ": " + advice.problem())
                .toList();
    }
}
