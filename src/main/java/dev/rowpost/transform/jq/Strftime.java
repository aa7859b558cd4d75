package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Expr.Constant;
import dev.rowpost.transform.jq.Value.Str;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code strftime}, in UTC and in English. */
final class Strftime {
    private static final Pattern CONVERSION = Pattern.compile("%(.?)", Pattern.DOTALL);
    private static final Map<String, DateTimeFormatter> FORMATS = Stream.of(
                    "Y=u",
                    "m=MM",
                    "d=dd",
                    "e=ppd",
                    "j=DDD",
                    "H=HH",
                    "I=hh",
                    "M=mm",
                    "S=ss",
                    "p=a",
                    "a=EEE",
                    "A=EEEE",
                    "b=MMM",
                    "B=MMMM",
                    "F=u-MM-dd",
                    "T=HH:mm:ss",
                    "R=HH:mm",
                    "z='+0000'",
                    "Z='UTC'",
                    "%='%'")
            .collect(Collectors.toUnmodifiableMap(
                    pair -> pair.substring(0, 1), pair -> DateTimeFormatter.ofPattern(pair.substring(2), Locale.US)));

    private Strftime() {}

    /** A format that is written out is checked at the start, by formatting a date with it. */
    static Expr compile(Expr format) {
        if (format instanceof Constant constant && constant.value() instanceof Str text) {
            format(text.text(), LocalDate.EPOCH.atStartOfDay());
        }
        return Construction.binary(Expr.IDENTITY, format, (in, value) -> {
            LocalDateTime time = Dates.timeOf(in, "strftime/1");
            if (!(value instanceof Str text)) {
                throw JqError.of("strftime/1 requires a string format");
            }
            return new Str(format(text.text(), time));
        });
    }

    private static String format(String format, LocalDateTime time) {
        return CONVERSION.matcher(format).replaceAll(conversion -> convert(conversion.group(1), time));
    }

    private static String convert(String letter, LocalDateTime time) {
        DateTimeFormatter formatter = FORMATS.get(letter);
        if (formatter != null) {
            return formatter.format(time);
        }
        return switch (letter) {
            case "y" -> String.format(Locale.ROOT, "%02d", Math.floorMod(time.getYear(), 100));
            case "D" -> format("%m/%d/%y", time);
            default -> throw new Unsupported("%" + letter + " in strftime");
        };
    }
}
