package dev.rowpost.cli;

import static dev.rowpost.cli.Terminal.count;

import dev.rowpost.monitor.BackfillStatus;
import dev.rowpost.monitor.QueueStatus;
import dev.rowpost.monitor.RepairStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The views, as people read them. */
final class StatusTables {
    private static final List<String> SIZE_UNITS = List.of("kB", "MB", "GB", "TB");

    private StatusTables() {}

    static TextTable queues(List<QueueStatus> queues) {
        TextTable table =
                new TextTable("QUEUE", "STATE", ">PENDING", ">OLDEST", ">RETRYING", ">HELD", ">FAILED", ">SIZE");
        for (QueueStatus queue : queues) {
            table.add(
                    queue.name(),
                    queue.state(),
                    count(queue.pending()),
                    age(queue.oldestPendingSeconds()),
                    count(queue.retrying()),
                    count(queue.held()),
                    count(queue.failed()),
                    size(queue.bytes()));
        }
        return table;
    }

    /** The lines below the table, for what only some queues have. */
    static List<String> notes(QueueStatus queue) {
        List<String> notes = new ArrayList<>();
        String in = " in " + queue.name() + ": ";
        if (queue.state().equals("outage")) {
            notes.add("Outage" + in + queue.outage());
        }
        if (queue.endpointsFailing() + queue.endpointsDisabled() > 0) {
            notes.add("Endpoints" + in + count(queue.endpointsFailing()) + " failing, "
                    + count(queue.endpointsDisabled()) + " disabled");
        }
        if (queue.awaitingRoute() > 0) {
            notes.add("Route down" + in + count(queue.awaitingRoute(), "key") + " waiting");
        }
        if (queue.leased() > 0) {
            notes.add("Leased" + in + count(queue.leased(), "event") + " waiting for an answer");
        }
        if (queue.scheduled() > 0) {
            notes.add("Scheduled" + in + count(queue.scheduled(), "event"));
        }
        if (queue.applying() != null && queue.applied() != null) {
            notes.add("Transaction" + in + count(queue.applied()) + " of " + count(queue.applying(), "event")
                    + " written; the copy shows them together");
        }
        if (queue.replaying()) {
            notes.add("Replay" + in + "running");
        }
        if (!queue.views().isEmpty()) {
            notes.add("Views" + in + String.join(", ", queue.views())
                    + (queue.unbuilt() > 0 ? "; " + count(queue.unbuilt()) + " to build" : ""));
        }
        return notes;
    }

    static TextTable backfills(List<BackfillStatus> backfills) {
        TextTable table = new TextTable(
                ">BACKFILL", "QUEUE", "TABLE", "STATE", ">SENT", ">ESTIMATE", ">READ", ">WAITING", ">FAILED", "ERROR");
        for (BackfillStatus backfill : backfills) {
            Long estimate = backfill.rowsEstimated();
            Double share = backfill.shareDone();
            table.add(
                    Long.toString(backfill.id()),
                    backfill.queue(),
                    backfill.source(),
                    backfill.state(),
                    count(backfill.rowsSent()),
                    estimate == null ? "-" : count(estimate),
                    share == null ? "-" : percent(share),
                    count(backfill.rowsWaiting()),
                    count(backfill.rowsFailed()),
                    Objects.requireNonNullElse(backfill.lastError(), ""));
        }
        return table;
    }

    static TextTable repairs(List<RepairStatus> repairs) {
        TextTable table = new TextTable("REPAIR OF", "QUEUE", "STATE", ">DONE", ">REPAIRED", "CAUSE");
        for (RepairStatus repair : repairs) {
            table.add(
                    repair.source(),
                    repair.queue(),
                    repair.state(),
                    percent(repair.shareDone()),
                    count(repair.rowsRepaired()),
                    repair.cause());
        }
        return table;
    }

    /** The lines below the table, for a repair that doesn't go on by itself. */
    static List<String> notes(RepairStatus repair) {
        String subject = "Repair of " + repair.source() + " in " + repair.queue() + ": ";
        if (repair.state().equals("waiting")) {
            return List.of(subject + "an operator must confirm its deletes; rowpost doctor has the statement");
        }
        return repair.lastError() == null ? List.of() : List.of(subject + repair.lastError());
    }

    private static String percent(double share) {
        return (int) (share * 100) + "%";
    }

    private static String age(@Nullable Double age) {
        if (age == null) {
            return "-";
        }
        long seconds = age.longValue();
        if (seconds < 60) {
            return String.format(Locale.ROOT, "%.1fs", age);
        }
        return seconds < 3600
                ? seconds / 60 + "m " + seconds % 60 + "s"
                : seconds / 3600 + "h " + seconds % 3600 / 60 + "m";
    }

    /** In the units of pg_size_pretty. */
    private static String size(long bytes) {
        long amount = bytes / 1024;
        int unit = 0;
        while (amount >= 10_240 && unit < SIZE_UNITS.size() - 1) {
            amount /= 1024;
            unit++;
        }
        return amount + " " + SIZE_UNITS.get(unit);
    }
}
