import fc from "fast-check";
import { expect, it } from "vitest";
import { Deadlines } from "../../dist/domain/deadlines.js";
import { Heap } from "../../dist/domain/heap.js";

const check = (step, holds) =>
  fc.assert(fc.property(fc.array(step, { maxLength: 300, size: "max" }), holds), { seed: 1, numRuns: 100 });

it("a heap gives its least item, whether items come in order or not", () => {
  check(fc.tuple(fc.constantFrom("rise", "rise", "push", "pop", "pop", "retain"), fc.nat(40)), (steps) => {
    const heap = new Heap((a, b) => a < b);
    let sorted = [];
    for (const [index, [step, number]] of steps.entries()) {
      const keep = (item) => item % 7 !== number % 7;
      if (step === "pop") expect(heap.pop()).toBe(sorted.shift());
      else if (step === "retain") {
        heap.retain(keep);
        sorted = sorted.filter(keep);
      } else {
        const item = step === "rise" ? index : number;
        heap.push(item);
        sorted = [...sorted, item].sort((a, b) => a - b);
      }
      expect([heap.size, heap.peek()]).toEqual([sorted.length, sorted[0]]);
    }
  });
});

it("deadlines give the earliest of each key's latest", () => {
  const keys = Array.from({ length: 8 }, () => ({}));
  check(fc.tuple(fc.constantFrom("set", "set", "delete", "take"), fc.constantFrom(...keys), fc.nat(20)), (steps) => {
    const deadlines = new Deadlines();
    const model = new Map();
    for (const [step, key, at] of steps) {
      if (step === "take") {
        const first = Math.min(...model.values());
        const due = deadlines.takeDue(at);
        expect(model.get(due)).toBe(first <= at ? first : undefined);
        model.delete(due);
      } else for (const each of [deadlines, model]) each[step](key, at);
      expect([deadlines.size, deadlines.next]).toEqual([model.size, Math.min(...model.values())]);
    }
  });
});
