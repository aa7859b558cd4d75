package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The endpoints of the queue {@code customers}. An order belongs to the customer whose number is its key modulo their count. */
final class Customers implements AutoCloseable {
    static final String QUEUE = "customers";
    static final int COUNT = 4;

    private final List<Receiver> receivers = new ArrayList<>();

    Customers(Database source, Verdict verdict) throws IOException {
        source.run(Schema.ADDED_QUEUE.formatted(QUEUE, "orders"));
        for (int i = 0; i < COUNT; i++) {
            Receiver receiver = new Receiver(verdict);
            receiver.mendBadKeys();
            receivers.add(receiver);
            source.run("SELECT rowpost.set_endpoint('%s', '%d', url => '%s')".formatted(QUEUE, i, receiver.url(i)));
        }
    }

    Receiver any(Random random) {
        return receivers.get(random.nextInt(COUNT));
    }

    /** What each customer has accepted, by number. */
    List<List<Delivery>> histories() {
        return receivers.stream().map(Receiver::history).toList();
    }

    /** Each customer must have got only their own orders. */
    static Verdict checkRoutes(List<List<Delivery>> histories) {
        Verdict verdict = new Verdict();
        for (int customer = 0; customer < histories.size(); customer++) {
            for (Delivery delivery : histories.get(customer)) {
                if (delivery.key() % COUNT != customer) {
                    verdict.add(Verdict.Breach.WRONG_CUSTOMER, "customer " + customer + " got " + delivery);
                }
            }
        }
        return verdict;
    }

    @Override
    public void close() {
        receivers.forEach(Receiver::close);
    }
}
