import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';

const FOR_EVERY_ANSWER = Object.entries({
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(), geolocation=(), microphone=()',
  // A page replaces this with its own.
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
});

export function setSecurityHeaders(response: ServerResponse, overTls: boolean): void {
  for (const [name, value] of FOR_EVERY_ANSWER) response.setHeader(name, value);
  if (overTls) response.setHeader('strict-transport-security', 'max-age=15552000');
}

/** Lets a page run its own inline scripts and this origin's files, and talk to this origin alone. */
export function policyOfPage(html: string): string {
  const hashes = [...html.matchAll(/<script\b[^>]*>([^]*?)<\/script>/gi)]
    .flatMap(([, script]) => script || [])
    .map((script) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`);
  return [
    "default-src 'self'",
    ["script-src 'self'", ...new Set(hashes)].join(' '),
    // Dialogs and menus add style elements as they open.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
}
