package dev.rowpost.tools;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import java.time.Duration;
import java.util.Map;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a duration as the configuration file does. */
public final class DurationOption implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        try {
            return new Options("", Map.of("it", text)).duration("it").orElseThrow();
        } catch (ConfigurationException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
