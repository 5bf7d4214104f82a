import { checkPlan } from "graph-harness";
import { expect, it } from "vitest";
import { echo, inMemory } from "../support/harness.js";

const ref = (level) => ({ $ref: `#/$defs/a${level}` });
const wrapped = (depth, wrap, leaf) => Array.from({ length: depth }).reduce(wrap, leaf);

/** Each level is made of the one below it. */
function tower(height, make, refTo = ref) {
  const $defs = { a0: { $anchor: "a0", type: "string" } };
  for (let level = 1; level <= height; level++)
    $defs[`a${level}`] = { $anchor: `a${level}`, ...make(refTo(level - 1)) };
  return { $defs, ...refTo(height) };
}

const plan = (contract, more) => ({
  name: "p",
  nodes: [{ id: "a", action: "echo", input: "${input}", contract, retries: 0 }],
  ...more,
});
const run = async (...args) => (await inMemory({ actions: [echo] })).run(...args);

it.each([
  ["allOf", (below) => ({ allOf: [below, below] })],
  ["anyOf", (below) => ({ anyOf: [below, below] })],
  ["if and not", (below) => ({ if: below, else: { not: below } })],
  ["dependentSchemas", (below) => ({ dependentSchemas: { a: below, b: below } })],
  ["anchors", (below) => ({ oneOf: [below, below] }), (level) => ({ $ref: `#a${level}` })],
  ["escaped pointers", (below) => ({ oneOf: [below, below] }), (level) => ({ $ref: `#/%24defs/a${level}` })],
])("the check refuses $refs that double through %s", (_, make, refTo) => {
  const schema = tower(60, make, refTo);
  for (const document of [plan(schema), plan(true, { input: schema })]) {
    expect(checkPlan(document, { actions: [echo] }).problems).toMatchObject([
      { code: "bad-contract", message: expect.stringContaining("the limit of 100000") },
    ]);
  }
});

it("stops a schema that doubles with each level of the value", async () => {
  const twice = { allOf: [{ items: { $ref: "#" } }, { items: { $ref: "#" } }] };
  const deep = wrapped(60, (inner) => [inner], []);
  expect((await run(plan(twice), deep)).reason).toContain("the limit of 1000000 steps");
  await expect(run(plan(true, { input: twice }), deep)).rejects.toThrow("the limit of 1000000 steps");
});

it("stops defaults that double", async () => {
  const input = tower(60, (below) => ({ properties: { l: { ...below, default: {} }, r: { ...below, default: {} } } }));
  await expect(run(plan(true, { input }), {})).rejects.toThrow("the limit of 1000000 steps");
  const templates = { t: { input, nodes: plan(true).nodes } };
  const { reason } = await run({ name: "p", templates, nodes: [{ id: "a", type: "plan", template: "t", input: {} }] });
  expect(reason).toContain("the limit of 1000000 steps");
});

it("takes shared definitions, long lists, and deep trees of alternatives", async () => {
  const pairs = tower(60, (below) => ({ properties: { l: below, r: below } }));
  const list = { items: ref(0), $defs: { a0: { type: "number" } } };
  const operation = (op) => ({ properties: { op: { const: op }, of: { $ref: "#" } }, type: "object" });
  const expression = { anyOf: [{ type: "number" }, ...["neg", "abs", "sqrt"].map(operation)] };
  const roots = (leaf) => wrapped(60, (of) => ({ op: "sqrt", of }), leaf);
  for (const [schema, value] of [
    [pairs, { l: { r: {} } }],
    [list, Array.from({ length: 1_100_000 }, () => 0)],
    [expression, roots(1)],
  ])
    expect((await run(plan(schema, { input: schema }), value)).status).toBe("succeeded");
  expect((await run(plan(expression), roots("one"))).reason).toContain("must be number");
});
