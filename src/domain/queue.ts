/** First in, first out. An array's own `shift` takes time in proportion to its length. */
export class Queue<T> {
  private readonly items: (T | undefined)[] = [];
  private head = 0;
  private tail = 0;

  get size(): number {
    return this.tail - this.head;
  }

  get first(): T | undefined {
    return this.head < this.tail ? this.items[this.head] : undefined;
  }

  get last(): T | undefined {
    return this.head < this.tail ? this.items[this.tail - 1] : undefined;
  }

  push(item: T): void {
    this.items[this.tail++] = item;
  }

  shift(): T | undefined {
    if (this.head === this.tail) return undefined;
    const item = this.items[this.head];
    this.items[this.head++] = undefined;
    // The room at the front is used again once it is half of the whole.
    if (2 * this.head >= this.tail) {
      const { items, head, tail } = this;
      for (let index = head; index < tail; index++) {
        items[index - head] = items[index];
        items[index] = undefined;
      }
      this.tail -= head;
      this.head = 0;
    }
    return item;
  }
}
