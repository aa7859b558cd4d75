package dev.rowpost.spring;

import java.lang.reflect.Type;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;

/** For Boot 4. {@link Jackson2Payloads} does the same. */
final class Jackson3Payloads extends Payloads {
    private final JsonMapper mapper;

    private Jackson3Payloads(JsonMapper applications) {
        mapper = applications
                .rebuild()
                .deactivateDefaultTyping()
                .polymorphicTypeValidator(new NoSubtypeByName())
                .addModule(new SimpleModule("rowpost")
                        .addDeserializer(Class.class, new Refusal<>())
                        .addDeserializer(JavaType.class, new Refusal<>())
                        .addKeyDeserializer(Class.class, new KeyDeserializer() {
                            @Override
                            public Object deserializeKey(String key, DeserializationContext context) {
                                return context.reportInputMismatch(Class.class, NO_CLASS_NAMES);
                            }
                        }))
                .build();
    }

    static Optional<Payloads> find(ListableBeanFactory beans) {
        return Optional.ofNullable(beans.getBeanProvider(JsonMapper.class).getIfUnique())
                .map(Jackson3Payloads::new);
    }

    @Override
    String write(Object payload) {
        try {
            return mapper.writeValueAsString(payload);
        } catch (JacksonException e) {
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
            } catch (JacksonException e) {
                throw unreadable(
                        type,
                        e.getPath().stream()
                                .map(step -> Objects.toString(step.getPropertyName(), String.valueOf(step.getIndex())))
                                .toList(),
                        e);
            }
        };
    }

    private static final class Refusal<T> extends ValueDeserializer<T> {
        @Override
        public T deserialize(JsonParser parser, DeserializationContext context) {
            return context.reportInputMismatch(this, NO_CLASS_NAMES);
        }
    }

    private static final class NoSubtypeByName extends PolymorphicTypeValidator.Base {
        private static final long serialVersionUID = 1L;

        @Override
        public Validity validateSubClassName(DatabindContext context, JavaType base, String name) {
            return Validity.DENIED;
        }
    }
}
