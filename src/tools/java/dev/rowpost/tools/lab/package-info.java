/**
 * Runs each way of syncing a table against each hazard, and scores it by comparing the copy with the source. A hazard
 * never knows which method it meets. Only one method uses Rowpost, through SQL and the public Java API.
 */
@NullMarked
package dev.rowpost.tools.lab;

import org.jspecify.annotations.NullMarked;
