import { Queue } from "./queue.ts";

/** A priority queue whose top is the item that `before` puts first. */
export class Heap<T> {
  /** Most items come in order, and those need no sorting. */
  private readonly inOrder = new Queue<T>();
  /** The others, as a binary heap. */
  private readonly items: T[] = [];
  private readonly before: (a: T, b: T) => boolean;

  constructor(before: (a: T, b: T) => boolean) {
    this.before = before;
  }

  get size(): number {
    return this.inOrder.size + this.items.length;
  }

  peek(): T | undefined {
    return this.topIsInOrder() ? this.inOrder.first : this.items[0];
  }

  push(item: T): void {
    const { inOrder, items } = this;
    const { last } = inOrder;
    if (last === undefined || !this.before(item, last)) return inOrder.push(item);
    let index = items.length;
    for (let parent = (index - 1) >> 1; index > 0 && this.before(item, items[parent]!); parent = (index - 1) >> 1) {
      items[index] = items[parent]!;
      index = parent;
    }
    items[index] = item;
  }

  pop(): T | undefined {
    if (this.topIsInOrder()) return this.inOrder.shift();
    const { items } = this;
    const top = items[0];
    const last = items.pop()!;
    if (items.length === 0) return top;
    let index = 0;
    for (let child = 1; child < items.length; child = 2 * index + 1) {
      if (child + 1 < items.length && this.before(items[child + 1]!, items[child]!)) child++;
      if (!this.before(items[child]!, last)) break;
      items[index] = items[child]!;
      index = child;
    }
    items[index] = last;
    return top;
  }

  retain(keep: (item: T) => boolean): void {
    const all = Array.from({ length: this.size }, () => this.pop()!);
    for (const item of all) if (keep(item)) this.push(item);
  }

  private topIsInOrder(): boolean {
    const { inOrder, items } = this;
    return items.length === 0 || (inOrder.size > 0 && !this.before(items[0]!, inOrder.first!));
  }
}
