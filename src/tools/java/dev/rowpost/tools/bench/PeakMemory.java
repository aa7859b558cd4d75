package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.Pattern;

/** The most memory that one JVM has used. One that is started with {@link #jvmFlag} and watched gives both figures. */
final class PeakMemory {
    /** As in {@code Pause Young (Normal) (G1 Evacuation Pause) 150M->12M(256M)}. */
    private static final Pattern AFTER_COLLECTION = Pattern.compile("M->(\\d+)M\\(");

    private static final Pattern PEAK_RESIDENT = Pattern.compile("VmHWM:\\s+(\\d+) kB");

    private final Path gcLog;
    private CompletableFuture<OptionalDouble> residentKilobytes =
            CompletableFuture.completedFuture(OptionalDouble.empty());

    PeakMemory(Bench bench) {
        gcLog = bench.scratch().path("gc.log");
    }

    /** The log isn't rotated, so it has every collection. */
    String jvmFlag() {
        return "-Xlog:gc:file=" + gcLog + "::filecount=0";
    }

    void watch(Child jvm) {
        residentKilobytes =
                CompletableFuture.supplyAsync(() -> peakResident(jvm.process()), task -> new Thread(task).start());
    }

    /** Call it after the JVM's end. It leaves out the heap if nothing was collected, and resident memory except on Linux. */
    void report(ObjDoubleConsumer<Metric> costs) throws IOException {
        highest(AFTER_COLLECTION, gcLog)
                .ifPresent(megabytes -> costs.accept(Metric.cost("Most heap after a collection", "MB"), megabytes));
        residentKilobytes
                .join()
                .ifPresent(kilobytes -> costs.accept(Metric.cost("Peak resident memory", "MB"), kilobytes / 1024));
    }

    /** The kernel keeps the peak only while the process lives, so the last reading counts. */
    private static OptionalDouble peakResident(Process process) {
        OptionalDouble peak = OptionalDouble.empty();
        try {
            while (process.isAlive()) {
                OptionalDouble reading = highest(PEAK_RESIDENT, Path.of("/proc/" + process.pid() + "/status"));
                peak = reading.isPresent() ? reading : peak;
                Wait.millis(50);
            }
        } catch (IOException e) {
            // The process has just ended, or the system has no such file.
        }
        return peak;
    }

    private static OptionalDouble highest(Pattern number, Path file) throws IOException {
        return number.matcher(Files.readString(file))
                .results()
                .mapToDouble(match -> Double.parseDouble(match.group(1)))
                .max();
    }
}
