// DATABASE_URL, with the meaning that libpq gives it. `pg` reads one host only, and checks certificates in every mode.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import type pg from 'pg';
import { messageOf, UsageError } from '../errors.ts';

const FORM = /^postgres(?:ql)?:\/\/(?:([^:/@]*)(?::([^/]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/;
const HOST = /^(?:\[(.*)\]|([^:]*))(?::(\d*))?$/;

/** Whether each attempt on a host uses TLS. */
const SSL_MODES = new Map([
  ['disable', [false]],
  ['allow', [false, true]],
  ['prefer', [true, false]],
  ['require', [true]],
  ['verify-ca', [true]],
  ['verify-full', [true]],
]);

type Settings = (name: string) => string | undefined;

/** It never quotes the address, which may hold a password. */
const mistake = (words: string): UsageError => new UsageError(`DATABASE_URL ${words}.`);

function decoded(part = ''): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw mistake('has a % that begins no escape. Write it as %25');
  }
}

function settingsOf(url: string): Settings {
  const [whole, user, password, authority = '', dbname, query] = FORM.exec(url.trim()) ?? [];
  const hosts = authority.split(',').map((host) => HOST.exec(host));
  if (!whole || hosts.includes(null))
    throw mistake('must be like postgresql://user:password@host:5432/database, with / as %2F');
  const given = new Map(
    Object.entries({
      user,
      password,
      dbname,
      host: hosts.map((found) => found?.[1] ?? found?.[2]).join(),
      port: hosts.map((found) => found?.[3]).join(),
    }),
  );
  for (const pair of query?.split('&') ?? []) {
    const [name = '', value] = pair.split(/=(.*)/);
    if (pair === 'ssl=true') given.set('sslmode', 'require');
    else given.set(name, value);
  }
  return (name) => decoded(given.get(name)) || process.env[`PG${name.toUpperCase()}`] || undefined;
}

function tlsOf(setting: Settings, mode: string): ConnectionOptions {
  function file(name: string, usual: string): Buffer | undefined {
    const path = setting(name) ?? join(homedir(), '.postgresql', usual);
    if (path === 'system' || (!setting(name) && !existsSync(path))) return undefined;
    try {
      return readFileSync(path);
    } catch (error) {
      throw mistake(`has an ${name} that cannot be read: ${messageOf(error)}`);
    }
  }
  const ca = file('sslrootcert', 'root.crt');
  if (mode === 'verify-ca' && !ca) throw mistake('needs sslrootcert with sslmode=verify-ca');
  return {
    ca,
    cert: file('sslcert', 'postgresql.crt'),
    key: file('sslkey', 'postgresql.key'),
    passphrase: setting('sslpassword'),
    rejectUnauthorized: mode === 'verify-full' || ca !== undefined,
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
}

/** For each host, the ways to connect to it, in the order of trying. */
export function readAddress(url: string): pg.ClientConfig[][] {
  const setting = settingsOf(url);
  const mode =
    setting('sslmode') ?? (setting('sslrootcert') === 'system' ? 'verify-full' : 'prefer');
  const attempts = SSL_MODES.get(mode);
  if (!attempts) throw mistake(`must have an sslmode of ${[...SSL_MODES.keys()].join(', ')}`);
  const ports = setting('port')?.split(',') ?? [];
  return (setting('host') ?? 'localhost').split(',').map((host, place) =>
    (host.startsWith('/') ? [false] : attempts).map((secure) => ({
      host,
      port: Number(ports[ports.length > 1 ? place : 0] || 5432),
      user: setting('user'),
      password: setting('password'),
      database: setting('dbname'),
      options: setting('options'),
      ssl: secure && tlsOf(setting, mode),
      enableChannelBinding: setting('channel_binding') !== 'disable',
      keepAlive: true,
      ...(setting('application_name') && { application_name: setting('application_name') }),
    })),
  );
}
