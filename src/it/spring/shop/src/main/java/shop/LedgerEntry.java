package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;
import java.util.UUID;

/** It has no unique key but its own, so an event that was booked twice would show. */
@Entity
class LedgerEntry {
    @Id
    private UUID id = UUID.randomUUID();

    private long paymentId;
    private BigDecimal amount;

    protected LedgerEntry() {}

    LedgerEntry(long paymentId, BigDecimal amount) {
        this.paymentId = paymentId;
        this.amount = amount;
    }
}
