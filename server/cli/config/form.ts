import { z } from 'zod';
import { clusterName } from '../../contract/names.ts';
import { LOG_LEVELS } from '../../runtime/log.ts';
import { coordinatorOptions } from '../commands/coordinator.ts';
import { listenOptions } from '../listen-flags.ts';
import { allowHostOption, DEFAULT_PORT } from '../options.ts';
import { clusterForm, port } from './cluster-form.ts';
import { flagText, keysOf, optionsNamed } from './flag-keys.ts';
import { secret, SECRET_RULE } from './secrets.ts';

export const LISTEN = optionsNamed(listenOptions(), 'host', 'advertise', 'tlsCert', 'tlsKey');

const openAddress = z
  .string()
  .regex(/^https?:\/\/[^@?]+$/, `must be an http(s) address. One with credentials ${SECRET_RULE}`);

const alerts = z
  .strictObject({
    alertmanager: z
      .array(z.union([openAddress, secret], { error: 'must be an address, or a secret' }))
      .optional(),
    slack: z.array(secret).optional().describe('Incoming webhooks.'),
    webhook: z.array(secret).optional(),
    heartbeat: z.array(secret).optional().describe("A dead man's switch."),
  })
  .describe('The addresses to which alerts are sent.');

export const configForm = z
  .strictObject({
    $schema: z.string().optional(),
    database: secret
      .optional()
      .describe("PostgreSQL's address. The default is DATABASE_URL, or the embedded database."),
    dataDir: z.string().min(1).optional().describe('Where state is kept.'),
    logLevel: z.enum(LOG_LEVELS).optional(),
    listen: z
      .strictObject({
        ...keysOf(LISTEN),
        allowHosts: z
          .array(flagText(allowHostOption()))
          .optional()
          .describe('The Hosts that requests may use, besides IP addresses.'),
        metricsToken: secret.optional().describe('The bearer token that opens /metrics.'),
      })
      .optional()
      .describe('For the coordinator, the gateways, the shields and any fixed metrics ports.'),
    coordinator: z
      .strictObject({
        port: port.optional().meta({
          description: 'The port of the dashboard and the API.',
          default: DEFAULT_PORT,
        }),
        ...keysOf(coordinatorOptions()),
      })
      .optional(),
    alerts: alerts.optional(),
    clusters: z
      .record(clusterName, clusterForm)
      .refine((clusters) => Object.keys(clusters).length > 0, 'must name at least one cluster')
      .meta({ description: 'By name.', minProperties: 1 }),
  })
  .meta({ title: 'Graphwarden configuration' });
export type ConfigForm = z.infer<typeof configForm>;

/** For editors. They know draft 7 best. */
export function configJsonSchema(): string {
  const schema = z.toJSONSchema(configForm, { io: 'input', target: 'draft-7' });
  return JSON.stringify(schema, null, 2);
}
