// Names and messages come from other people, so they reach the page only through textContent.

const POLL_MS = 2000;
const TIMEOUT_MS = 10_000;
const HISTORY_MS = 5 * 60_000;
const SHORTEST_AXIS_MS = 10_000;
const CHART = { width: 300, height: 50 };

const BREAKERS = {
  closed: ['Breaker closed', 'good'],
  half_open: ['Breaker half open', 'warning'],
  open: ['Breaker open', 'error'],
};
const BACKFILL_TONES = { running: 'busy', done: 'good', failed: 'error' };
const CHARTS = [
  { field: 'pending', label: 'Pending', format: count },
  { field: 'age', label: 'Oldest pending', format: duration },
  { field: 'rate', label: 'Delivered by this worker', format: (rate) => `${count(rate, rate < 10 ? 1 : 0)}/s` },
];

/** Each queue's samples since the page was opened, oldest first. */
const histories = new Map();

function count(number, decimals = 0) {
  return number.toLocaleString('en-US', { maximumFractionDigits: decimals });
}

function duration(seconds) {
  if (seconds < 60) return `${count(seconds, 1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function size(bytes) {
  const units = ['kB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length, Math.max(1, Math.floor(Math.log2(bytes) / 10)));
  return `${count(bytes / 1024 ** power, 1)} ${units[power - 1]}`;
}

function instance(template) {
  return document.getElementById(template).content.firstElementChild.cloneNode(true);
}

/** Leaves unchanged text alone, so that a selection survives the next poll. */
function put(root, selector, text, tone) {
  const element = root.querySelector(selector);
  if (element.textContent !== text) element.textContent = text;
  paint(element, tone);
  return element;
}

function paint(element, tone) {
  for (const name of ['good', 'warning', 'error', 'busy']) element.classList.toggle(name, name === tone);
}

/** Keeps one element for each item, reusing those that are there so that focus survives too. */
function list(id, template, items, fill) {
  const parent = document.getElementById(id);
  parent.closest('section').hidden = items.length === 0;
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  items.forEach((item, index) => fill(parent.children[index] ?? parent.appendChild(instance(template)), item));
}

function record(queue, now) {
  const samples = (histories.get(queue.queue) ?? []).filter((sample) => now - sample.at <= HISTORY_MS);
  const last = samples.at(-1);
  // The total falls when the worker restarts.
  const comparable = last !== undefined && queue.delivered !== null && queue.delivered >= last.delivered;
  samples.push({
    at: now,
    pending: queue.pending,
    age: queue.oldest_pending_seconds ?? 0,
    delivered: queue.delivered,
    rate: comparable ? (queue.delivered - last.delivered) / ((now - last.at) / 1000) : null,
  });
  histories.set(queue.queue, samples);
  return samples;
}

function drawChart(figure, { field, label, format }, samples) {
  const latest = samples.at(-1);
  const known = samples.filter((sample) => sample[field] !== null);
  const peak = Math.max(0, ...known.map((sample) => sample[field]));
  const axis = Math.max(SHORTEST_AXIS_MS, latest.at - samples[0].at);
  const x = (sample) => (CHART.width * (1 - (latest.at - sample.at) / axis)).toFixed(1);
  const y = (sample) => (CHART.height * (1 - (0.92 * sample[field]) / (peak || 1))).toFixed(1);
  const line = known.map((sample, index) => `${index ? 'L' : 'M'}${x(sample)} ${y(sample)}`).join('');
  put(figure, '.label', label);
  put(figure, '.peak', peak > 0 ? `peak ${format(peak)}` : '');
  put(figure, '.value', latest[field] === null ? '–' : format(latest[field]));
  figure.querySelector('.line').setAttribute('d', line);
  figure.querySelector('.area').setAttribute('d', line && `${line}V${CHART.height}H${x(known[0])}Z`);
}

function showQueue(card, queue) {
  put(card, 'h3', queue.queue);
  put(card, '.breaker', ...(BREAKERS[queue.breaker] ?? ['Not run by this worker']));
  card.querySelector('.paused').hidden = !queue.paused;
  put(card, '.retrying', count(queue.retrying), queue.retrying > 0 && 'warning');
  put(card, '.held', count(queue.held), queue.held > 0 && 'warning');
  put(card, '.failed', count(queue.failed), queue.failed > 0 && 'error');
  put(card, '.bytes', size(queue.bytes));
  const samples = record(queue, performance.now());
  const figures = card.querySelectorAll('figure');
  CHARTS.forEach((chart, index) => drawChart(figures[index] ?? card.appendChild(instance('chart')), chart, samples));
}

function showProblem(row, problem) {
  put(row, '.severity', problem.severity, problem.severity);
  put(row, '.queue-name', problem.queue ?? '');
  put(row, '.text', problem.problem);
  put(row, 'code', problem.fix ?? '').parentElement.hidden = !problem.fix;
}

function showBackfill(row, backfill) {
  const { rows_sent: sent, rows_estimated: estimate, state } = backfill;
  const total = state === 'done' ? sent : Math.max(sent, estimate ?? 0);
  put(row, '.source', backfill.source);
  put(row, '.queue-name', `to ${backfill.queue}`);
  put(row, '.rows', total > sent ? `${count(sent)} of about ${count(total)} rows` : `${count(sent)} rows`);
  put(row, '.state', state, BACKFILL_TONES[state]);
  const bar = row.querySelector('progress');
  paint(bar, BACKFILL_TONES[state]);
  if (state === 'running' && !estimate) bar.removeAttribute('value');
  else bar.value = state === 'done' ? 1 : sent / (estimate ? total : Infinity);
}

function verdict({ ready, problems }) {
  const pressing = problems.filter((problem) => problem.severity !== 'notice');
  if (!ready) return ['Not ready', 'warning'];
  if (pressing.length === 0) return ['Healthy', 'good'];
  const tone = pressing.some((problem) => problem.severity === 'error') ? 'error' : 'warning';
  return [pressing.length === 1 ? '1 problem' : `${pressing.length} problems`, tone];
}

/** The last figures stay, dimmed, while there are no new ones. */
function showTrouble(headline, detail) {
  document.body.classList.toggle('stale', Boolean(detail));
  put(document, '#banner', detail).hidden = !detail;
  if (detail) put(document, '#verdict', headline, 'error');
}

function show(data) {
  if (data.error) return showTrouble('No source', `The worker can't read the database: ${data.error}`);
  showTrouble('', '');
  put(document, '#verdict', ...verdict(data));
  put(document, '#updated', `Updated ${new Date().toLocaleTimeString()}`);
  document.getElementById('no-queues').hidden = data.queues.length > 0;
  list('problems', 'problem', data.problems, showProblem);
  list('queues', 'queue', data.queues, showQueue);
  list('backfills', 'backfill', data.backfills, showBackfill);
}

async function poll() {
  try {
    const response = await fetch('console.json', { signal: AbortSignal.timeout(TIMEOUT_MS) });
    show(await response.json());
  } catch (error) {
    showTrouble('No worker', `The worker isn't answering (${error.message}). This page keeps trying.`);
  }
  setTimeout(poll, POLL_MS);
}

document.getElementById('problems').addEventListener('click', ({ target }) => {
  if (!target.matches('button')) return;
  const fix = target.previousElementSibling;
  getSelection().selectAllChildren(fix);
  // A page served over plain HTTP from another machine has no navigator.clipboard.
  target.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
  setTimeout(() => (target.textContent = 'Copy'), POLL_MS);
});

poll();
