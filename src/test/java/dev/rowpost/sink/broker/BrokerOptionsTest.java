package dev.rowpost.sink.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Making a sink connects to nothing. */
class BrokerOptionsTest extends BrokerFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rabbitmq | http://u:secret@127.0.0.1            | exchange | x         | url must be amqp://
            rabbitmq | amqp://u:secret@127.0.0.1?verify=no  | exchange | x         | with no parameters
            rabbitmq | amqp://u:secret/x@127.0.0.1          | exchange | x         | percent-encode
            rabbitmq | amqp://u:secret%@127.0.0.1           | exchange | x         | stray %
            rabbitmq | amqp://u:secret@127.0.0.1:70000      | exchange | x         | a port from 1 to 65535
            rabbitmq | amqp://u:secret@127.0.0.1            | password | secret    | password is in the url too
            rabbitmq | amqp://127.0.0.1                     | ca_file  | ca.crt    | starts with amqps://
            rabbitmq | amqps://127.0.0.1                    | ca_file  | /missing  | can't be read
            rabbitmq | amqp://127.0.0.1                     | exchange | {table}   | placeholders go in routing_key
            nats     | nats://127.0.0.1                     | subject  | shop.*    | subject is not a legal name
            nats     | nats://127.0.0.1                     | subject  | a..b      | subject is not a legal name
            nats     | nats://secret@127.0.0.1              | subject  | a         | a token goes in the option token
            nats     | nats://u:secret@127.0.0.1            | token    | secret    | a second way to log in
            nats     | nats://127.0.0.1/x                   | subject  | a         | has a path
            redis    | redis://127.0.0.1                    | timeout  | 1s        | stream or key must be given
            redis    | redis://127.0.0.1:1,127.0.0.1:2      | stream   | a         | Cluster and Sentinel
            redis    | redis://127.0.0.1/cache              | stream   | a         | no database number
            redis    | redis://secret@127.0.0.1             | stream   | a         | password is missing
            redis    | redis://127.0.0.1                    | key      | product   | every row the same cache key
            """)
    void refusesAMistakeWithoutShowingTheSecret(String type, String url, String option, String value, String words) {
        assertThatThrownBy(() -> sink(type, url, option, value))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rabbitmq | amqp  | routing_key | a.b       | x\\.a_b-\\w{8}
            rabbitmq | amqp  | routing_key | 商 品      | x\\.商 品
            nats     | nats  | subject     | a.>       | x\\.a__-\\w{8}
            nats     | nats  | subject     | 商 品      | x\\.___-\\w{8}
            nats     | nats  | subject     | eu-1      | x\\.eu-1
            redis    | redis | stream      | a:b       | x\\.a_b-\\w{8}
            """)
    void aRouteStaysOnePartOfAName(String type, String scheme, String option, String route, String expected) {
        Sink sink = sink(type, scheme + "://127.0.0.1", option, "x.{route}");
        assertThat(sink.destination(routed(1, route)).orElseThrow()).matches(expected);
    }
}
