/** 64 MB. Later ids are not kept, which only costs reading them again. */
const MOST = 8_000_000;

/** 53 bits, so that among millions of ids a stranger is taken for one of them once in a billion. */
function hashOf(id: string): number {
  let [low, high] = [0x811c9dc5, 0x2545f491];
  for (let place = 0; place <= id.length; place++) {
    const code = id.charCodeAt(place) | 0;
    low = Math.imul(low ^ code, 0x9e3779b1);
    high = Math.imul(high ^ code ^ (low >>> 13), 0x85ebca6b);
    low ^= (low >>> 15) ^ (high << 7);
    high ^= high >>> 16;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Many ids in eight bytes each. It is meant to be filled first, and asked afterwards. */
export class IdSet {
  #hashes = new Float64Array(1024);
  #size = 0;
  #sorted = true;

  add(id: string): void {
    if (this.#size === MOST) return;
    if (this.#size === this.#hashes.length) {
      const larger = new Float64Array(Math.min(MOST, 2 * this.#size));
      larger.set(this.#hashes);
      this.#hashes = larger;
    }
    this.#hashes[this.#size++] = hashOf(id);
    this.#sorted = false;
  }

  has(id: string): boolean {
    if (!this.#sorted) this.#hashes.subarray(0, this.#size).sort();
    this.#sorted = true;
    const hash = hashOf(id);
    for (let [from, to] = [0, this.#size]; from < to;) {
      const middle = (from + to) >>> 1;
      const found = this.#hashes[middle] ?? 0;
      if (found === hash) return true;
      if (found < hash) from = middle + 1;
      else to = middle;
    }
    return false;
  }
}
