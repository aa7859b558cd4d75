// Serves chdb, ClickHouse's own embedded build, as ClickHouse's HTTP interface does. It has no logins and no query ids.
// Arguments: the folder in which chdb is installed, and a port. The data is in the working directory.
const fs = require('node:fs/promises');
const http = require('node:http');
const path = require('node:path');
const { createRequire } = require('node:module');

const [folder, port] = process.argv.slice(2);
const { Session } = createRequire(path.resolve(folder, 'package.json'))('chdb');

const NOT_SETTINGS = new Set(['query', 'query_id', 'wait_end_of_query']);
const open = () => new Session('data', { connectionArgs: ['--config-file=config.xml'] });

// Idle sessions, by the names of the settings that they have been given.
const idle = new Map([['', [open()]]]);

let inserts = 0;

// Takes the rows from a file, because chdb ends those in a statement at two line feeds, which binary rows can have.
async function insert(session, statement, body) {
  const file = path.resolve('insert-' + inserts++);
  await fs.writeFile(file, body);
  try {
    await session.queryAsync(statement.replace(/ FORMAT \w+$/, (format) => ` FROM INFILE '${file}'${format}`));
  } finally {
    await fs.unlink(file);
  }
}

async function run(parameters, body) {
  const settings = [...parameters].filter(([name]) => !NOT_SETTINGS.has(name));
  const names = settings.map(([name]) => name).join();
  if (!idle.has(names)) idle.set(names, []);
  const session = idle.get(names).pop() ?? open();
  try {
    const set = settings.map(([name, value]) => `${name} = '${value}'`).join();
    if (set && set !== session.lastSet) session.query('SET ' + set);
    session.lastSet = set;
    if (parameters.has('query')) return await insert(session, parameters.get('query'), body);
    return (await session.queryAsync(body.toString(), { format: 'TabSeparated' })).bytes();
  } finally {
    idle.get(names).push(session);
  }
}

const server = http.createServer((request, response) => {
  const parts = [];
  request.on('data', (part) => parts.push(part));
  request.on('end', () =>
    run(new URL(request.url, 'http://localhost').searchParams, Buffer.concat(parts)).then(
      (result) => response.end(result),
      (error) => response.writeHead(500).end(error.message),
    ),
  );
});
server.keepAliveTimeout = 30_000;
server.listen(Number(port), '127.0.0.1');
