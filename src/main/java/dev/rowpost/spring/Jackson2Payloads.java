package dev.rowpost.spring;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.jsontype.PolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/** For Boot 3.5. {@link Jackson3Payloads} does the same. */
final class Jackson2Payloads extends Payloads {
    private final ObjectMapper mapper;

    private Jackson2Payloads(ObjectMapper applications) {
        mapper = applications
                .copy()
                .deactivateDefaultTyping()
                .setPolymorphicTypeValidator(new NoSubtypeByName())
                .registerModule(new SimpleModule("rowpost")
                        .addDeserializer(Class.class, new Refusal<>())
                        .addDeserializer(JavaType.class, new Refusal<>())
                        .addKeyDeserializer(Class.class, new KeyDeserializer() {
                            @Override
                            public Object deserializeKey(String key, DeserializationContext context)
                                    throws IOException {
                                return context.reportInputMismatch(Class.class, NO_CLASS_NAMES);
                            }
                        }));
    }

    static Optional<Payloads> find(ListableBeanFactory beans) {
        return Optional.ofNullable(beans.getBeanProvider(ObjectMapper.class).getIfUnique())
                .map(Jackson2Payloads::new);
    }

    @Override
    String write(Object payload) {
        try {
            return mapper.writeValueAsString(payload);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the payload can't be written as JSON", e);
        }
    }

    @Override
    Function<String, @Nullable Object> reader(Type type, boolean ignoreUnknown) {
        ObjectReader usual = mapper.readerFor(mapper.constructType(type));
        ObjectReader reader = ignoreUnknown ? usual.without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES) : usual;
        return json -> {
            try {
                return reader.readValue(json);
            } catch (JsonProcessingException e) {
                List<JsonMappingException.Reference> path =
                        e instanceof JsonMappingException mapping ? mapping.getPath() : List.of();
                throw unreadable(
                        type,
                        path.stream()
                                .map(step -> Objects.toString(step.getFieldName(), String.valueOf(step.getIndex())))
                                .toList(),
                        e);
            }
        };
    }

    private static final class Refusal<T> extends JsonDeserializer<T> {
        @Override
        public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return context.reportInputMismatch(this, NO_CLASS_NAMES);
        }
    }

    private static final class NoSubtypeByName extends PolymorphicTypeValidator.Base {
        private static final long serialVersionUID = 1L;

        @Override
        public Validity validateSubClassName(MapperConfig<?> config, JavaType base, String name) {
            return Validity.DENIED;
        }
    }
}
