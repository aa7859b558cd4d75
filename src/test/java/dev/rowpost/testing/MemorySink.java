package dev.rowpost.testing;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Row;
import dev.rowpost.api.Sink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/** A sink that keeps what it takes, and answers as a test says. */
public final class MemorySink implements Sink {
    private final Kind kind;
    private final List<Event> taken = Collections.synchronizedList(new ArrayList<>());
    private volatile Function<Event, Outcome> answers = event -> Outcome.DELIVERED;

    public MemorySink(Kind kind) {
        this.kind = kind;
    }

    public static MemorySink stream() {
        return new MemorySink(Kind.STREAM);
    }

    public static MemorySink copy() {
        return new MemorySink(Kind.COPY);
    }

    /** The function may also throw, or block. */
    public MemorySink answering(Function<Event, Outcome> function) {
        answers = function;
        return this;
    }

    /** Gives this answer to each event whose row has the text among its values. */
    public MemorySink refusing(String text, Outcome answer) {
        return answering(
                event -> event.op() != Op.DELETE && row(event).containsValue(text) ? answer : Outcome.DELIVERED);
    }

    public MemorySink mended() {
        return answering(event -> Outcome.DELIVERED);
    }

    public List<Event> events() {
        return List.copyOf(taken);
    }

    /** Each event taken, as its operation and its row's values: {@code c 1 a}. */
    public List<String> lines() {
        return events().stream()
                .map(event -> event.op().code() + " " + (event.op() == Op.MESSAGE ? event.payload() : values(event)))
                .toList();
    }

    /** The rows that a copy would have, as their values, by the text of their keys. */
    public List<String> rows() {
        Map<String, String> rows = new TreeMap<>();
        for (Event event : events()) {
            if (event.op() == Op.DELETE) {
                rows.remove(event.keyText());
            } else {
                rows.put(event.keyText(), values(event));
            }
        }
        return List.copyOf(rows.values());
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public void deliver(Batch batch) {
        List<Event> events = batch.events();
        for (int i = 0; i < events.size(); i++) {
            Outcome outcome = answers.apply(events.get(i));
            if (outcome.kind() == Outcome.Kind.DELIVERED) {
                taken.add(events.get(i));
            }
            batch.answer(i, outcome);
        }
    }

    private static String values(Event event) {
        return String.join(" ", row(event).values());
    }

    private static Row row(Event event) {
        return Objects.requireNonNullElseGet(
                event.op() == Op.DELETE ? event.before() : event.after(), () -> Objects.requireNonNull(event.key()));
    }
}
