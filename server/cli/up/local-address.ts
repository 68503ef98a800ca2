import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { connect } from 'node:tls';
import { isEveryAddress, LOOPBACK_HOST } from '../../runtime/listen.ts';
import type { UpPlan } from './plan.ts';

/**
 * A plain HTTP address at which `up` and its parts reach an exposed part on `port`. A certificate is made
 * for a public name, which need not lead here, and by an authority that they need not know. So with TLS the
 * address is a relay on loopback, which lasts as long as this process.
 */
export async function localAddress(listen: UpPlan['listen'], port: number): Promise<string> {
  const loopback = isIPv6(listen.host) ? '::1' : LOOPBACK_HOST;
  const host = isEveryAddress(listen.host) ? loopback : listen.host;
  if (!listen.tlsCert) return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;

  const relay = createServer({ noDelay: true }, (caller) => {
    // The peer is our own child, at an address of this machine, so its certificate need not be checked.
    const part = connect({ host, port, rejectUnauthorized: false }).setNoDelay();
    pipeline(caller, part, caller, () => {
      caller.destroy();
      part.destroy();
    });
  });
  await once(relay.listen(0, LOOPBACK_HOST).unref(), 'listening');
  return `http://${LOOPBACK_HOST}:${(relay.address() as AddressInfo).port}`;
}
