// Names and messages come from other people, so they reach the page only as text nodes.

import { secondsToCatchUp } from './trend.js';

const POLL_MS = 2000;
const TIMEOUT_MS = 10_000;
const HISTORY_MS = 5 * 60_000;
const SHORTEST_AXIS_MS = 10_000;
const BEHIND_SECONDS = 10;
const CHART = { width: 300, height: 50 };
const TONES = ['error', 'warning', 'busy', 'good', 'quiet'];
const FIX_KINDS = { sql: 'SQL', shell: 'Shell' };
const STATUS_TONES = { pending: null, retrying: 'warning', held: 'warning', failed: 'error', leased: null, scheduled: null };
const BACKFILL_TONES = { running: 'busy', done: 'good', failed: 'error' };
const REPAIR_TONES = { running: 'busy', waiting: 'warning', done: 'good' };

/** Each queue's samples since the page was opened, oldest first. */
const histories = new Map();

function count(number, decimals = 0) {
  return number.toLocaleString('en-US', { maximumFractionDigits: decimals });
}

function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
}

function duration(seconds) {
  if (seconds < 60) return `${count(seconds, seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function size(bytes) {
  const units = ['kB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length, Math.max(1, Math.floor(Math.log2(bytes) / 10)));
  return `${count(bytes / 1024 ** power, 1)} ${units[power - 1]}`;
}

/** Leaves unchanged text alone, so that a selection survives the next poll. */
function put(root, selector, text, tone) {
  const element = root.querySelector(selector);
  if (element.textContent !== text) element.textContent = text;
  paint(element, tone);
  return element;
}

function paint(element, tone) {
  for (const name of TONES) element.classList.toggle(name, name === tone);
}

/** Keeps each item's element for as long as its key stays, so that a focused button never comes to mean another item. */
function list(id, template, items, keyOf, fill) {
  const parent = document.getElementById(id);
  parent.closest('section').hidden = items.length === 0;
  put(document, `nav [href='#${parent.closest('section').id}'] b`, count(items.length)).parentElement.hidden = items.length === 0;
  const unused = [...parent.children];
  const elements = items.map((item, index) => {
    const key = JSON.stringify(keyOf(item));
    const place = unused.findIndex((element) => element.dataset.key === key);
    const element = place < 0 ? document.getElementById(template).content.firstElementChild.cloneNode(true) : unused.splice(place, 1)[0];
    element.dataset.key = key;
    fill(element, item, index);
    return element;
  });
  const focused = document.activeElement;
  unused.forEach((element) => element.remove());
  elements.forEach((element, index) => parent.children[index] === element || parent.insertBefore(element, parent.children[index]));
  if (focused.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
}

/** The backlog is as of the reading, which may be cached. The worker's own count is as of now. */
function record(queue, readAt) {
  const now = performance.now();
  const samples = (histories.get(queue.queue) ?? []).filter((sample) => now - sample.at <= HISTORY_MS);
  const last = samples.at(-1);
  // The total falls when the worker restarts.
  const comparable = last !== undefined && queue.delivered !== null && queue.delivered >= last.delivered;
  samples.push({
    at: now,
    readAt,
    pending: queue.pending,
    undelivered: queue.pending + queue.leased + queue.retrying + queue.held + queue.failed,
    delivered: queue.delivered,
    rate: comparable ? (queue.delivered - last.delivered) / ((now - last.at) / 1000) : null,
  });
  histories.set(queue.queue, samples);
  return samples;
}

function isBehind(queue) {
  return queue.oldest_pending_seconds >= BEHIND_SECONDS;
}

/** The worker knows of its own outage before the next reading does. */
function hasOutage(queue) {
  return queue.outage !== null || (queue.breaker ?? 'closed') !== 'closed';
}

/** The backlog stands still during a pause, an outage or one large transaction, so the past says nothing then. */
function catchUp(queue) {
  const seconds = isBehind(queue) && !queue.paused && !hasOutage(queue) && queue.applying === null ? secondsToCatchUp(queue.samples) : null;
  if (seconds === null) return '–';
  return seconds === Infinity ? 'not shrinking' : duration(seconds);
}

function drawBacklog(row, samples) {
  const latest = samples.at(-1);
  const peak = Math.max(1, ...samples.map((sample) => sample.pending));
  const axis = Math.max(SHORTEST_AXIS_MS, latest.at - samples[0].at);
  const x = (sample) => (CHART.width * (1 - (latest.at - sample.at) / axis)).toFixed(1);
  const y = (sample) => (CHART.height * (1 - (0.92 * sample.pending) / peak)).toFixed(1);
  const line = samples.map((sample, index) => `${index ? 'L' : 'M'}${x(sample)} ${y(sample)}`).join('');
  paint(row.querySelector('svg'), samples.some((sample) => sample.pending > 0) ? 'busy' : null);
  row.querySelector('.line').setAttribute('d', line);
  row.querySelector('.area').setAttribute('d', `${line}V${CHART.height}H${x(samples[0])}Z`);
}

/** A queue's state in a word, and a tone that is never better than that of its worst problem. */
function stateOf(queue, problems) {
  const worst = ['error', 'warning'].find((severity) => problems.some((each) => each.queue === queue.queue && each.severity === severity));
  if (queue.paused) return ['Paused', worst ?? 'warning'];
  if (hasOutage(queue)) return ['Outage', 'error'];
  if (queue.failed > 0) return ['Failures', worst ?? 'error'];
  if (queue.endpoints_failing > 0) return ['Endpoints failing', worst ?? 'warning'];
  if (queue.awaiting_route > 0) return ['Route down', worst ?? 'warning'];
  if (isBehind(queue)) return ['Behind', worst ?? 'busy'];
  if (worst) return [queue.retrying > 0 ? 'Retrying' : 'Problem', worst];
  if (queue.replaying) return ['Replaying', 'busy'];
  if (queue.backfills > 0) return ['Backfilling', 'busy'];
  if (queue.repairs > 0) return ['Repairing', 'busy'];
  return ['Healthy', 'good'];
}

function worstFirst(one, other) {
  const lateness = (queue) => (isBehind(queue) ? queue.oldest_pending_seconds : 0);
  return TONES.indexOf(one.tone) - TONES.indexOf(other.tone) || lateness(other) - lateness(one);
}

function details(queue) {
  const { views, endpoints, endpoints_failing: failing, endpoints_disabled: disabled } = queue;
  return [
    views.length > 2 ? `${views.length} views` : views.map((view) => `view ${view}`).join(', '),
    queue.unbuilt > 0 && `${count(queue.unbuilt)} to build`,
    queue.replaying && 'replay running',
    queue.applying !== null && `${count(queue.applied)} of a transaction's ${count(queue.applying)} events written`,
    [endpoints > 0 && plural(endpoints, 'endpoint'), failing > 0 && `${count(failing)} failing`, disabled > 0 && `${count(disabled)} disabled`]
      .filter(Boolean).join(', '),
    queue.awaiting_route > 0 && `${count(queue.awaiting_route)} waiting for a route`,
  ].filter(Boolean);
}

/** A narrow screen leaves out the figures that are quiet. */
function showQueue(row, queue) {
  const { rate } = queue.samples.at(-1);
  const age = queue.oldest_pending_seconds;
  const estimate = catchUp(queue);
  const name = row.querySelector('.name');
  // A long name wraps after an underscore, a dot or a hyphen.
  if (!name.textContent) name.append(...queue.queue.split(/(?<=[_.-])/).flatMap((part) => [part, document.createElement('wbr')]));
  put(row, '.detail', details(queue).join(' · '));
  put(row, '.state', queue.word, queue.tone);
  put(row, '.age', age === null ? '–' : duration(age), age === null && 'quiet');
  put(row, '.catch-up', estimate, estimate === '–' && 'quiet');
  const rateText = rate === null ? '–' : `${count(rate, rate < 10 ? 1 : 0)}/s`;
  put(row, '.rate', queue.delivered === null ? 'not here' : rateText, !rate && 'quiet');
  for (const [status, tone] of Object.entries(STATUS_TONES)) put(row, `.${status}`, count(queue[status]), queue[status] > 0 ? tone : 'quiet');
  put(row, '.bytes', size(queue.bytes));
  drawBacklog(row, queue.samples);
}

function showStep(row, selector, label, statement, problem) {
  const step = row.querySelector(selector);
  step.hidden = !statement;
  put(step, '.kind', label);
  put(step, 'code', statement ?? '');
  step.querySelector('button').ariaLabel = `Copy "${label}" for ${problem.queue ?? 'the database'}: ${problem.problem}`;
}

/** Only the worst problem starts with its statements shown, which leaves room for the queues. */
function showProblem(row, problem, index) {
  const kind = FIX_KINDS[problem.fix_kind];
  if (!row.isConnected) row.open = index === 0;
  row.querySelector('.more').hidden = !kind && !problem.next_step;
  put(row, '.severity', problem.severity, problem.severity);
  put(row, '.queue-name', problem.queue ?? '');
  put(row, '.text', problem.fix && !kind ? `${problem.problem} – ${problem.fix}` : problem.problem);
  showStep(row, '.fix', kind ?? '', kind && problem.fix, problem);
  showStep(row, '.next-step', 'Once mended', problem.next_step, problem);
  showStep(row, '.alternative', 'Or give up', problem.alternative, problem);
}

/** A backfill is done once its rows have left pending, which some may have done without arriving. */
function withOutcome(backfill) {
  const { state, rows_failed: failed, rows_waiting: waiting } = backfill;
  if (failed > 0) return { ...backfill, word: state === 'done' ? 'incomplete' : state, tone: 'error' };
  if (state === 'done' && waiting > 0) return { ...backfill, word: 'waiting', tone: 'warning' };
  return { ...backfill, word: state, tone: BACKFILL_TONES[state] ?? 'quiet' };
}

function showBackfill(row, backfill) {
  const { rows_sent: sent, rows_failed: failed, rows_waiting: waiting, share_done: share, state, word, tone } = backfill;
  const parts = [`${count(sent)} rows`];
  if (state === 'running' && share !== null) parts.push(`${Math.floor(share * 100)}%`);
  if (waiting > 0) parts.push(`${count(waiting)} waiting`);
  if (failed > 0) parts.push(`${count(failed)} failed`);
  put(row, '.source', backfill.source);
  put(row, '.queue-name', `to ${backfill.queue}`);
  put(row, '.rows', parts.join(', '));
  put(row, '.state', word, tone);
  const bar = row.querySelector('progress');
  bar.ariaLabel = `Backfill of ${backfill.source}`;
  paint(bar, tone);
  if (state === 'running' && share === null) bar.removeAttribute('value');
  else bar.value = (share ?? 0) * (1 - (failed + waiting) / Math.max(1, sent));
}

function showRepair(row, repair) {
  const { rows_repaired: repaired, share_done: share, state, tone } = repair;
  const progress = `${count(repaired)} repaired${state === 'running' ? `, ${Math.floor(share * 100)}%` : ''}`;
  put(row, '.source', repair.source);
  put(row, '.queue-name', `in ${repair.queue}`);
  put(row, '.cause', repair.cause);
  put(row, '.rows', state === 'waiting' ? 'confirm its deletes' : progress);
  put(row, '.state', state, tone);
  const bar = row.querySelector('progress');
  bar.ariaLabel = `Repair of ${repair.source}`;
  bar.value = share;
  paint(bar, tone);
}

/** The problems may be from an older reading than a row's outage, so the rows count too. */
function verdict({ ready, problems }, queues) {
  const pressing = problems.filter((problem) => problem.severity !== 'notice');
  const outages = queues.filter((queue) => queue.word === 'Outage').length;
  const troubles = [pressing.length > 0 && plural(pressing.length, 'problem'), outages > 0 && plural(outages, 'outage')].filter(Boolean);
  if (!ready) return ['Not ready', 'warning', "This worker isn't delivering. It is starting, or can't write to the database. Its log says which."];
  if (troubles.length > 0) return [troubles.join(', '), outages > 0 || pressing.some((problem) => problem.severity === 'error') ? 'error' : 'warning'];
  const behind = queues.filter(isBehind).length;
  return behind > 0 ? [`${count(behind)} behind`, 'busy'] : ['Healthy', 'good'];
}

function totals(queues) {
  const sum = (figure) => queues.reduce((total, queue) => total + queue[figure], 0);
  const figures = Object.keys(STATUS_TONES).filter((status) => status === 'pending' || sum(status) > 0);
  return figures.map((status) => `${count(sum(status))}\u00a0${status}`).join(' · ');
}

function showVerdict(headline, tone, banner = '') {
  put(document, '#verdict', headline, tone);
  put(document, '#banner', banner, tone).hidden = !banner;
  document.body.classList.remove('stale');
  document.title = tone === 'good' ? 'Rowpost' : `${headline} – Rowpost`;
}

/** The last figures stay on the page while there are no new ones, and the banner says so. */
function showStale(headline, banner) {
  showVerdict(headline, 'error', banner);
  document.body.classList.add('stale');
}

function show(data) {
  if (data.error) return showStale('No source', `The worker can't read the database: ${data.error}. The figures below are old.`);
  const readAt = Date.now() - data.age_seconds * 1000;
  put(document, '#updated', `Read at ${new Date(readAt).toLocaleTimeString()}`);
  const queues = data.queues.map((queue) => {
    const running = (jobs) => jobs.filter((each) => each.queue === queue.queue && each.state === 'running').length;
    const [word, tone] = stateOf({ ...queue, backfills: running(data.backfills), repairs: running(data.repairs) }, data.problems);
    return { ...queue, word, tone, samples: record(queue, readAt) };
  });
  if (data.overdue) showStale('Old figures', `The database hasn't answered. These figures are ${duration(data.age_seconds)} old.`);
  else showVerdict(...verdict(data, queues));
  put(document, '#totals', totals(queues));
  document.getElementById('no-queues').hidden = queues.length > 0;
  list('problems', 'problem', data.problems, (problem) => [problem.queue, problem.fix], showProblem);
  list('queues', 'queue', queues.sort(worstFirst), (queue) => queue.queue, showQueue);
  list('backfills', 'backfill', data.backfills.map(withOutcome).sort(worstFirst), (backfill) => backfill.id, showBackfill);
  const repairs = data.repairs.map((repair) => ({ ...repair, tone: REPAIR_TONES[repair.state] ?? 'quiet' }));
  list('repairs', 'repair', repairs.sort(worstFirst), (repair) => [repair.queue, repair.source], showRepair);
}

/** A proxy answers with a page of its own when the worker is down. */
async function read() {
  const response = await fetch('console.json', { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  if (response === null) return { trouble: "The worker isn't answering." };
  const data = response.ok ? await response.json().catch(() => null) : null;
  return data?.queues ? { data } : { trouble: `Something other than the worker answered, with HTTP ${response.status}.` };
}

async function poll() {
  try {
    const { data, trouble } = await read();
    if (data) show(data);
    else showStale('No worker', `${trouble} The figures below are old. This page keeps trying.`);
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

document.getElementById('problems').addEventListener('click', ({ target }) => {
  if (!target.matches('button')) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  // A page served over plain HTTP from another machine has no navigator.clipboard.
  target.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
  setTimeout(() => (target.textContent = 'Copy'), POLL_MS);
});

poll();
