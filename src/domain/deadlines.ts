import { Heap } from "./heap.ts";

interface Entry<K> {
  readonly at: number;
  /** Cleared when the deadline is replaced or removed, so that a stale entry keeps nothing alive. */
  key: K | undefined;
}

/** At most one deadline for each key, earliest first. */
export class Deadlines<K extends object> {
  private readonly entries = new Map<K, Entry<K>>();
  private readonly heap = new Heap<Entry<K>>((a, b) => a.at < b.at);

  get size(): number {
    return this.entries.size;
  }

  /** `Infinity` when there is none. */
  get next(): number {
    if (this.entries.size === 0) return Infinity;
    while (this.heap.peek()!.key === undefined) this.heap.pop();
    return this.heap.peek()!.at;
  }

  set(key: K, at: number): void {
    if (this.entries.get(key)?.at === at) return;
    this.delete(key);
    const entry = { at, key };
    this.entries.set(key, entry);
    this.heap.push(entry);
  }

  delete(key: K): void {
    const entry = this.entries.size === 0 ? undefined : this.entries.get(key);
    if (!entry) return;
    entry.key = undefined;
    this.entries.delete(key);
    if (this.heap.size > 2 * this.entries.size + 64) this.heap.retain((other) => other.key !== undefined);
  }

  takeDue(now: number): K | undefined {
    if (this.next > now) return undefined;
    const key = this.heap.pop()!.key!;
    this.entries.delete(key);
    return key;
  }
}
