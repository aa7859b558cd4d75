package dev.rowpost.move;

import dev.rowpost.api.Table;
import dev.rowpost.verify.Findings;
import dev.rowpost.verify.KeyComparison;
import dev.rowpost.verify.QueueCopy;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a live cut-over knows of one table and its copy. It is replaced when the version of either changes. */
final class LiveTable {
    /** How the writes after a comparison of all rows are checked. */
    enum Method {
        /** The rows of the written keys are compared. */
        KEYS,
        /** Both sides keep a sum of their rows' hashes. */
        SUM,
        /** A write may go unseen, so the last step compares all rows. */
        NONE
    }

    private final Table table;
    private final SourceChanges.Capture capture;
    private final TargetLog.@Nullable Copy copy;
    private final @Nullable LogTrigger trigger;
    private final Set<List<String>> changedKeys = new LinkedHashSet<>();
    private final List<List<String>> unsettledKeys = new ArrayList<>();
    private QueueCopy.@Nullable Result whole;

    /** Whether each row was equal at the last whole comparison, or has been reported as written since. */
    private boolean isCovered;

    private boolean droppedKeys;
    private long differingKeys;
    private long undecidedKeys;
    private SourceChanges.@Nullable RowSum rowSum;
    private BigInteger sourceMinusCopy = BigInteger.ZERO;

    LiveTable(Table table, SourceChanges.Capture capture, TargetLog.@Nullable Copy copy, @Nullable LogTrigger trigger) {
        this.table = table;
        this.capture = capture;
        this.copy = copy;
        this.trigger = trigger;
    }

    int id() {
        return capture.id();
    }

    Table table() {
        return table;
    }

    Method method() {
        if (trigger == null || copy == null || !copy.isLogged() || !capture.hasEvents()) {
            return Method.NONE;
        }
        return trigger.hasKey() ? Method.KEYS : Method.SUM;
    }

    Optional<LogTrigger> trigger() {
        return Optional.ofNullable(trigger);
    }

    boolean hasSource(Table now, SourceChanges.Capture version) {
        return table.equals(now) && version.follows(capture);
    }

    boolean hasCopy(TargetLog.@Nullable Copy now) {
        return Objects.equals(copy, now);
    }

    /** Starts a round, in which the keys that the last one left unsettled are compared again. */
    void startRound() {
        changedKeys.addAll(unsettledKeys);
        unsettledKeys.clear();
        droppedKeys = false;
        differingKeys = 0;
        undecidedKeys = 0;
    }

    /** Returns whether it is new in this round. */
    boolean addKey(List<@Nullable String> key) {
        List<String> texts = key.stream().filter(Objects::nonNull).toList();
        if (texts.size() != key.size() || key.size() != table.key().size()) {
            loseWrites();
            return false;
        }
        return changedKeys.add(texts);
    }

    List<List<String>> takeKeys() {
        List<List<String>> keys = List.copyOf(changedKeys);
        changedKeys.clear();
        return keys;
    }

    void keysCompared(KeyComparison.Result result) {
        unsettledKeys.addAll(result.unsettled());
        differingKeys += result.found().differences();
        undecidedKeys += result.found().waiting() + result.found().changing();
    }

    int unsettledKeys() {
        return unsettledKeys.size();
    }

    /** Some writes won't be checked, so only a new comparison of all rows can show that the copy is exact. */
    void loseWrites() {
        isCovered = false;
        droppedKeys = true;
        unsettledKeys.clear();
        rowSum = null;
    }

    Optional<SourceChanges.RowSum> rowSum() {
        return Optional.ofNullable(rowSum);
    }

    void startSums(SourceChanges.RowSum ofSource, BigInteger ofCopy) {
        rowSum = ofSource;
        sourceMinusCopy = ofSource.total().subtract(ofCopy);
    }

    void addToSums(BigInteger sourceMinusCopy) {
        this.sourceMinusCopy = this.sourceMinusCopy.add(sourceMinusCopy);
    }

    /**
     * A row that kept changing has an event that is newer than the last round, or was undelivered in that round. Either way
     * its key is compared again, unless that round dropped keys.
     */
    void wholeCompared(QueueCopy.Result result) {
        whole = result;
        Findings found = result.found();
        isCovered = found.differences() + found.waiting() == 0 && (found.changing() == 0 || !droppedKeys);
        differingKeys = 0;
        undecidedKeys = 0;
    }

    /** The last comparison of all rows. */
    Optional<QueueCopy.Result> result() {
        return Optional.ofNullable(whole);
    }

    /** Whether comparing all rows now, under writes, spares the last step that. */
    boolean needsEarlyComparison() {
        return whole == null || (method() == Method.KEYS && !isCovered) || (method() == Method.SUM && rowSum == null);
    }

    /** Whether the last step must compare all rows. Ask when the queue is empty. */
    boolean needsLastComparison() {
        return switch (method()) {
            case KEYS -> !isCovered;
            case SUM -> rowSum == null || sourceMinusCopy.signum() != 0;
            case NONE -> true;
        };
    }

    /** The rows that are known to differ, whatever is still being delivered. */
    long differingRows() {
        return Math.max(differingKeys, whole == null ? 0 : whole.found().differences());
    }

    /** The written rows that the last round didn't find equal. */
    long unequalKeys() {
        return differingKeys + undecidedKeys;
    }
}
