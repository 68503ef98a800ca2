import { expect, test } from 'vitest';
import { z } from 'zod';
import type { Route } from '../../server/contract/api/route.ts';
import { routes } from '../../server/contract/routes.ts';
import { exampleOf } from './example.ts';

const jsonOf = (schema: z.ZodType): any =>
  z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

test.each(Object.entries<Route>(routes).filter(([, { role }]) => role !== 'agent'))(
  'the example of %s is valid',
  (_, route) => {
    const body = route.body && jsonOf(route.body);
    const parameters = Object.entries(route.params?.shape ?? {}).map(([name, schema]) => ({
      name,
      in: 'path',
      schema: jsonOf(schema),
    }));
    const operation = {
      path: route.path.replace(/:(\w+)/g, '{$1}'),
      parameters,
      requestBody: body && { content: { json: { schema: body } } },
    };
    const example = exampleOf(
      operation as any,
      { components: { schemas: body?.$defs ?? {} } } as any,
      'local',
    );
    const params = new RegExp(`^${route.path.replace(/:(\w+)/g, '(?<$1>[^/]+)')}$`).exec(
      example.target,
    )?.groups;
    expect([
      route.params?.safeParse({ ...params }).error,
      route.body?.safeParse(example.body).error,
    ]).toEqual([undefined, undefined]);
  },
);
