package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogTable;
import java.util.HashMap;
import java.util.Map;

/**
 * Predicts when a table's inserts can skip the look-up of their keys, as in a first load. A wrong guess violates the
 * key's unique index, which costs the transaction and a line in the target's log. Each wrong guess therefore raises the
 * number of new rows that the next guess needs.
 */
final class InsertPredictor {
    private static final int MIN_ROWS_TO_GUESS = 100;
    private static final long FIRST_STREAK = 5000;
    private static final long MAX_STREAK = 10_000_000;

    /** For each table's root, how many consecutive rows a look-up has found to be new. */
    private final Map<Long, Long> streaks = new HashMap<>();

    private long streakNeeded = FIRST_STREAK;

    /** One transaction's guesses. */
    final class Guesses {
        private final boolean allowed;
        private boolean made;

        private Guesses(boolean allowed) {
            this.allowed = allowed;
        }

        /** A trigger might turn the insert of a row that is there into something other than an error. */
        boolean areNew(Binding binding, int rows) {
            CatalogTable table = binding.target();
            boolean guess = allowed
                    && rows >= MIN_ROWS_TO_GUESS
                    && !table.hasInsertTrigger()
                    && binding.hasUniqueKey()
                    && hasStreak(table);
            made |= guess;
            return guess;
        }

        void lookedUp(CatalogTable table, int rows, boolean allNew) {
            synchronized (InsertPredictor.this) {
                streaks.put(table.root(), allNew ? streaks.getOrDefault(table.root(), 0L) + rows : 0);
            }
        }

        /** Call it after the transaction has failed. Returns whether a guess may be the cause. */
        boolean recordFailure() {
            synchronized (InsertPredictor.this) {
                if (made) {
                    streaks.clear();
                    streakNeeded = Math.min(MAX_STREAK, streakNeeded * 4);
                }
            }
            return made;
        }
    }

    Guesses begin(boolean allowed) {
        return new Guesses(allowed);
    }

    private synchronized boolean hasStreak(CatalogTable table) {
        return streaks.getOrDefault(table.root(), 0L) >= streakNeeded;
    }
}
