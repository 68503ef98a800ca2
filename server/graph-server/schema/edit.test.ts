import { describe, expect, test } from 'vitest';
import { diffSchema } from '../../contract/schema/diff.ts';
import type { GraphSchema } from '../../contract/schema/schema.ts';
import { templates } from '../../contract/schema/templates.ts';
import { emptySchema, toGraphSchema } from '../../store/graph-data/schema-document.ts';
import { removeElement } from './edit.ts';
import { amendFromBody, createFromBody, showElement } from './native.ts';
import { addGraphSchema } from './portable.ts';

function draftOf(...schemas: GraphSchema[]) {
  const draft = emptySchema();
  for (const schema of schemas) addGraphSchema(draft, schema);
  return draft;
}

const tags = { type: 'text', cardinality: 'set' } as const;
const social = () => draftOf(templates.social.schema, { properties: { tags } });

describe('the shared form', () => {
  const rich: GraphSchema = {
    properties: { at: 'date', tags, constructor: 'long' as const },
    vertices: { doc: { id: 'uuid', properties: ['tags', 'at'], required: ['at'] }, bare: {} },
    edges: { cites: { from: 'doc', to: 'bare', properties: ['at', 'constructor'], key: ['at'] } },
  };

  test.each([rich, ...Object.values(templates).map(({ schema }) => schema)])(
    'schema %# reads back as given, and applies twice',
    (schema) => {
      expect(diffSchema(schema, toGraphSchema(draftOf(schema)))).toEqual([]);
      expect(draftOf(schema, schema)).toEqual(draftOf(schema));
    },
  );

  test('a label gains a property as a nullable one', () => {
    const draft = social();
    addGraphSchema(draft, { vertices: { person: { properties: ['tags'] } } });
    expect(draft.vertexlabels[0].nullable_keys).toEqual(['age', 'city', 'tags']);
  });

  test.each<[GraphSchema, string]>([
    [
      { indexes: { byAge: { on: 'person', kind: 'range', properties: ['age'] } } },
      'schema.indexes.byAge:',
    ],
    [
      { vertices: { v: { properties: ['tags'], key: ['tags'] } } },
      "schema.vertices.v: primary_keys: has 'tags'",
    ],
    [{ properties: { age: 'text' } }, 'schema.properties.age: exists with another type'],
  ])('refusal %# names the element', (schema, message) => {
    expect(() => addGraphSchema(social(), schema)).toThrow(message);
  });
});

describe('native changes', () => {
  const link = { name: 'e', source_label: 'person', target_label: 'person' };

  test.each<[any, object, string]>([
    ['propertykeys', { name: 'age' }, "The property key 'age' has existed"],
    ['propertykeys', { name: 'age', data_type: 'LONG', check_exist: false }, 'has existed'],
    ['propertykeys', { name: '..' }, 'name: must not be empty'],
    ['propertykeys', { name: '~p' }, 'name: must not be empty, start with ~'],
    ['propertykeys', { name: 'p', aggregate_type: 'SUM' }, 'aggregate_type: must be NONE'],
    ['propertykeys', { name: 'p', colour: null }, 'colour: is not a known field'],
    ['vertexlabels', { name: 'knows' }, "The edge label 'knows' has existed"],
    ['vertexlabels', { name: 'v', ttl: 5 }, 'ttl: must be 0'],
    ['vertexlabels', { name: 'v', properties: ['no'] }, "properties: Undefined property key: 'no'"],
    ['vertexlabels', { name: 'v', properties: ['age', 'age'] }, "properties: has 'age' twice"],
    ['vertexlabels', { name: 'v', id_strategy: 'PRIMARY_KEY' }, 'primary_keys: must not be empty'],
    [
      'vertexlabels',
      { name: 'v', primary_keys: ['age'] },
      "primary_keys: has 'age', which is not among",
    ],
    [
      'vertexlabels',
      { name: 'v', properties: ['age'], primary_keys: ['age'], nullable_keys: ['age'] },
      'part of the id',
    ],
    ['edgelabels', { name: 'e' }, 'source_label: is required'],
    ['edgelabels', { ...link, target_label: 'no' }, "target_label: Undefined vertex label: 'no'"],
    ['edgelabels', { ...link, frequency: 'MULTIPLE' }, 'sort_keys: must not be empty'],
    [
      'edgelabels',
      { ...link, properties: ['age'], sort_keys: ['age'] },
      'sort_keys: must be empty',
    ],
    ['edgelabels', { ...link, links: [{ person: 'other' }] }, 'links: must be one pair'],
  ])('%s refuses %j', (section, body, message) => {
    expect(() => createFromBody(social(), section, body)).toThrow(message);
  });

  test.each(['propertykeys', 'vertexlabels', 'edgelabels'] as const)(
    '%s take back what they gave, with check_exist off',
    (section) => {
      const draft = social();
      const body = { ...showElement(section, draft[section][0] as any), check_exist: false };
      expect(createFromBody(draft, section, body)).toBe(draft[section][0]);
      expect(draft).toEqual(social());
    },
  );

  test.each<[any, object, string]>([
    ['append', { properties: ['tags'] }, "nullable_keys: must have the new property 'tags'"],
    ['append', { nullable_keys: ['name'] }, 'part of the id'],
    ['append', { primary_keys: ['age'] }, 'primary_keys: cannot change'],
    ['append', { name: 'other' }, 'name: cannot change'],
    ['eliminate', { properties: ['age'] }, 'properties: must be empty'],
  ])('%s refuses %j', (action, body, message) => {
    const target = { section: 'vertexlabels', name: 'person', action } as const;
    expect(() => amendFromBody(social(), target, { name: 'person', ...body })).toThrow(message);
  });

  test('what is in use stays, and the id of what was removed is not given again', () => {
    const draft = social();
    expect(() => removeElement(draft, 'propertykeys', 'since')).toThrow("'knows' still uses it");
    expect(() => removeElement(draft, 'vertexlabels', 'person')).toThrow("'knows' still uses it");
    expect(removeElement(draft, 'edgelabels', 'knows').id).toBe(1);
    expect(createFromBody(draft, 'edgelabels', { ...link, name: 'knows' }).id).toBe(2);
  });
});
