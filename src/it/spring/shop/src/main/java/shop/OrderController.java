package shop;

import java.math.BigDecimal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
    record NewOrder(long id, BigDecimal total) {}

    private final Checkout checkout;

    OrderController(Checkout checkout) {
        this.checkout = checkout;
    }

    @PostMapping("/orders")
    void place(@RequestBody NewOrder order) {
        checkout.place(new Order(order.id(), order.total()));
    }
}
