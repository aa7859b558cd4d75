package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Row;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.ClaimSource;
import dev.rowpost.sink.Failures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Writes one batch, with one insert for each of its tables. */
final class BatchWriter {
    private final Server server;
    private final Targets targets;
    private final CopyNames names;
    private final Batch batch;
    private final SourceDatabase source;

    BatchWriter(Server server, Targets targets, CopyNames names, Batch batch) {
        this.server = server;
        this.targets = targets;
        this.names = names;
        this.batch = batch;
        source = new ClaimSource(batch);
    }

    /** Takes the queue's tables by their first names. An event of an earlier capture of a table is written as today's are. */
    void write(Map<TableName, Table> tables) {
        Map<TableName, List<Integer>> byTable = new LinkedHashMap<>();
        Map<TableName, Table> layouts = new HashMap<>();
        for (int i = 0; i < batch.events().size(); i++) {
            Table table = batch.events().get(i).table();
            if (table == null) {
                batch.fail(i, Failures.noRow("an emitted event has no row for ClickHouse"));
            } else {
                byTable.computeIfAbsent(table.capturedAs(), first -> new ArrayList<>())
                        .add(i);
                layouts.put(table.capturedAs(), table);
            }
        }
        String run = Generations.runOf(source);
        for (Map.Entry<TableName, List<Integer>> events : byTable.entrySet()) {
            Table table = tables.getOrDefault(events.getKey(), Objects.requireNonNull(layouts.get(events.getKey())));
            write(names.copyOf(table), events.getValue(), run);
            if (batch.shouldWrapUp()) {
                return;
            }
        }
    }

    private void write(Copy copy, List<Integer> positions, String run) {
        Target target = targets.get(copy, source, batch::timeLeft);
        Insert insert = new Insert(server, target, new Generations(server).current(copy, run, batch::timeLeft));
        Function<Row, Target.Values> reader = target.newRowReader();
        List<Integer> written = new ArrayList<>(positions.size());
        Map<Integer, EventRejectedException> unfit = new LinkedHashMap<>();
        for (int position : positions) {
            try {
                add(insert, batch.events().get(position), target, reader);
                written.add(position);
            } catch (EventRejectedException e) {
                unfit.put(position, e);
            }
        }
        batch.confirmClaim();
        insert.send(batch::timeLeft);
        names.historyOf(copy).ifPresent(history -> writeHistory(history, written));
        written.forEach(position -> batch.answer(position, Outcome.DELIVERED));
        unfit.forEach(batch::fail);
    }

    private static void add(Insert insert, Event event, Target target, Function<Row, Target.Values> reader) {
        Row after = event.after();
        if (after != null) {
            insert.add(reader.apply(after), event.seq());
            return;
        }
        // A user's table may be partitioned by the old values, or have constraints on them. In Rowpost's they would
        // only take room.
        Row before = target.stored().isOwn() ? null : event.before();
        insert.addDeleted(
                reader.apply(Objects.requireNonNull(event.key())),
                before == null ? null : reader.apply(before),
                event.seq());
    }

    private void writeHistory(Copy copy, List<Integer> positions) {
        History history = new History(server, targets.get(copy, source, batch::timeLeft), batch::timeLeft);
        batch.forEachReplaced(positions, events -> events.forEach(history::add));
        positions.forEach(position -> history.add(batch.events().get(position)));
        history.finish();
    }
}
