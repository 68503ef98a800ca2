import { z } from 'zod';

/** The version of what agents and coordinators say to each other, and the oldest that a coordinator takes. */
export const PROTOCOL = { current: 2, oldest: 2 } as const;

export const PROTOCOL_HEADER = 'x-graphwarden-protocol';

export const protocolHeaders = z.object({
  [PROTOCOL_HEADER]: z
    .string()
    .regex(/^\d{1,6}$/, 'must be a whole number')
    .optional()
    .describe("The agent's protocol version. An agent that sends none speaks version 1."),
});

/** Why a coordinator cannot take an agent's reports, or undefined when it can. */
export function whyUnsupported(headers: z.infer<typeof protocolHeaders>): string | undefined {
  const version = Number(headers[PROTOCOL_HEADER] ?? 1);
  if (version < PROTOCOL.oldest)
    return `Its agent is too old: it speaks protocol ${version}, and the coordinator needs ${PROTOCOL.oldest} or later. Upgrade the agent.`;
  if (version > PROTOCOL.current)
    return `Its agent is too new: it speaks protocol ${version}, and the coordinator knows none after ${PROTOCOL.current}. Upgrade the coordinators.`;
  return undefined;
}
