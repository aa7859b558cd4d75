package dev.rowpost.tools.crash;

import dev.rowpost.tools.peers.ClickHouseServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The copy and the history of the queue {@code analytics}, on a server of their own. The copy is watched by reading its view. */
final class ClickHouseCopy implements AutoCloseable {
    static final String QUEUE = "analytics";

    private final ClickHouseServer server = new ClickHouseServer();
    private final List<Delivery> seen = new ArrayList<>();
    private Map<Long, Long> lastSeen = Map.of();

    /** The sink's settings, in YAML. */
    String sink() {
        return "{type: clickhouse, url: '%s', database: shop, history: true}".formatted(server.url());
    }

    /** SIGKILL, and then a new process. What a read has seen must still be there. */
    synchronized void crash() {
        server.kill();
        server.start();
    }

    AutoCloseable freeze() {
        return server.freeze();
    }

    /** Reads every row, and records each that has changed. */
    synchronized void look() {
        if (seen.isEmpty()
                && server.lines("SELECT 1 FROM system.tables WHERE database = 'shop' AND name = 'items'")
                        .isEmpty()) {
            return;
        }
        Map<Long, Long> versions = new HashMap<>();
        for (String line : server.lines("SELECT id, version FROM shop.items")) {
            String[] row = line.split("\\|", -1);
            versions.put(Long.valueOf(row[0]), Long.valueOf(row[1]));
        }
        versions.forEach((key, version) -> {
            if (!version.equals(lastSeen.get(key))) {
                seen.add(new Delivery("", 'u', key, version));
            }
        });
        lastSeen.forEach((key, version) -> {
            if (!versions.containsKey(key)) {
                seen.add(new Delivery("", 'd', key, version));
            }
        });
        lastSeen = versions;
    }

    synchronized List<Delivery> seen() {
        return List.copyOf(seen);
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
