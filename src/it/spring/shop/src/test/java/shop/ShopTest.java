package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.verify;

import checks.Database;
import dev.rowpost.spring.Outbox;
import dev.rowpost.spring.RowpostTester;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest
class ShopTest {
    private static final Database DATABASE = Database.empty();

    @Autowired
    RowpostTester rowpost;

    @Autowired
    Checkout checkout;

    @MockitoBean
    Mailer mailer;

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        properties.add("spring.datasource.url", DATABASE::url);
    }

    @Test
    void anOrderIsConfirmed() {
        checkout.place(new Order(1, new BigDecimal("12.50")));

        rowpost.drain();

        verify(mailer).send("Order 1 comes to 12.50");
    }

    @Test
    void anOrderThatFailsAtItsFlushHasNoEvent() {
        assertThatThrownBy(() -> checkout.place(new Order(2, null))).hasMessageContaining("total");

        assertThat(DATABASE.lines("SELECT id FROM rowpost.events WHERE queue = 'mail' AND key = '\"2\"'"))
                .isEmpty();
    }

    @Test
    void theOutboxRefusesAJpaTransactionThatHasCommitted(@Autowired Outbox outbox, @Autowired TransactionTemplate jpa) {
        TransactionSynchronization late = new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                outbox.emit("mail", "late", 1, null);
            }
        };

        assertThatThrownBy(() -> jpa.executeWithoutResult(
                        status -> TransactionSynchronizationManager.registerSynchronization(late)))
                .hasMessageContaining("REQUIRES_NEW");
    }

    @Test
    void aPaymentIsBookedByJpaAndJdbcOrByNeither() {
        // The second payment fails in JDBC after the JPA call, and the third in JPA's flush after the JDBC call.
        DATABASE.run("""
        INSERT INTO accounts VALUES ('ann'), ('bob');
        CREATE TABLE touched (name text);
        CREATE RULE touch AS ON UPDATE TO accounts DO ALSO INSERT INTO touched VALUES (NEW.name);
        INSERT INTO payments VALUES (1, 'ann', 10.10)""");
        assertThat(rowpost.drain()).isOne();
        DATABASE.run("INSERT INTO payments VALUES (2, 'bob', -5)");
        assertThatThrownBy(rowpost::drain).hasMessageContaining("accounts_balance_check");
        DATABASE.run(
                "SELECT rowpost.discard('ledger', ARRAY(SELECT id FROM rowpost.events WHERE status = 'retrying')); INSERT INTO payments VALUES (3, 'bob', 0)");
        assertThatThrownBy(rowpost::drain).hasMessageContaining("ledger_entry_amount_check");
        DATABASE.run(
                "SELECT rowpost.discard('ledger', ARRAY(SELECT id FROM rowpost.events WHERE status = 'retrying'))");

        assertThat(DATABASE.lines("SELECT payment_id || ' ' || amount FROM ledger_entry"))
                .containsExactly("1 10.10");
        assertThat(DATABASE.lines("TABLE touched")).containsExactly("ann");
    }

    @Test
    @Transactional
    void theTesterSaysWhyATransactionalTestWouldSeeNothing() {
        assertThatThrownBy(rowpost::drain).hasMessageContaining("remove @Transactional");
    }
}
