package shop;

import java.math.BigDecimal;

record Payment(long id, String accountName, BigDecimal amount) {}
