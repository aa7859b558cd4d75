package dev.rowpost.transform.jq;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.node.NumericNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import org.jspecify.annotations.Nullable;

/**
 * A number that isn't a {@code long}. One that was read is written as it was read, and one that was computed as jq writes
 * it. Arithmetic sees it as a double.
 */
final class ExactNumber extends NumericNode {
    private static final long serialVersionUID = 1L;

    /** Up to here, a double holds every integer. */
    static final double MAX_EXACT = 0x1p53;

    private final double value;
    private final @Nullable String textRead;

    private ExactNumber(double value, @Nullable String textRead) {
        this.value = value;
        this.textRead = textRead;
    }

    ExactNumber(String text) {
        this(Double.parseDouble(text), text);
    }

    /** The node for a computed number. */
    static JsonNode of(double value) {
        return Math.abs(value) <= MAX_EXACT && Double.compare((double) (long) value, value) == 0
                ? JsonNodeUtils.asNumericNode((long) value)
                : new ExactNumber(value, null);
    }

    @Override
    public String asText() {
        if (textRead != null) {
            return textRead;
        } else if (Double.isNaN(value)) {
            return "null";
        }
        // Before Java 19, Double.toString doesn't always give the fewest digits.
        BigDecimal shortest = new BigDecimal(NumberOutput.toString(Math.min(Math.abs(value), Double.MAX_VALUE), true))
                .stripTrailingZeros();
        int exponent = shortest.precision() - shortest.scale() - 1;
        String digits = exponent < -4 || shortest.scale() < -15
                ? String.format(
                        Locale.ROOT,
                        "%se%+03d",
                        shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString(),
                        exponent)
                : shortest.toPlainString();
        return Math.copySign(1, value) < 0 ? "-" + digits : digits;
    }

    @Override
    public void serialize(JsonGenerator out, SerializerProvider provider) throws IOException {
        out.writeNumber(asText());
    }

    /** True if it was computed, and so has no more digits than its double. */
    @Override
    public boolean isDouble() {
        return textRead == null;
    }

    @Override
    public double doubleValue() {
        return value;
    }

    @Override
    public BigDecimal decimalValue() {
        return new BigDecimal(asText());
    }

    @Override
    public BigInteger bigIntegerValue() {
        return decimalValue().toBigInteger();
    }

    @Override
    public Number numberValue() {
        return doubleValue();
    }

    @Override
    public int intValue() {
        return (int) doubleValue();
    }

    @Override
    public long longValue() {
        return (long) doubleValue();
    }

    @Override
    public boolean canConvertToInt() {
        return Math.abs(doubleValue()) <= Integer.MAX_VALUE;
    }

    @Override
    public boolean canConvertToLong() {
        return Math.abs(doubleValue()) < 0x1p63;
    }

    @Override
    public boolean isFloatingPointNumber() {
        return true;
    }

    @Override
    public JsonParser.NumberType numberType() {
        return JsonParser.NumberType.DOUBLE;
    }

    @Override
    public JsonToken asToken() {
        return JsonToken.VALUE_NUMBER_FLOAT;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ExactNumber number && asText().equals(number.asText());
    }

    @Override
    public int hashCode() {
        return asText().hashCode();
    }
}
