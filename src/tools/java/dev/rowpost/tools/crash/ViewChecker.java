package dev.rowpost.tools.crash;

import dev.rowpost.tools.crash.Ledger.Change;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the documents of the view {@code order_docs} against the ledgers of its two tables. */
record ViewChecker(Ledger orders, Ledger items) {
    /**
     * One line of the view's file.
     *
     * @param order the version of the order, or 0 for a delete
     * @param item the version of the item with that key, or 0 if there is none
     */
    record Document(String id, long key, long order, long item) {
        static Document parse(String line) {
            JsonNode event = JsonMapper.shared().readTree(line);
            return new Document(
                    event.path("id").asString(),
                    event.at("/key/id").asLong(),
                    event.at("/after/version").asLong(0),
                    event.at("/after/item_version").asLong(0));
        }
    }

    /** Takes every delivery in the order of arrival, and the view's rows at the end as {@code key|order|item}. */
    Verdict check(List<Document> history, List<String> view) {
        Verdict verdict = new Verdict();
        Set<String> ids = new HashSet<>();
        Map<Long, Change> newestOrders = new HashMap<>();
        Map<Long, Change> newestItems = new HashMap<>();
        Map<Long, String> rows = new HashMap<>();
        for (Document document : history) {
            if (!ids.add(document.id())) {
                verdict.addDuplicate();
            } else if (document.order() == 0) {
                rows.remove(document.key());
            } else {
                rows.put(document.key(), document.key() + "|" + document.order() + "|" + document.item());
                advance(orders, newestOrders, document, document.order(), verdict);
                if (document.item() != 0) {
                    advance(items, newestItems, document, document.item(), verdict);
                }
            }
        }
        Checker.sameRows(view, rows.values(), verdict);
        return verdict;
    }

    private static void advance(
            Ledger ledger, Map<Long, Change> newest, Document document, long version, Verdict verdict) {
        Change change = ledger.find(new Delivery(document.id(), 'u', document.key(), version));
        if (change == null) {
            verdict.add(Breach.PHANTOM, document);
        } else {
            Checker.advance(newest, change, verdict, Breach.WENT_BACK);
        }
    }
}
