import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, messageOf, StartError } from './errors.ts';

export interface ListenSettings {
  /** 0 takes any free port. */
  port: number;
  /** Host names, in lower case, that requests may use besides loopback's. */
  allowedHosts: readonly string[];
}

/** A part that is running. It stops when the signal that it was started with aborts. */
export interface Running {
  url: string;
  stopped: Promise<void>;
}

const HOST = '127.0.0.1';

/** Listens on loopback, and gives the address. */
export async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen({ port, host: HOST, backlog: 4096 }), 'listening');
  } catch (error) {
    throw new StartError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is already in use. Stop what holds it, or choose another port.`
        : `Cannot listen on port ${port}: ${messageOf(error)}`,
    );
  }
  return `http://${HOST}:${(server.address() as AddressInfo).port}`;
}

/** Stops listening, gives open requests `graceMs` to end, and then cuts them. */
export async function closeServer(server: Server, graceMs: number): Promise<void> {
  const cut = setTimeout(() => server.closeAllConnections(), graceMs);
  const sweep = setInterval(() => server.closeIdleConnections(), 25);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(cut);
  clearInterval(sweep);
}
