package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses the ClickHouse type for a PostgreSQL column, and says which other types can take its values. */
final class ColumnTypes {
    private static final Pattern NUMERIC = Pattern.compile("numeric\\((\\d+),(-?\\d+)\\)");
    private static final Pattern WRAPPER = Pattern.compile("(Nullable|LowCardinality|Array)\\((.*)\\)");
    private static final Pattern INTEGER = Pattern.compile("(U?)Int(\\d+)");
    private static final Pattern DECIMAL = Pattern.compile("Decimal\\((\\d+), (\\d+)\\)");
    private static final Pattern DATE_TIME_64 = Pattern.compile("DateTime64\\((\\d).*");
    private static final Set<String> EXACT_NUMBERS = Set.of("smallint", "integer", "bigint", "oid", "numeric");
    private static final Set<String> TIMES = Set.of("date", "timestamp without time zone", "timestamp with time zone");

    private ColumnTypes() {}

    /** The type in a table that Rowpost makes. */
    static String natural(Column column, boolean isKey) {
        String sqlType = column.baseSqlType();
        if (isKey) {
            return isArray(sqlType) || scalar(sqlType).startsWith("Float") ? "String" : scalar(sqlType);
        }
        return isArray(sqlType)
                ? "Array(Nullable(" + scalar(elementOf(sqlType)) + "))"
                : "Nullable(" + scalar(sqlType) + ")";
    }

    /** Empty if the ClickHouse type is unknown, or is for another kind of value. */
    static Optional<ColumnType> parse(String type, String sqlType) {
        return parse(type, type, sqlType);
    }

    private static Optional<ColumnType> parse(String name, String type, String sqlType) {
        Matcher wrapper = WRAPPER.matcher(type);
        if (!wrapper.matches()) {
            return Optional.ofNullable(parseScalar(name, type, withoutModifiers(sqlType)));
        }
        String inner = wrapper.group(2);
        return switch (wrapper.group(1)) {
            case "Nullable" -> parse(inner, sqlType).map(found -> new SimpleTypes.OrNull(name, found));
            case "LowCardinality" -> parse(name, inner, sqlType);
            default ->
                isArray(sqlType)
                        ? parse(inner, inner.startsWith("Array(") ? sqlType : elementOf(sqlType))
                                .map(found -> new ArrayType(name, found))
                        : Optional.empty();
        };
    }

    private static @Nullable ColumnType parseScalar(String name, String type, String source) {
        Matcher integer = INTEGER.matcher(type);
        Matcher decimal = DECIMAL.matcher(type);
        Matcher dateTime64 = DATE_TIME_64.matcher(type);
        if (type.equals("String")) {
            return new SimpleTypes.Text(name, source.equals("bytea"));
        } else if (source.equals("boolean") && type.matches("Bool|UInt8")) {
            return new SimpleTypes.Bool(name, 1);
        } else if (source.equals("uuid") && type.equals("UUID")) {
            return new SimpleTypes.Uuid(name, 16);
        } else if (source.equals("real") && type.equals("Float32")) {
            return new SimpleTypes.Floating(name, Float.BYTES);
        } else if (source.matches("real|double precision") && type.equals("Float64")) {
            return new SimpleTypes.Floating(name, Double.BYTES);
        } else if (EXACT_NUMBERS.contains(source) && integer.matches()) {
            return NumberType.integer(
                    name, Integer.parseInt(integer.group(2)), integer.group(1).isEmpty());
        } else if (EXACT_NUMBERS.contains(source) && decimal.matches()) {
            return NumberType.decimal(name, Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
        } else if (!TIMES.contains(source)) {
            return null;
        } else if (dateTime64.matches()) {
            return TimeType.dateTime64(name, Integer.parseInt(dateTime64.group(1)));
        }
        return switch (withoutModifiers(type)) {
            case "Date" -> TimeType.date(name);
            case "Date32" -> TimeType.date32(name);
            case "DateTime" -> TimeType.dateTime(name);
            default -> null;
        };
    }

    private static String scalar(String sqlType) {
        Matcher numeric = NUMERIC.matcher(sqlType);
        if (numeric.matches()) {
            // Since PostgreSQL 15 a scale can be negative, or above the precision.
            int scale = Integer.parseInt(numeric.group(2));
            int digits = Math.max(scale, Integer.parseInt(numeric.group(1)) - Math.min(0, scale));
            return digits > NumberType.MAX_DIGITS ? "String" : "Decimal(" + digits + ", " + Math.max(0, scale) + ")";
        }
        return switch (withoutModifiers(sqlType)) {
            case "smallint" -> "Int16";
            case "integer" -> "Int32";
            case "bigint" -> "Int64";
            case "oid" -> "UInt32";
            case "numeric" -> "Decimal(76, 38)";
            case "real" -> "Float32";
            case "double precision" -> "Float64";
            case "boolean" -> "Bool";
            case "uuid" -> "UUID";
            case "date" -> "Date32";
            case "timestamp without time zone", "timestamp with time zone" -> "DateTime64(6, 'UTC')";
            default -> "String";
        };
    }

    /** The arrays of {@code box} and of PostGIS's types have no commas between their elements, and so stay text. */
    private static boolean isArray(String sqlType) {
        return sqlType.endsWith("[]") && !withoutModifiers(sqlType).matches("(box|.*\\.geometry|.*\\.geography)\\[]");
    }

    private static String elementOf(String sqlType) {
        return sqlType.substring(0, sqlType.length() - "[]".length());
    }

    private static String withoutModifiers(String type) {
        return type.replaceAll("\\(.*\\)", "");
    }
}
