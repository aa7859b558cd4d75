package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;

/** jq's date functions, in UTC and in English. */
final class Dates {
    private static final Pattern CONVERSION = Pattern.compile("%(.?)", Pattern.DOTALL);
    private static final Map<String, DateTimeFormatter> FORMATS = Stream.of(
                    "Y=uuuu",
                    "y=uu",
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
                    "F=uuuu-MM-dd",
                    "T=HH:mm:ss",
                    "R=HH:mm",
                    "D=MM/dd/uu",
                    "z='+0000'",
                    "Z='UTC'",
                    "%='%'")
            .collect(Collectors.toUnmodifiableMap(
                    pair -> pair.substring(0, 1), pair -> DateTimeFormatter.ofPattern(pair.substring(2), Locale.US)));

    private Dates() {}

    /** Unlike jq, it also reads what events have: a fraction, which it drops, a time with no zone, and a date. */
    static JsonNode parse(JsonNode in) throws JsonQueryException {
        String text = in.asText();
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
            return JsonNodeUtils.asNumericNode(time.toEpochSecond(ZoneOffset.UTC));
        } catch (DateTimeException e) {
            throw new JsonQueryException("%s is not an ISO 8601 date", in);
        }
    }

    static JsonNode gmtime(JsonNode seconds) throws JsonQueryException {
        if (!seconds.isNumber()) {
            throw new JsonQueryException("gmtime needs a number, not %s", seconds);
        }
        LocalDateTime time = timeOf(seconds);
        return JsonNodeFactory.instance
                .arrayNode()
                .add(time.getYear())
                .add(time.getMonthValue() - 1)
                .add(time.getDayOfMonth())
                .add(time.getHour())
                .add(time.getMinute())
                .add(ExactNumber.of(time.getSecond() + (seconds.doubleValue() - Math.floor(seconds.doubleValue()))))
                .add(time.getDayOfWeek().getValue() % 7)
                .add(time.getDayOfYear() - 1);
    }

    static JsonNode mktime(JsonNode parts) throws JsonQueryException {
        if (!parts.isArray()) {
            throw new JsonQueryException("mktime needs the result of gmtime, not %s", parts);
        }
        return JsonNodeUtils.asNumericNode(timeOf(parts).toEpochSecond(ZoneOffset.UTC));
    }

    static JsonNode strftime(JsonNode in, JsonNode format) throws JsonQueryException {
        LocalDateTime time = timeOf(in);
        StringBuilder text = new StringBuilder();
        Matcher conversion = CONVERSION.matcher(format.asText());
        while (conversion.find()) {
            DateTimeFormatter formatter = FORMATS.get(conversion.group(1));
            if (formatter == null) {
                throw new JsonQueryException("strftime has no conversion " + conversion.group());
            }
            conversion.appendReplacement(text, formatter.format(time));
        }
        return TextNode.valueOf(conversion.appendTail(text).toString());
    }

    /** Takes seconds since 1970, or the array of {@code gmtime}, whose parts may be out of range as in C. */
    private static LocalDateTime timeOf(JsonNode in) throws JsonQueryException {
        try {
            if (in.isNumber()) {
                return LocalDateTime.ofEpochSecond((long) in.doubleValue(), 0, ZoneOffset.UTC);
            } else if (in.isArray()
                    && IntStream.range(0, 6).allMatch(i -> in.path(i).isNumber())) {
                return LocalDateTime.of(in.get(0).intValue(), 1, 1, 0, 0)
                        .plusMonths(in.get(1).intValue())
                        .plusDays(in.get(2).intValue() - 1L)
                        .plusHours(in.get(3).intValue())
                        .plusMinutes(in.get(4).intValue())
                        .plusSeconds(in.get(5).intValue());
            }
        } catch (DateTimeException e) {
            throw new JsonQueryException("%s is out of the range of dates", in);
        }
        throw new JsonQueryException(
                "%s is neither seconds since 1970 nor the result of gmtime; put fromdate first", in);
    }
}
