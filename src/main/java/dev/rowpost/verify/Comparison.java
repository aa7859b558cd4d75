package dev.rowpost.verify;

import dev.rowpost.api.CopyReader;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Scans a source for missing and different rows, and then its copy for extra ones. */
final class Comparison {
    private static final int FIRST_ROWS = 1000;

    private final Source source;
    private final CopyReader copy;
    private final VerifyOptions options;
    private final Findings findings;
    private final Rechecker rechecker;
    private final Ranges ranges;

    Comparison(Source source, CopyReader copy, VerifyOptions options, Rechecker.Listener listener) {
        this.source = source;
        this.copy = copy;
        this.options = options;
        ranges = new Ranges(source, copy);
        findings = new Findings(source.table(), options.examples());
        rechecker = new Rechecker(source, copy, options.maxWait(), findings, listener);
    }

    Findings run() throws SQLException, InterruptedException {
        long sourceRows;
        try (VerifyOptions.Meter meter =
                options.progress().apply("Reading " + source.table().name())) {
            sourceRows = scanSource(meter);
        }
        long copyRows = copy.count();
        try (VerifyOptions.Meter meter = options.progress().apply("Reading its copy")) {
            scanCopy(meter, copyRows);
        }
        findings.setRows(sourceRows, copyRows);
        rechecker.recheckAll();
        return findings;
    }

    private long scanSource(VerifyOptions.Meter meter) throws SQLException, InterruptedException {
        long rows = 0;
        for (Ranges.Range range = ranges.next(null, FIRST_ROWS); ; ) {
            if (!range.agrees()) {
                for (Source.State state : ranges.mismatches(range.keys())) {
                    rechecker.add(state);
                }
            }
            rows += range.digest().rows();
            List<String> last = range.keys().last();
            meter.update(rows, last == null ? rows : source.estimate());
            if (last == null) {
                return rows;
            }
            range = ranges.next(last, range.nextSize());
        }
    }

    private void scanCopy(VerifyOptions.Meter meter, long estimate) throws SQLException, InterruptedException {
        for (long rows = 0; ; meter.update(Math.min(rows, estimate), estimate)) {
            Optional<Ranges.KnownKeys> known = ranges.skipKnownKeys();
            if (known.isPresent()) {
                rows += known.get().rows();
                continue;
            }
            List<CopyReader.Entry> entries = copy.scan(Ranges.MAX_ROWS);
            if (entries.isEmpty()) {
                return;
            }
            Ranges.Absent absent = ranges.lookUp(entries);
            absent.unmatchable().forEach(label -> findings.add(Difference.unmatchable(label)));
            for (List<String> key : absent.keys()) {
                rechecker.addAbsent(key);
            }
            rows += entries.size();
        }
    }
}
