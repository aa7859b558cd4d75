package shop;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Writes mail to the log, where a real shop would call its provider. */
@Component
class Mailer {
    private static final Logger LOG = LoggerFactory.getLogger(Mailer.class);

    void send(String text) {
        LOG.info("Mail: {}", text);
    }
}
