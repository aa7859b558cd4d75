package shop;

import java.util.UUID;
import org.springframework.data.repository.CrudRepository;

interface LedgerEntries extends CrudRepository<LedgerEntry, UUID> {}
