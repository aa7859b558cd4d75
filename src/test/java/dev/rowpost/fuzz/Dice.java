package dev.rowpost.fuzz;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** A trial's only source of chance, so that its seed repeats it. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        // Random's first numbers are alike for neighbouring seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    String pick(String... items) {
        return pick(List.of(items));
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }
}
