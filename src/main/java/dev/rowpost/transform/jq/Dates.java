package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Value.Str;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** jq's date functions, in UTC. */
final class Dates {
    private Dates() {}

    static Value now() {
        Instant now = Instant.now();
        return Num.of(now.getEpochSecond() + Math.floor(now.getNano() / 1e3) / 1e6);
    }

    /** Unlike jq, it also reads what events have: a fraction, which it drops, a time with no zone, and a date. */
    static Value parse(Value in) {
        if (!(in instanceof Str string)) {
            throw JqError.of("strptime/1 requires string inputs and arguments")
                    .explained("fromdate needs a string, and got " + in.type());
        }
        String text = string.text();
        try {
            LocalDateTime time;
            if (!text.contains("T")) {
                time = LocalDate.parse(text).atStartOfDay();
            } else if (DateTimeFormatter.ISO_DATE_TIME.parseBest(text, OffsetDateTime::from, LocalDateTime::from)
                    instanceof OffsetDateTime zoned) {
                time = zoned.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
            } else {
                time = LocalDateTime.parse(text);
            }
            return seconds(time);
        } catch (DateTimeException e) {
            throw JqError.of("date \"%s\" does not match format \"%Y-%m-%dT%H:%M:%SZ\"", in)
                    .explained("fromdate got a string that is not an ISO 8601 date");
        }
    }

    static Value gmtime(Value in) {
        if (!(in instanceof Num seconds)) {
            throw JqError.of("gmtime() requires numeric inputs");
        }
        LocalDateTime time = timeOf(seconds, "gmtime");
        return Arr.of(
                Num.of(time.getYear()),
                Num.of(time.getMonthValue() - 1),
                Num.of(time.getDayOfMonth()),
                Num.of(time.getHour()),
                Num.of(time.getMinute()),
                Num.of(time.getSecond() + (seconds.value() - Math.floor(seconds.value()))),
                Num.of(time.getDayOfWeek().getValue() % 7),
                Num.of(time.getDayOfYear() - 1));
    }

    static Value mktime(Value in) {
        if (!(in instanceof Arr)) {
            throw JqError.of("mktime requires array inputs");
        }
        return seconds(timeOf(in, "mktime"));
    }

    /** Takes seconds since 1970, or the array of {@code gmtime}, whose parts may be out of range as in C. */
    static LocalDateTime timeOf(Value in, String function) {
        try {
            if (in instanceof Num seconds) {
                long whole = Double.isNaN(seconds.value()) ? Long.MIN_VALUE : (long) seconds.value();
                return LocalDateTime.ofEpochSecond(whole, 0, ZoneOffset.UTC);
            } else if (in instanceof Arr array
                    && array.size() >= 6
                    && array.items().stream().limit(8).allMatch(Num.class::isInstance)) {
                int[] parts = array.items().stream()
                        .limit(6)
                        .mapToInt(part -> (int) Maths.number(part))
                        .toArray();
                return LocalDateTime.of(parts[0], 1, 1, 0, 0)
                        .plusMonths(parts[1])
                        .plusDays(parts[2] - 1L)
                        .plusHours(parts[3])
                        .plusMinutes(parts[4])
                        .plusSeconds(parts[5]);
            }
        } catch (DateTimeException e) {
            throw JqError.of("error converting number of seconds since epoch to datetime");
        }
        throw JqError.of(function + " requires parsed datetime inputs")
                .explained(in.type() + " is neither seconds since 1970 nor the result of gmtime; put fromdate first");
    }

    private static Num seconds(LocalDateTime time) {
        return Num.of((double) time.toEpochSecond(ZoneOffset.UTC));
    }
}
