package shop;

import java.math.BigDecimal;

record OrderPlaced(long orderId, BigDecimal total) {}
