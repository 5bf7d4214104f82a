import { Queue } from "../domain/queue.ts";
import type { Instance } from "../projections/instance.ts";
import { InstanceSet } from "./instance-set.ts";

/** The instances to look at, each once, in the order in which they changed. */
export class Agenda {
  private readonly members = new InstanceSet();
  private readonly queue = new Queue<Instance>();

  get size(): number {
    return this.members.size;
  }

  add(instance: Instance): void {
    if (this.members.add(instance)) this.queue.push(instance);
  }

  /** For an agenda that is not empty. */
  take(): Instance {
    const instance = this.queue.shift()!;
    this.members.delete(instance);
    return instance;
  }

  clear(): void {
    while (this.size > 0) this.take();
  }
}
