package dev.rowpost.worker;

import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.BooleanSupplier;

/**
 * What the threads of one queue share, and what outlives a connection.
 *
 * @param floor of the whole worker: every claim shares it, but one whose event may kill the process
 * @param nextLane where the next claim starts to look, so that every lane has its turn
 */
record Pipeline(
        Route route,
        WorkerListener listener,
        BooleanSupplier stopping,
        ReadWriteLock floor,
        Breaker breaker,
        BatchSizer sizer,
        Throttle throttle,
        Suspicion suspicion,
        Waiters waiters,
        AtomicInteger nextLane) {

    static Pipeline of(Route route, WorkerListener listener, BooleanSupplier stopping, ReadWriteLock floor) {
        return new Pipeline(
                route,
                listener,
                stopping,
                floor,
                new Breaker(route.queue()),
                new BatchSizer(route),
                new Throttle(route),
                new Suspicion(),
                new Waiters(),
                new AtomicInteger(new Random().nextInt(Short.MAX_VALUE)));
    }
}
