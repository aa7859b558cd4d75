package dev.rowpost.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the current trial has done, to show if it fails, and counts over all trials. */
final class Journal {
    private final List<String> lines = new ArrayList<>();
    private final Map<String, Long> counts = new TreeMap<>();

    void begin() {
        lines.clear();
    }

    void note(String who, String what) {
        lines.add("/* " + who + " */ " + what.replace("\n", "\\n"));
    }

    void count(String what, long times) {
        counts.merge(what, times, Long::sum);
    }

    long counted(String what) {
        return counts.getOrDefault(what, 0L);
    }

    List<String> lines() {
        return lines;
    }

    String summary() {
        return counts.entrySet().stream()
                .map(count -> "%9d %s%n".formatted(count.getValue(), count.getKey()))
                .collect(joining());
    }
}
