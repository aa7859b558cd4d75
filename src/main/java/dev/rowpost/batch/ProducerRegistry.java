package dev.rowpost.batch;

import java.util.List;
import java.util.UUID;

/**
 * The source's list of the producers that may write for a queue, as one claim sees it. It is for a destination that can
 * fence a producer by its id, after which it refuses whatever that producer still has under way.
 *
 * <p>A claim locks its producer before it sends. If the claim then ends without a commit, or the source crashes, the
 * producer is retired. So a claim that fences the retired producers first is never overtaken by an earlier claim on its
 * lanes. An id is used once, so fencing never disturbs a producer that is in use, however late it comes.
 */
public interface ProducerRegistry {
    /** Adds a producer, which may send only after this claim has committed. The next claim then starts at once. */
    void register(UUID producer);

    /** Returns whether the producer may send for this claim. If not, it never may again. */
    boolean lock(UUID producer);

    /** Retires this claim's producer, because some of its requests may still be under way. */
    void retire(UUID producer);

    /** The producers to fence before this claim sends anything. */
    List<UUID> retired();

    /** Removes producers that are fenced. */
    void remove(List<UUID> producers);

    /** Runs the action on the claim's thread, once the claim has ended in any way. It must not throw. */
    void afterClaim(Runnable action);
}
