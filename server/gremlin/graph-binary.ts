/**
 * Walks GraphBinary 1.0 without building its values. The makers' reader builds them all, and knows
 * neither the extended types nor any engine's own.
 */

export const VERSION = 0x81;
export const TYPE = {
  int: 0x01,
  long: 0x02,
  string: 0x03,
  map: 0x0a,
  uuid: 0x0c,
  bytecode: 0x15,
  null: 0xfe,
} as const;

const DEEPEST = 200;

/** The bytes end early, or hold a length that cannot be. */
export class Malformed extends Error {}

/** A value whose length only its own serializer knows, such as JanusGraph's edge id. */
export class Opaque extends Error {}

/** A number is that many bytes, `sized` a length and its bytes, and `any` a value with its type. */
type Field = number | 'sized' | 'any' | { each: readonly Field[] };

const ITEMS: Field = { each: ['any'] };
const ENTRIES: Field = { each: ['any', 'any'] };
const INSTRUCTIONS: Field = { each: ['sized', ITEMS] };
const ENUMS = [0x13, 0x16, 0x17, 0x18, 0x19, 0x1a, 0x1b, 0x1c, 0x1f, 0x20, 0x2e, 0x2f];

const LAYOUTS = new Map<number, readonly Field[]>([
  [TYPE.int, [4]],
  [TYPE.long, [8]],
  [TYPE.string, ['sized']],
  [0x04, [8]], // Date
  [0x05, [8]], // Timestamp
  [0x06, ['sized']], // Class
  [0x07, [8]], // Double
  [0x08, [4]], // Float
  [0x09, [ITEMS]], // List
  [TYPE.map, [ENTRIES]],
  [0x0b, [ITEMS]], // Set
  [TYPE.uuid, [16]],
  [0x0d, ['any', 'sized', 'any', 'sized', 'any', 'sized', 'any', 'any']], // Edge
  [0x0e, ['any', 'any']], // Path
  [0x0f, ['sized', 'any', 'any']], // Property
  [0x11, ['any', 'sized', 'any']], // Vertex
  [0x12, ['any', 'sized', 'any', 'any', 'any']], // VertexProperty
  [0x14, ['sized', 'any']], // Binding
  [TYPE.bytecode, [INSTRUCTIONS, INSTRUCTIONS]],
  [0x1d, ['sized', 'sized', 4]], // Lambda
  [0x1e, ['sized', ITEMS]], // P
  [0x21, [8, 'any']], // Traverser
  [0x22, [4, 'sized']], // BigDecimal
  [0x23, ['sized']], // BigInteger
  [0x24, [1]], // Byte
  [0x25, ['sized']], // ByteBuffer
  [0x26, [2]], // Short
  [0x27, [1]], // Boolean
  [0x28, ['sized', ITEMS]], // TextP
  [0x29, ['sized', ENTRIES]], // TraversalStrategy
  [0x2a, [{ each: ['any', 8] }]], // BulkSet
  [0x81, [12]], // Duration
  [0x82, ['sized']], // InetAddress
  [0x83, [12]], // Instant
  [0x84, [6]], // LocalDate
  [0x85, [14]], // LocalDateTime
  [0x86, [8]], // LocalTime
  [0x88, [18]], // OffsetDateTime
  [0x8d, [18]], // ZonedDateTime
  ...ENUMS.map((type) => [type, ['any']] as const),
]);

export class Cursor {
  readonly bytes: Buffer;
  at: number;

  constructor(bytes: Buffer, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  byte(): number {
    return this.bytes.readUInt8(this.#advance(1));
  }

  int(): number {
    return this.bytes.readInt32BE(this.#advance(4));
  }

  /** Every item takes a byte at least, so no count can exceed what is left. */
  count(): number {
    const count = this.int();
    if (count >= 0 && count <= this.bytes.length - this.at) return count;
    throw new Malformed('a length in it exceeds the frame');
  }

  string(): string {
    const start = this.#advance(this.count());
    return this.bytes.toString('utf8', start, this.at);
  }

  uuid(): string {
    const hex = this.bytes.toString('hex', this.#advance(16), this.at);
    return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  /** Moves past a value's type and flag, if it is of this type and not null. */
  enters(type: number): boolean {
    if (this.bytes[this.at] !== type || this.bytes[this.at + 1] !== 0) return false;
    this.at += 2;
    return true;
  }

  /** Moves past any value, and gives it if it is a string or a UUID. */
  text(): string | undefined {
    if (this.enters(TYPE.string)) return this.string();
    if (this.enters(TYPE.uuid)) return this.uuid();
    return void this.skip();
  }

  /** Moves past any value, and gives it if it is an int or a long. */
  integer(): number | undefined {
    if (this.enters(TYPE.int)) return this.int();
    if (this.enters(TYPE.long)) return Number(this.bytes.readBigInt64BE(this.#advance(8)));
    return void this.skip();
  }

  skip(depth = 0): void {
    const type = this.byte();
    const layout = type === TYPE.null ? [] : LAYOUTS.get(type);
    if (!layout) throw new Opaque(`it holds a value of the type 0x${type.toString(16)}`);
    if (depth > DEEPEST) throw new Opaque('its values are nested too deeply');
    if ((this.byte() & 1) === 0) this.#skipFields(layout, depth + 1);
  }

  #skipFields(fields: readonly Field[], depth: number): void {
    for (const field of fields) {
      if (typeof field === 'number') this.#advance(field);
      else if (field === 'sized') this.#advance(this.count());
      else if (field === 'any') this.skip(depth);
      else for (let left = this.count(); left > 0; left--) this.#skipFields(field.each, depth);
    }
  }

  #advance(length: number): number {
    if (this.at + length > this.bytes.length) throw new Malformed('it ends early');
    this.at += length;
    return this.at - length;
  }
}

export function intBytes(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

export function stringBytes(value: string): Buffer {
  const bytes = Buffer.from(value);
  return Buffer.concat([intBytes(bytes.length), bytes]);
}

export function uuidBytes(uuid: string): Buffer {
  return Buffer.from(uuid.replaceAll('-', ''), 'hex');
}

/** A map of strings, without its own type and flag. */
export function mapBytes(map: Record<string, string>): Buffer {
  const entries = Object.entries(map);
  const typed = entries.flat().flatMap((text) => [Buffer.of(TYPE.string, 0), stringBytes(text)]);
  return Buffer.concat([intBytes(entries.length), ...typed]);
}
