package dev.rowpost.tools.lab;

/**
 * How a copy ended, once every transaction was over and the job had run again.
 *
 * @param lost rows that the copy lacks
 * @param stale rows whose value is an old one
 * @param deletesMissed rows that only the copy has
 * @param readAgain writes to the copy of a version that it had been given before
 * @param stalls runs that went in circles, or that put off rows which were committed before they began
 */
record Score(long lost, long stale, long deletesMissed, long readAgain, long stalls) {
    static final String LEGEND =
            "L rows lost, S rows stale, D deletes missed, r rows read again, ! stalls, 0 none of these";

    /** Such as {@code L3 r2}. */
    String cell() {
        String cell = part("L", lost)
                + part("S", stale)
                + part("D", deletesMissed)
                + part("r", readAgain)
                + part("!", stalls);
        return cell.isEmpty() ? "0" : cell.strip();
    }

    String sentence() {
        return "Rows lost: %d. Rows stale: %d. Deletes missed: %d. Rows read again: %d. Stalls: %d."
                .formatted(lost, stale, deletesMissed, readAgain, stalls);
    }

    private static String part(String letter, long count) {
        return count == 0 ? "" : letter + count + " ";
    }
}
