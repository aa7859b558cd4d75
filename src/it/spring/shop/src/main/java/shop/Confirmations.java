package shop;

import dev.rowpost.spring.RowpostListener;
import org.springframework.stereotype.Component;

@Component
class Confirmations {
    private final Mailer mailer;

    Confirmations(Mailer mailer) {
        this.mailer = mailer;
    }

    @RowpostListener(queue = "mail", type = "order.placed")
    void send(OrderPlaced placed) {
        mailer.send("Order " + placed.orderId() + " comes to " + placed.total());
    }
}
