package shop;

import dev.rowpost.api.Op;
import dev.rowpost.spring.Change;
import dev.rowpost.spring.RowpostListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

@Component
class Ledger {
    private final LedgerEntries entries;
    private final JdbcTemplate jdbc;

    Ledger(LedgerEntries entries, JdbcTemplate jdbc) {
        this.entries = entries;
        this.jdbc = jdbc;
    }

    @RowpostListener(queue = "ledger", table = "public.payments", transactional = true)
    void book(Change<Payment> change) {
        if (change.op() == Op.INSERT) {
            Payment payment = change.after();
            entries.save(new LedgerEntry(payment.id(), payment.amount()));
            jdbc.update(
                    "UPDATE accounts SET balance = balance + ? WHERE name = ?",
                    payment.amount(),
                    payment.accountName());
        }
    }
}
