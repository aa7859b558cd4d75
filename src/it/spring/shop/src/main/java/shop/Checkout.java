package shop;

import dev.rowpost.spring.Outbox;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Checkout {
    private final Orders orders;
    private final Outbox outbox;

    Checkout(Orders orders, Outbox outbox) {
        this.orders = orders;
        this.outbox = outbox;
    }

    @Transactional
    void place(Order order) {
        orders.save(order);
        outbox.emit("mail", "order.placed", order.id(), new OrderPlaced(order.id(), order.total()));
    }
}
