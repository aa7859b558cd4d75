package dev.rowpost.sink.webhook;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.EmptyWebhookSecretException;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.rowpost.api.Options;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Request;
import dev.rowpost.sink.http.Resolver;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** One test's queue in a shared database, with a receiver on loopback that has a path for each customer. */
final class Customers implements AutoCloseable {
    /** Knows only 127.0.0.1, so that no test can reach another host. */
    static final Resolver LOOPBACK = host -> {
        if (!host.equals("127.0.0.1")) {
            throw new UnknownHostException();
        }
        return new InetAddress[] {InetAddress.getByName(host)};
    };

    private static final AtomicInteger QUEUES = new AtomicInteger();

    final String queue = "hooks" + QUEUES.incrementAndGet();
    final Receiver receiver = Receiver.start();

    private final TestDatabase db;
    private final DataSource pool;
    private final List<SteppedWorker> workers = new ArrayList<>();
    private int emitted;

    Customers(TestDatabase db, DataSource pool) {
        this.db = db;
        this.pool = pool;
        db.run("SELECT rowpost.create_queue(?, lanes => 2)", queue);
    }

    SteppedWorker worker() {
        return worker(Map.of(), LOOPBACK);
    }

    /** The body is the event's number. Takes further options of the sink. */
    SteppedWorker worker(Map<String, ?> more, Resolver resolver) {
        return worker(
                more, resolver, Map.of("route", "(.payload // .after).customer", "body", "(.payload // .after).n"));
    }

    SteppedWorker worker(Map<String, ?> more, Resolver resolver, Map<String, String> transform) {
        Map<String, Object> options = new HashMap<>(Map.of("allow_addresses", List.of("127.0.0.1"), "timeout", "2m"));
        options.putAll(more);
        workers.add(Workers.open(
                pool,
                queue,
                new EndpointWebhook(new Options("sink", options), resolver),
                Map.of("transform", transform)));
        return workers.get(workers.size() - 1);
    }

    /** Returns the secret. */
    String add(String customer) {
        return set(customer, receiver.url() + "/" + customer);
    }

    String set(String customer, String url) {
        return db.text("SELECT rowpost.set_endpoint(?, ?, ?)", queue, customer, url);
    }

    /** Calls a function that takes the queue and a route. */
    String call(String function, String customer) {
        return db.text("SELECT rowpost." + function + "(?, ?)", queue, customer);
    }

    /** One event for each of these keys. Events are numbered from 1. */
    Customers emit(String customer, Object... keys) {
        for (Object key : keys) {
            emitAs("order.paid", customer, key);
        }
        return this;
    }

    void emitAs(String type, String customer, Object key) {
        db.run(
                "SELECT rowpost.emit(?, ?, ?, jsonb_build_object('customer', ?::text, 'n', ?::int))",
                queue,
                type,
                customer + "/" + key,
                customer,
                ++emitted);
    }

    /** These columns of the queue's events, oldest first. */
    List<String> events(String columns) {
        return db.lines("SELECT " + columns + " FROM rowpost.events WHERE queue = ? ORDER BY id, replayed", queue);
    }

    String endpoint(String customer, String columns) {
        return db.text("SELECT " + columns + " FROM rowpost.endpoints WHERE queue = ? AND route = ?", queue, customer);
    }

    List<Request> requestsTo(String path) {
        return receiver.requests().stream()
                .filter(request -> request.target().equals("/" + path))
                .toList();
    }

    List<String> bodiesAt(String path) {
        return requestsTo(path).stream().map(Request::body).toList();
    }

    /** Moves this endpoint's first failure into the past. */
    void hasFailedFor(String customer, String time) {
        db.run("""
                UPDATE rowpost._endpoint_health SET failing_since = now() - ?::interval FROM rowpost._endpoint e, rowpost._queue q
                WHERE e.id = endpoint_id AND q.id = queue_id AND name = ? AND route = ?""", time, queue, customer);
    }

    /** Makes each retry and each probe due. */
    void skipDelays() {
        db.run("UPDATE rowpost._parked_" + db.text("SELECT id FROM rowpost._queue WHERE name = ?", queue)
                + " SET next_attempt_at = now() WHERE status = 'retrying' AND next_attempt_at IS NOT NULL");
    }

    static boolean isSignedWith(String secret, Request request) throws EmptyWebhookSecretException {
        Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(request.headers());
        try {
            new Webhook(secret).verify(request.body(), headers);
            return true;
        } catch (WebhookVerificationException e) {
            return false;
        }
    }

    @Override
    public void close() {
        receiver.close();
        workers.forEach(SteppedWorker::close);
    }
}
