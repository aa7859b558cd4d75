package dev.rowpost.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.EmptyWebhookSecretException;
import com.standardwebhooks.exceptions.WebhookSigningException;
import dev.rowpost.api.Options;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;

/** Adds the headers of Standard Webhooks. While a secret is being rotated a request has a signature for each. */
final class Signer {
    private static final String ID = "webhook-id";
    private static final String TIMESTAMP = "webhook-timestamp";
    private static final String SIGNATURE = "webhook-signature";

    static final Set<String> HEADERS = Set.of(ID, TIMESTAMP, SIGNATURE);

    private final List<Webhook> secrets = new ArrayList<>();

    /** Takes secrets that are known to be valid. */
    Signer(List<String> valid) {
        try {
            for (String secret : valid) {
                secrets.add(new Webhook(secret));
            }
        } catch (EmptyWebhookSecretException e) {
            throw new IllegalArgumentException(e);
        }
    }

    Signer(Options options) {
        if (options.text("previous_secret").isPresent()
                && options.text("secret").isEmpty()) {
            throw options.invalid("previous_secret", "needs a secret beside it; add the new one");
        }
        for (String key : List.of("secret", "previous_secret")) {
            Optional<String> secret = options.text(key);
            try {
                if (secret.isPresent()) {
                    secrets.add(new Webhook(secret.get()));
                }
            } catch (EmptyWebhookSecretException | IllegalArgumentException e) {
                throw options.invalid(
                        key, "must be base64, with or without whsec_ in front; make one with: openssl rand -base64 32");
            }
        }
    }

    void sign(ClassicRequestBuilder request, String id, byte[] body) {
        long now = Instant.now().getEpochSecond();
        request.setHeader(ID, id).setHeader(TIMESTAMP, Long.toString(now));
        if (secrets.isEmpty()) {
            return;
        }
        String payload = new String(body, UTF_8);
        StringJoiner signatures = new StringJoiner(" ");
        try {
            for (Webhook secret : secrets) {
                signatures.add(secret.sign(id, now, payload));
            }
        } catch (WebhookSigningException e) {
            throw new IllegalStateException(e);
        }
        request.setHeader(SIGNATURE, signatures.toString());
    }
}
