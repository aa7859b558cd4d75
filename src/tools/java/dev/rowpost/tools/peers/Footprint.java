package dev.rowpost.tools.peers;

import java.util.List;

/** How much of the machine a server's JVM may take. */
public enum Footprint {
    /** Starts quickly, for tests. */
    SMALL("-Xmx400m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"),
    /** Runs at full speed, for benchmarks. */
    FULL("-Xms1g -Xmx1g -XX:+UseParallelGC");

    private final String flags;

    Footprint(String flags) {
        this.flags = flags;
    }

    List<String> flags() {
        return List.of(flags.split(" "));
    }
}
