package dev.rowpost.move;

import java.util.ArrayList;
import java.util.List;

/** What stops a move, and what its user should know although it goes on. */
public final class Findings {
    /** One thing that stops it. */
    public record Obstacle(String problem, String fix) {}

    private static final int NAMES_SHOWN = 5;

    private final List<Obstacle> obstacles = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public List<Obstacle> obstacles() {
        return List.copyOf(obstacles);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    public boolean isClear() {
        return obstacles.isEmpty();
    }

    void add(String problem, String fix) {
        obstacles.add(new Obstacle(problem, fix));
    }

    void note(String note) {
        notes.add(note);
    }

    /** The first few names, and how many more there are. */
    static String list(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(NAMES_SHOWN, names.size())))
                + (names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "");
    }
}
