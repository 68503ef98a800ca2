// Run inside a namespace, it makes a port that listens on loopback there reachable: forward.mjs HOST PORT TARGET_PORT
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [host, port, target] = process.argv.slice(2);

createServer({ noDelay: true }, (client) => {
  const server = connect({ host: '127.0.0.1', port: Number(target), noDelay: true });
  pipeline(client, server, client, () => {});
}).listen(Number(port), host);
