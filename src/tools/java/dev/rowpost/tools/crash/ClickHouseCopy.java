package dev.rowpost.tools.crash;

import dev.rowpost.tools.peers.ClickHouseServer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The copy and the history of the queue {@code clickhouse}, on a server of their own. The copy is watched by reading its view. */
final class ClickHouseCopy implements SinkServer {
    private final ClickHouseServer server = new ClickHouseServer();
    private final SeenChanges seen = new SeenChanges();

    @Override
    public String sink() {
        return "{type: clickhouse, url: '%s', database: shop, history: true}".formatted(server.url());
    }

    /** What a read has seen must still be there. */
    @Override
    public synchronized void crash() {
        server.kill();
        server.start();
    }

    @Override
    public AutoCloseable freeze() {
        return server.freeze();
    }

    /** Reads every row, and records each that has changed. */
    @Override
    public synchronized void look() {
        if (seen.isEmpty()
                && server.lines("SELECT 1 FROM system.tables WHERE database = 'shop' AND name = 'items'")
                        .isEmpty()) {
            return;
        }
        seen.add(server.lines("SELECT id, version FROM shop.items"));
    }

    synchronized List<Delivery> seen() {
        return seen.all();
    }

    List<String> rows() {
        return server.lines("SELECT id, version, note FROM shop.items");
    }

    List<Delivery> history() {
        return server
                .lines(
                        "SELECT seq, op, key, JSONExtractInt(coalesce(after, before), 'version') FROM shop.items_history ORDER BY seq")
                .stream()
                .map(line -> line.split("\\|", -1))
                .map(row -> new Delivery(row[0], row[1].charAt(0), Long.parseLong(row[2]), Long.parseLong(row[3])))
                .toList();
    }

    /** The history must have each committed change once, in its key's order, and nothing else. */
    static Verdict checkHistory(Ledger ledger, List<Delivery> history) {
        Verdict verdict = new Verdict();
        Set<Ledger.Change> found = new HashSet<>();
        Map<Long, Ledger.Change> newest = new HashMap<>();
        for (Delivery delivery : history) {
            Ledger.Change change = ledger.find(delivery);
            if (change == null || !found.add(change)) {
                verdict.add(change == null ? Verdict.Breach.PHANTOM : Verdict.Breach.TWICE_IN_HISTORY, delivery);
            } else {
                Checker.advance(newest, change, verdict, Verdict.Breach.OUT_OF_ORDER);
            }
        }
        for (List<Ledger.Change> changes : ledger.keys()) {
            changes.stream()
                    .filter(change -> change.kind() != Ledger.Kind.INITIAL && !found.contains(change))
                    .forEach(change -> verdict.add(Verdict.Breach.MISSING, change));
        }
        return verdict;
    }

    @Override
    public void close() {
        server.close();
    }
}
