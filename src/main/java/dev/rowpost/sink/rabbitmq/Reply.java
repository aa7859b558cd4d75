package dev.rowpost.sink.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why the broker closed a channel or a connection. Only the code has a meaning: the text differs between releases. */
record Reply(int code, String text) {
    /** Empty unless the error is the broker's own closing. */
    static Optional<Reply> in(@Nullable Throwable error) {
        Object reason = error instanceof ShutdownSignalException closed ? closed.getReason() : null;
        if (reason instanceof AMQP.Channel.Close close) {
            return Optional.of(new Reply(close.getReplyCode(), close.getReplyText()));
        }
        return reason instanceof AMQP.Connection.Close close
                ? Optional.of(new Reply(close.getReplyCode(), close.getReplyText()))
                : Optional.empty();
    }
}
