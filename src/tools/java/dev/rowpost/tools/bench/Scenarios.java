package dev.rowpost.tools.bench;

import java.util.List;

/** Every scenario, in the order of a full run. */
final class Scenarios {
    static final List<Scenario> ALL = List.of();

    private Scenarios() {}
}
