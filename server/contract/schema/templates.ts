import { z } from 'zod';
import type { GraphSchema } from './schema.ts';

export const templateName = z.enum(['social', 'services', 'catalog']);
export type TemplateName = z.infer<typeof templateName>;

/** Ready-made schemas that every engine can express. A create's own `schema` is added to one. */
export const templates: Record<TemplateName, { description: string; schema: GraphSchema }> = {
  social: {
    description: 'People, and who knows whom',
    schema: {
      properties: { name: 'text', age: 'int', city: 'text', since: 'int' },
      vertices: { person: { properties: ['name', 'age', 'city'], key: ['name'] } },
      edges: { knows: { from: 'person', to: 'person', properties: ['since'] } },
    },
  },
  services: {
    description: 'Services, what they call and the teams that own them',
    schema: {
      properties: { name: 'text', tier: 'int', protocol: 'text' },
      vertices: {
        service: { properties: ['name', 'tier'], key: ['name'] },
        team: { properties: ['name'], key: ['name'] },
      },
      edges: {
        calls: { from: 'service', to: 'service', properties: ['protocol'] },
        owns: { from: 'team', to: 'service' },
      },
    },
  },
  catalog: {
    description: 'Customers, products and purchases',
    schema: {
      properties: { name: 'text', sku: 'text', price: 'double', quantity: 'int' },
      vertices: {
        customer: { properties: ['name'], key: ['name'] },
        product: { properties: ['sku', 'name', 'price'], key: ['sku'] },
      },
      edges: { bought: { from: 'customer', to: 'product', properties: ['quantity'] } },
    },
  },
};
