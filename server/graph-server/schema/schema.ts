import type { ElementKind } from '../../store/graph-data/rows.ts';
import type {
  EdgeLabel,
  PropertyKey,
  SchemaDocument,
  VertexLabel,
} from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';

export interface Labels {
  vertex: VertexLabel;
  edge: EdgeLabel;
}

/** One version of a graph's schema, indexed for the checks that each element needs. It never changes. */
export class Schema {
  readonly document: SchemaDocument;
  readonly #keys: Map<string, PropertyKey>;
  readonly #labels: { [K in ElementKind]: Map<string | number, Labels[K]> };

  constructor(document: SchemaDocument) {
    const index = <L extends Labels[ElementKind]>(labels: L[]): Map<string | number, L> =>
      new Map(
        labels.flatMap((label): [string | number, L][] => [
          [label.name, label],
          [label.id, label],
        ]),
      );
    this.document = document;
    this.#keys = new Map(document.propertykeys.map((key) => [key.name, key]));
    this.#labels = { vertex: index(document.vertexlabels), edge: index(document.edgelabels) };
  }

  /** `field` is the part of the request that named it. */
  key(name: string, field: string): PropertyKey {
    const key = this.#keys.get(name);
    if (!key) throw invalid(field, `Undefined property key: '${name}'`);
    return key;
  }

  label<K extends ElementKind>(kind: K, name: string, field: string): Labels[K] {
    const label = this.#labels[kind].get(name);
    if (!label) throw invalid(field, `Undefined ${kind} label: '${name}'`);
    return label;
  }

  /** The label of a stored element. A label and its elements are deleted in one transaction. */
  labelOf<K extends ElementKind>(kind: K, id: number): Labels[K] {
    const label = this.#labels[kind].get(id);
    if (!label) throw new Error(`A stored ${kind} has the label ${id}, which the schema lacks.`);
    return label;
  }
}
