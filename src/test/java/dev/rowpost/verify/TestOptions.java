package dev.rowpost.verify;

import dev.rowpost.verify.Difference.Kind;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Steps into a comparison, and reads its findings. */
final class TestOptions {
    private TestOptions() {}

    static VerifyOptions quiet(Duration patience) {
        return afterEachWalk(patience, task -> {});
    }

    /** The second walk's end is when the suspects are known, and not yet looked at again. */
    static VerifyOptions afterEachWalk(Duration patience, Consumer<String> step) {
        return new VerifyOptions(patience, 20, task -> new VerifyOptions.Meter() {
            @Override
            public void update(long done, long estimate) {}

            @Override
            public void close() {
                step.accept(task);
            }
        });
    }

    /** Such as {@code DIFFERENT 7 [name]}. */
    static List<String> differences(Findings findings) {
        return Stream.of(Kind.values())
                .flatMap(kind -> findings.examples(kind).stream())
                .map(each -> each.kind() + " " + each.label() + (each.columns().isEmpty() ? "" : " " + each.columns()))
                .toList();
    }
}
