// Serves chdb, ClickHouse's own embedded build, as ClickHouse's HTTP interface does. It has no logins and no query ids.
// Arguments: the folder in which chdb is installed, and a port. The data is in the working directory.
const http = require('node:http');
const path = require('node:path');
const { createRequire } = require('node:module');

const [folder, port] = process.argv.slice(2);
const installed = createRequire(path.resolve(folder, 'package.json'));
const { Session } = installed('chdb');
// Session.insert takes only text formats.
const native = installed('./node_modules/chdb/dist/loader.js').loadNative();

const NOT_SETTINGS = new Set(['query', 'query_id', 'wait_end_of_query']);
const open = () => new Session('data', { connectionArgs: ['--config-file=config.xml'] });

// Idle sessions, by the names of the settings that they have been given.
const idle = new Map([['', [open()]]]);

async function run(parameters, body) {
  const settings = [...parameters].filter(([name]) => !NOT_SETTINGS.has(name));
  const names = settings.map(([name]) => name).join();
  if (!idle.has(names)) idle.set(names, []);
  const session = idle.get(names).pop() ?? open();
  try {
    const set = settings.map(([name, value]) => `${name} = ${value}`).join();
    if (set && set !== session.lastSet) session.query('SET ' + set);
    session.lastSet = set;
    if (parameters.has('query')) {
      await native.InsertRawAsyncConnection(session.connection, parameters.get('query'), body, false);
      return '';
    }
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
