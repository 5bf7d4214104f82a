import type { Instance } from "../projections/instance.ts";

/** Instances of one run. In a large run, a `Set` would miss the processor's cache at every look. */
export class InstanceSet {
  size = 0;
  private readonly isIn: boolean[] = [];

  has({ ordinal }: Instance): boolean {
    return ordinal < this.isIn.length && this.isIn[ordinal]!;
  }

  /** False if it was there already. */
  add({ ordinal }: Instance): boolean {
    const { isIn } = this;
    while (isIn.length <= ordinal) isIn.push(false);
    if (isIn[ordinal]) return false;
    isIn[ordinal] = true;
    this.size++;
    return true;
  }

  delete(instance: Instance): void {
    if (!this.has(instance)) return;
    this.isIn[instance.ordinal] = false;
    this.size--;
  }
}
