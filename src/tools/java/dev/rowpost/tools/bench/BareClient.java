package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Loads a file of events into a broker or OpenSearch, as durably as the sinks do and with no other work: every record is
 * ready in memory before the clock starts. The caller counts what arrived.
 */
public final class BareClient {
    private static final int BULK_DOCUMENTS = 2000;

    private BareClient() {}

    /** Takes the service, its address, the topic or index, the events' file, and a file to write the seconds to. */
    public static void main(String[] arguments) throws Exception {
        Path events = Path.of(arguments[3]);
        long nanos = switch (arguments[0]) {
            case "kafka" -> produce(arguments[1], arguments[2], events);
            case "opensearch" -> index(arguments[1], arguments[2], events);
            default -> BareBrokerClients.load(arguments[0], arguments[1], arguments[2], events);
        };
        Files.writeString(Path.of(arguments[4]), String.valueOf(nanos / 1e9));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static long produce(String address, String topic, Path events) throws Exception {
        List<ProducerRecord<byte[], byte[]>> records;
        try (Stream<String> lines = Files.lines(events)) {
            records = lines.map(line ->
                            new ProducerRecord<>(topic, object(line, "key").getBytes(UTF_8), line.getBytes(UTF_8)))
                    .toList();
        }
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", address, "acks", "all", "enable.idempotence", "true", "batch.size", "131072");
        long start = System.nanoTime();
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            records.forEach(producer::send);
            producer.flush();
            return System.nanoTime() - start;
        }
    }

    private static long index(String url, String index, Path events) throws Exception {
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        List<String> lines = Files.readAllLines(events);
        List<Callable<Object>> calls = new ArrayList<>();
        for (int from = 0; from < lines.size(); from += BULK_DOCUMENTS) {
            StringBuilder body = new StringBuilder();
            for (String line : lines.subList(from, Math.min(lines.size(), from + BULK_DOCUMENTS))) {
                String id = object(line, "key").replaceAll("\\D", "");
                body.append("{\"index\":{\"_id\":\"" + id + "\"}}\n" + object(line, "after") + "\n");
            }
            HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/" + index + "/_bulk?filter_path=errors"))
                    .header("Content-Type", "application/x-ndjson")
                    .POST(BodyPublishers.ofByteArray(body.toString().getBytes(UTF_8)))
                    .build();
            calls.add(() -> client.send(request, BodyHandlers.discarding()));
        }
        ExecutorService threads =
                Executors.newFixedThreadPool(2 * Runtime.getRuntime().availableProcessors());
        long start = System.nanoTime();
        threads.invokeAll(calls);
        long nanos = System.nanoTime() - start;
        threads.shutdown();
        return nanos;
    }

    /** The benchmark's rows are flat and hold no braces. */
    static String object(String event, String field) {
        int start = event.indexOf('{', event.indexOf('"' + field + "\":"));
        return event.substring(start, event.indexOf('}', start) + 1);
    }
}
