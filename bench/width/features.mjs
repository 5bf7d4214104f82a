import { named, range, shapes } from "../lib/shapes.mjs";

const chainOf = (count, node) => range(count, (i) => ({ id: `n${i}`, needs: i ? [`n${i - 1}`] : [], ...node(i) }));
const work = (x) => ({ action: "work", input: { x } });
let distinct = 0;

/** Each makes a plan, and its input, that uses one feature this many times. */
export const features = {
  ...shapes,
  mesh: (count) => ({
    plan: named({
      nodes: range(count, (i) => ({
        id: `n${i}`,
        ...work(i),
        needs: [...new Set([2, 3, 5, 7].map((step) => Math.floor(i / step)))].filter((j) => j < i).map((j) => `n${j}`),
      })),
    }),
  }),
  branches: (count) => ({
    plan: named({
      nodes: range(count, (i) => ({ id: `n${i}`, type: "branch", input: { x: -1 }, expr: `x < ${distinct++}` })),
      edges: range(count, (i) => [
        { from: `n${i}`, to: i + 1 < count ? `n${i + 1}` : "end", case: true },
        { from: `n${i}`, to: "end", case: false },
      ]).flat(),
    }),
  }),
  "sub-plans": (count) => ({
    plan: named({
      templates: { one: { nodes: [{ id: "a", ...work("${input.x}") }], output: "${a.output}" } },
      nodes: chainOf(count, (x) => ({ type: "plan", template: "one", input: { x } })),
    }),
  }),
  "one contract": (count) => shapes.chain(count, { contract: { type: "integer", minimum: 0 } }),
  "distinct contracts": (count) => ({
    plan: named({
      nodes: chainOf(count, (i) => ({ ...work(i), contract: { type: "integer", minimum: -distinct++ } })),
    }),
  }),
  writes: (count) => shapes.chain(count, { action: "send" }),
  retries: (count) => shapes.chain(count, { action: "flaky", backoff: { initial: 0, max: 0 } }),
  "llm calls": (count) => ({ plan: named({ nodes: chainOf(count, () => ({ type: "llm", prompt: "Say done." })) }) }),
  // Each turn sends all those before it, so a tenth as many is already a long agent.
  "agent turns ÷ 10": (count) => {
    const limits = { steps: count / 10, time: "1h", usd: 1000 };
    const agent = { id: "agent", type: "agent", goal: `Take ${limits.steps} turns.`, tools: ["work"], limits };
    return { plan: named({ nodes: [agent] }) };
  },
};
