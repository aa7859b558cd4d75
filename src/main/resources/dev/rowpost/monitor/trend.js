// Says when a queue's backlog will be gone, from the page's samples. They count the work of every worker and every writer.

const STEP_MS = 5000;
const STUCK_MS = 60_000;

/**
 * Takes samples, oldest first, of `readAt`, `pending` and `undelivered`. An event that starts to retry leaves `pending` without
 * being delivered, so the speed is that of `undelivered`.
 *
 * Returns the seconds that are left, Infinity if the backlog hasn't shrunk for a minute, or null if the samples don't tell.
 */
export function secondsToCatchUp(samples) {
  const before = (later, ms) => later && samples.findLast((sample) => later.readAt - sample.readAt >= ms);
  const speed = (from, to) => (1000 * (from.undelivered - to.undelivered)) / (to.readAt - from.readAt);
  const last = samples.at(-1);
  const middle = before(last, STEP_MS);
  const first = before(middle, STEP_MS);
  // The slower of two steps, so that neither one jump nor a drain that has just stopped gives a time.
  const slower = first ? Math.min(speed(first, middle), speed(middle, last)) : 0;
  if (slower > 0) return last.pending / slower;
  const start = before(last, STUCK_MS);
  return start && samples.slice(samples.indexOf(start)).every((sample) => sample.undelivered <= last.undelivered) ? Infinity : null;
}
