package dev.rowpost.worker.flow;

import java.util.concurrent.Semaphore;

/** The memory for the events that a worker's claims have in hand, over all queues and threads. */
public final class MemoryBudget {
    /** A sink may need as much again as an event takes, and the rest of the heap is the application's. */
    private static final int SHARE_OF_HEAP = 4;

    /** What an event's objects take, besides its images. */
    private static final int BYTES_PER_EVENT = 512;

    /** A claim up to this size never waits, so live changes aren't kept behind another queue's large events. */
    private static final int FREE_KILOBYTES = 64;

    private static final int CLAIMS_THAT_FIT = 4;

    private final int kilobytes;
    private final Semaphore free;

    public MemoryBudget(long heapBytes) {
        kilobytes = (int) Math.min(Integer.MAX_VALUE, (heapBytes / SHARE_OF_HEAP) >> 10);
        free = new Semaphore(kilobytes, true);
    }

    /** The limit on one claim's images, which leaves room for other claims. */
    public long bytesPerClaim() {
        return ((long) kilobytes << 10) / CLAIMS_THAT_FIT;
    }

    public Reservation newReservation() {
        return new Reservation();
    }

    /** One thread's part of the budget. An event that is larger than the budget takes all of it. */
    public final class Reservation implements AutoCloseable {
        private int held;
        private int wanted;

        /** Returns whether it now covers these events. If not, end the claim and {@link #await}. */
        public boolean tryCover(int events, long bytes) {
            wanted = (int) Math.min(kilobytes, (bytes + (long) events * BYTES_PER_EVENT) >> 10);
            return wanted <= Math.max(held, FREE_KILOBYTES) || takeIfFirst();
        }

        /** Waits for what the last claim lacked, in turn with other threads. */
        public void await() {
            close();
            free.acquireUninterruptibly(wanted);
            held = wanted;
        }

        private boolean takeIfFirst() {
            if (free.hasQueuedThreads() || !free.tryAcquire(wanted - held)) {
                return false;
            }
            held = wanted;
            return true;
        }

        @Override
        public void close() {
            free.release(held);
            held = 0;
        }
    }
}
