// Just enough of etcd's gRPC API for a put and a watch. A general client's own cost would count against etcd.
import { once } from 'node:events';
import { connect } from 'node:http2';
import type { ClientHttp2Session } from 'node:http2';

/** A protobuf field that holds bytes or a message, of under 16 KiB. */
function field(number: number, content: Buffer | string) {
  const bytes = Buffer.from(content);
  const length =
    bytes.length < 128 ? [bytes.length] : [(bytes.length & 127) | 128, bytes.length >> 7];
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...length]), bytes]);
}

function call(session: ClientHttp2Session, method: string, message: Buffer) {
  const stream = session.request({
    ':method': 'POST',
    ':path': `/etcdserverpb.${method}`,
    'content-type': 'application/grpc',
    te: 'trailers',
  });
  const head = Buffer.alloc(5);
  head.writeUInt32BE(message.length, 1);
  stream.write(Buffer.concat([head, message]));
  return stream;
}

export function etcdWriter(url: string, key: string) {
  const session = connect(url);
  return {
    async put(value: string) {
      const stream = call(session, 'KV/Put', Buffer.concat([field(1, key), field(2, value)]))
        .end()
        .resume();
      const [trailers] = await once(stream, 'trailers');
      if (trailers['grpc-status'] !== '0')
        throw new Error(`etcd refused the put: ${trailers['grpc-message']}`);
    },
    close: () => session.destroy(),
  };
}

/** Watches `key` on a connection of its own, and gives the function that closes it. */
export async function watchEtcd(url: string, key: string, onData: (bytes: Buffer) => void) {
  const session = connect(url);
  const stream = call(session, 'Watch/Watch', field(1, field(1, key)));
  await once(stream, 'data');
  stream.on('data', onData);
  return () => session.destroy();
}
