package dev.rowpost.sink.contract;

import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class WebhookContractTest extends SinkContract {
    @Override
    Destination openDestination() {
        Receiver receiver = db.closeLater(Receiver.start());
        List<JsonNode> accepted = new CopyOnWriteArrayList<>();
        Receiver.Script working = request -> {
            JsonNode event = JsonMapper.shared().readTree(request.body());
            if (event.path("after").hasNonNull("body")) {
                return Reply.of(422, "no bodies, please");
            }
            accepted.add(event);
            return Reply.OK;
        };
        receiver.answer(working);
        return new Destination() {
            @Override
            public Map<String, Object> options() {
                return Map.of("type", "webhook", "url", receiver.url());
            }

            @Override
            public List<JsonNode> read() {
                return accepted;
            }

            @Override
            public Refusal refusal() {
                return new Refusal("1", "HTTP 422: no bodies, please", "HTTP 422");
            }

            @Override
            public AutoCloseable stop() {
                receiver.answer(request -> Reply.of(503, ""));
                return () -> receiver.answer(working);
            }

            @Override
            public AutoCloseable freeze() {
                receiver.answer(request -> Reply.never());
                return () -> receiver.answer(working);
            }
        };
    }
}
