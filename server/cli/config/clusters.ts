import { resolve } from 'node:path';
import { hostOf, idOfServer } from '../../contract/names.ts';
import { DEFAULT_SETTINGS, settingsIn } from '../../contract/cluster.ts';
import { UsageError } from '../../runtime/errors.ts';
import { isLookedUp, plainUrl } from '../dns/flags.ts';
import { isAmong, WITH_MASTER } from '../engines.ts';
import type { Mistake } from '../../contract/files/conform.ts';
import type { Path } from '../../contract/files/tree.ts';
import { DEFAULT_USERNAME } from '../login-flags.ts';
import { openSearchSettings } from '../opensearch-settings.ts';
import { DEFAULT_GREMLIN_PORT } from '../server-flags.ts';
import { argsOf } from '../up/args.ts';
import { DEFAULT_GATEWAY_PORT } from '../up/options.ts';
import type { ClusterFlags } from '../up/options.ts';
import type { ClusterPlan, Env } from '../up/plan.ts';
import { TUNING } from './cluster-form.ts';
import type { ClusterForm, ListedServer, OpenSearchForm } from './cluster-form.ts';
import { flagsOf } from './flag-keys.ts';
import type { Section } from './flag-keys.ts';
import type { Secrets } from './secrets.ts';

/** What a file is read with. */
export interface Reading {
  /** The file's own, from which its paths start. */
  folder: string;
  secrets: Secrets;
  mistakes: Mistake[];
}

function serversOf({ servers = [], gremlinPort }: ClusterForm): ListedServer[] {
  return servers.map((one) => ({
    gremlinPort,
    ...(typeof one === 'string' ? { url: one } : one),
  }));
}

/** The flags that would describe the same cluster. */
export function clusterFlags(name: string, form: ClusterForm): ClusterFlags {
  const servers = serversOf(form);
  return {
    cluster: name,
    engine: form.engine,
    gatewayPort: form.gateway?.port ?? DEFAULT_GATEWAY_PORT,
    metricsPort: form.metricsPort,
    shieldPort: form.shield?.port,
    sample: form.sample ?? false,
    server: servers.map(({ url }) => url),
    withoutAgent: servers.filter(({ agent }) => agent === false).map(({ url }) => url),
    gremlinPort: servers.map(({ gremlinPort }) => gremlinPort ?? DEFAULT_GREMLIN_PORT),
    master: form.master,
    dnsServer: form.dnsServers,
    username: form.username ?? '',
    ...settingsIn({ ...DEFAULT_SETTINGS, ...form }),
  };
}

export function tuningOf(form: ClusterForm): ClusterPlan['tuning'] {
  const sections = form as Partial<Record<keyof typeof TUNING, Section>>;
  return Object.fromEntries(
    Object.entries(TUNING).map(([part, options]) => [
      part,
      argsOf(options, flagsOf(options, sections[part as keyof typeof TUNING])),
    ]),
  );
}

/** The mistakes that show only when several of a cluster's keys are read together. */
export function clusterMistakes(form: ClusterForm, at: Path): Mistake[] {
  if (!form.servers) return [];
  const mistakes: Mistake[] = [];
  const servers = serversOf(form);
  const gremlinOf = ({ url, gremlinPort }: ListedServer): string =>
    `${hostOf(plainUrl(url))} ${gremlinPort}`;
  servers.forEach((server, place) => {
    const path = [...at, 'servers', place];
    const earlier = servers.slice(0, place);
    if (earlier.some(({ url }) => idOfServer(plainUrl(url)) === idOfServer(plainUrl(server.url))))
      mistakes.push({ path, rule: 'is listed twice' });
    else if (
      (server.gremlinPort ?? DEFAULT_GREMLIN_PORT) !== DEFAULT_GREMLIN_PORT &&
      earlier.some((one) => gremlinOf(one) === gremlinOf(server))
    )
      mistakes.push({
        path,
        rule: 'shares a host with another, so needs a gremlinPort of its own',
      });
  });
  const urls = servers.map(({ url }) => url);
  if (form.dnsServers?.length && !urls.some(isLookedUp))
    mistakes.push({ path: [...at, 'dnsServers'], rule: 'needs a server that begins with dns+' });
  if (form.username !== DEFAULT_USERNAME && !form.password)
    mistakes.push({ path: [...at, 'username'], rule: 'needs a password' });
  if (isAmong(WITH_MASTER, form.engine)) {
    const path = [...at, 'master'];
    if (form.master && !urls.some(isLookedUp) && !urls.includes(form.master))
      mistakes.push({ path, rule: 'is not among the servers' });
  }
  if (form.shield && !form.opensearch)
    mistakes.push({ path: [...at, 'shield'], rule: 'needs opensearch, which it stands before' });
  return mistakes;
}

const OPENSEARCH_KEYS = { URL: 'urls', CA_FILE: 'caFile', TIMEOUT: 'timeout' } as const;

function openSearchEnv(form: OpenSearchForm, at: Path, reading: Reading): Env {
  const { folder, secrets, mistakes } = reading;
  const open = {
    GRAPHWARDEN_OPENSEARCH_URL: form.urls.join(','),
    GRAPHWARDEN_OPENSEARCH_CA_FILE: form.caFile && resolve(folder, form.caFile),
    GRAPHWARDEN_OPENSEARCH_TIMEOUT: form.timeout,
  };
  if (!form.username !== !form.password)
    mistakes.push({ path: at, rule: 'needs both username and password, or neither' });
  if (form.apiKey && form.username)
    mistakes.push({ path: [...at, 'apiKey'], rule: 'takes the place of username and password' });
  try {
    const absent = secrets.skipped && { GRAPHWARDEN_OPENSEARCH_CA_FILE: undefined };
    if (!openSearchSettings({ ...open, ...absent }))
      mistakes.push({ path: [...at, 'urls'], rule: 'must not be empty' });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // Its words begin with the variable at fault, and the file has a key for each variable.
    const [key = '', ...rule] = error.message
      .replace(/GRAPHWARDEN_OPENSEARCH_(\w+)/g, (_, name: keyof typeof OPENSEARCH_KEYS) =>
        name in OPENSEARCH_KEYS ? OPENSEARCH_KEYS[name] : name.toLowerCase(),
      )
      .replace(/(, or several with commas)?\.$/, '')
      .split(' ');
    mistakes.push({ path: [...at, key], rule: rule.join(' ') });
  }
  return {
    ...open,
    GRAPHWARDEN_OPENSEARCH_API_KEY: secrets.read(form.apiKey, [...at, 'apiKey']),
    GRAPHWARDEN_OPENSEARCH_USERNAME: form.username,
    GRAPHWARDEN_OPENSEARCH_PASSWORD: secrets.read(form.password, [...at, 'password']),
  };
}

export function secretsOf(form: ClusterForm, at: Path, reading: Reading): ClusterPlan['secrets'] {
  const { secrets, mistakes } = reading;
  const found: ClusterPlan['secrets'] = {};
  if (form.servers)
    found.engine = {
      GRAPHWARDEN_ENGINE_PASSWORD: secrets.read(form.password, [...at, 'password']),
    };
  if (form.opensearch)
    found.openSearch = openSearchEnv(form.opensearch, [...at, 'opensearch'], reading);
  if (form.shield) {
    const { username, password } = form.shield;
    if (username && !password)
      mistakes.push({ path: [...at, 'shield', 'username'], rule: 'needs a password' });
    found.shield = {
      GRAPHWARDEN_SHIELD_USERNAME: username,
      GRAPHWARDEN_SHIELD_PASSWORD: secrets.read(password, [...at, 'shield', 'password']),
    };
  }
  return found;
}
