package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.math.BigDecimal;

@Entity
@Table(name = "orders")
class Order {
    @Id
    private long id;

    private BigDecimal total;

    protected Order() {}

    Order(long id, BigDecimal total) {
        this.id = id;
        this.total = total;
    }

    long id() {
        return id;
    }

    BigDecimal total() {
        return total;
    }
}
