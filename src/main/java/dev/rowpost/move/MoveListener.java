package dev.rowpost.move;

/** Is told how a move is going. */
public interface MoveListener {
    /** Shows how far one step is. */
    interface Meter extends AutoCloseable {
        /** Takes the count so far, an estimate of its end or 0, and a few more words or an empty text. */
        void update(long done, long estimate, String detail);

        @Override
        void close();
    }

    /** One line for the user. */
    void note(String line);

    /** Takes the step's name, and what it counts, such as "row". */
    Meter start(String step, String unit);

    /** The copy has been verified, and the move follows from now on. */
    void ready();
}
