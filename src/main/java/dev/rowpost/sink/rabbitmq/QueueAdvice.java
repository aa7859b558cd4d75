package dev.rowpost.sink.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Advice;
import dev.rowpost.api.Options;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.http.HttpEndpoint;
import dev.rowpost.sink.http.HttpOptions;
import dev.rowpost.sink.http.HttpReply;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Asks RabbitMQ's management API whether the exchange and the queues behind it outlive a restart. */
final class QueueAdvice {
    private static final int MAX_REPLY_BYTES = 32 << 20;

    private final JsonMapper json = JsonMapper.shared();
    private final HttpEndpoint endpoint;
    private final String base;
    private final BrokerOptions broker;

    QueueAdvice(Options options, BrokerOptions broker) {
        HttpOptions http = new HttpOptions(options, Set.of("content-type"));
        options.refuseUnknownKeys();
        endpoint = new HttpEndpoint(http, broker.timeout());
        base = endpoint + http.url().getRawPath().replaceFirst("/*$", "/api/");
        this.broker = broker;
    }

    /** Takes the routing keys that are known without an event. They name the default exchange's queues. */
    List<Advice> read(String exchange, List<String> routingKeys) {
        List<Advice> advice = new ArrayList<>();
        try {
            Set<String> exchanges = new HashSet<>();
            Set<String> queues = new HashSet<>();
            if (exchange.isEmpty()) {
                queues.addAll(routingKeys);
            } else {
                follow(exchange, get("bindings", "source,destination,destination_type"), exchanges, queues);
                if (queues.isEmpty()) {
                    advice.add(Advice.warning(
                            "no queue is bound to the exchange " + exchange,
                            "Bind a durable queue to it. Events wait meanwhile."));
                }
            }
            addTransient("exchange", exchanges, advice);
            addTransient("queue", queues, advice);
        } catch (IOException e) {
            advice.add(Advice.warning(
                    "the queues were not checked: " + e.getMessage(),
                    "Fix the sink's management section. Its user needs the tag management."));
        }
        return advice;
    }

    /** An exchange may be bound to further exchanges. */
    private static void follow(String exchange, JsonNode bindings, Set<String> exchanges, Set<String> queues) {
        if (!exchanges.add(exchange)) {
            return;
        }
        bindings.valueStream()
                .filter(binding -> binding.path("source").asString("").equals(exchange))
                .forEach(binding -> {
                    String destination = binding.path("destination").asString("");
                    if (binding.path("destination_type").asString("").equals("queue")) {
                        queues.add(destination);
                    } else {
                        follow(destination, bindings, exchanges, queues);
                    }
                });
    }

    private void addTransient(String kind, Set<String> names, List<Advice> advice) throws IOException {
        for (JsonNode item : get(kind + "s", "name,durable")) {
            String name = item.path("name").asString("");
            if (names.contains(name) && !item.path("durable").asBoolean(false)) {
                advice.add(Advice.warning(
                        "the " + kind + " " + name + " is transient, so a restart of RabbitMQ loses it",
                        "Declare it as durable."));
            }
        }
    }

    private JsonNode get(String what, String columns) throws IOException {
        String host = URLEncoder.encode(broker.path().orElse("/"), UTF_8).replace("+", "%20");
        URI target = URI.create(base + what + "/" + host + "?disable_stats=true&columns=" + columns);
        try {
            HttpReply reply = endpoint.send(
                            endpoint.request(target, "application/json").build(), broker.timeout(), MAX_REPLY_BYTES)
                    .join();
            if (!reply.isSuccess()) {
                throw new IOException(endpoint + " answered HTTP " + reply.status());
            }
            return json.readTree(reply.body());
        } catch (CompletionException e) {
            throw new IOException(
                    endpoint.unreachable(e).map(Throwable::getMessage).orElse(endpoint + " didn't answer"));
        } catch (JacksonException e) {
            throw new IOException(endpoint + " didn't answer with JSON");
        }
    }
}
