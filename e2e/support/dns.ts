import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const HEADER_BYTES = 12;
const TYPE_A = 1;
const [NO_ERROR, SERVER_FAILURE, NO_SUCH_NAME] = [0, 2, 3];

/** A DNS server on loopback that answers from `names`. A name with no address gets an empty answer. */
export async function startDns(names: Record<string, string[] | 'fails'> = {}) {
  const socket = createSocket('udp4');
  const asked: Record<string, number> = {};
  socket.on('message', (query, from) => {
    const labels: string[] = [];
    let at = HEADER_BYTES;
    for (; query[at]; at += query[at] + 1)
      labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
    const name = labels.join('.').toLowerCase();
    const known = names[name];
    const forA = query.readUInt16BE(at + 1) === TYPE_A;
    if (forA) asked[name] = (asked[name] ?? 0) + 1;
    const addresses = forA && Array.isArray(known) ? known : [];
    const code = known === 'fails' ? SERVER_FAILURE : known ? NO_ERROR : NO_SUCH_NAME;
    const header = [query[0], query[1], 0x85, 0x80 | code, 0, 1, 0, addresses.length, 0, 0, 0, 0];
    // Each record points back at the question's name, and has a TTL of 5 s.
    const records = addresses.map((address) => [
      ...[0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 5, 0, 4],
      ...address.split('.').map(Number),
    ]);
    const answer = [...header, ...query.subarray(HEADER_BYTES, at + 5), ...records.flat()];
    socket.send(Buffer.from(answer), from.port, from.address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${socket.address().port}`,
    names,
    /** How often each name's addresses were asked for. */
    asked,
    stop: () => new Promise<void>((resolve) => socket.close(resolve)),
  };
}

export type Dns = Awaited<ReturnType<typeof startDns>>;
