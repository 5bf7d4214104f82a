import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { checkPlan } from "../../dist/compiler/check.js";
import { toMermaid } from "../../dist/compiler/mermaid.js";
import { parseDataText, parsePlanText } from "../../dist/compiler/plan-text.js";
import { actions, branch, edge, plan, task, times } from "./plans.ts";

function places(text: string, file: string) {
  const { document, source, problems } = parsePlanText(text, file);
  const all = problems.length > 0 ? problems : checkPlan(document, { actions, source }).problems;
  return all.map(({ code, line, column }) => `${line}:${column} ${code}`);
}

describe("a problem has its line and column", () => {
  it("in YAML with a BOM, CRLF and comments", () => {
    const text =
      "\ufeff# note\r\nname: p\r\nnodes:\r\n  - { id: a, action: read, needs: [b] }\r\n  - id: c\r\n    action: read\r\n    tiemout: 1s\r\n";
    expect(places(text, "p.yaml")).toEqual(["4:36 unknown-node", "7:5 unknown-key"]);
  });

  it("in JSON with tabs", () => {
    expect(places('{\n\t"name": "a:\\"",\n\t"nodes": [\n\t\t{"id": "a", "action": "no"}\n\t]\n}', "p.json")).toEqual([
      "4:25 unknown-action",
    ]);
  });

  it("at the anchor that a merged member came from", () => {
    const text =
      "name: p\nmetadata:\n  base: &base { action: no }\nnodes:\n  - { <<: *base, id: a }\n  - { action: read, <<: *base, id: b }\n";
    expect(places(text, "p.yaml")).toEqual(["3:25 unknown-action"]);
  });

  it.each([
    ["p.json", '{"a": 1,\n "a": 2}', "2:2 duplicate-key"],
    ["p.json", '{"a": [1,]}', "1:10 bad-json"],
    ["p.json", "{\n// note\n}", "2:1 bad-json"],
    ["p.json", '{"a": "b', "1:7 bad-json"],
    ["p.json", '{"a": 1e999}', "1:7 bad-number"],
    ["p.yaml", "a: 1\na: 2", "2:1 duplicate-key"],
    ["p.yaml", "a:\n\tb: 1", "2:1 bad-yaml"],
    ["p.yaml", "a: 1\n---\nb: 1", "2:1 bad-yaml"],
    ["p.yaml", "a: &a [*a]", "1:8 bad-yaml"],
    ["p.yaml", "a: !!js/function x", "1:4 bad-yaml"],
    ["p.json", '{"a": [1e30, 9007199254740992, 1000000000000000000000,\n1234567890123456789]}', "2:1 bad-number"],
    ["p.yaml", "a: [1e30, '1234567890123456789', 9007199254740991]\nb: 1234567890123456789", "2:4 bad-number"],
    ["p.yaml", "a: .inf", "1:4 bad-number"],
    ["p.yaml", " \n", "1:1 empty-file"],
    ["p.yaml", "a\0:\0", "1:1 bad-encoding"],
  ])("when %s holds %j", (file, text, place) => {
    expect(places(text, file)).toEqual([place]);
  });
});

it("says to quote a reference in a flow collection", () => {
  expect(parsePlanText("input: { a: ${b.output} }", "p.yaml").problems[0]!.message).toContain(
    "put a reference in quotes",
  );
});

it("reads data as it is written", () => {
  const { document } = parseDataText("{ on: no, day: 2020-01-01, __proto__: 1, 2: ~ }", "data");
  expect(JSON.stringify(document)).toBe('{"2":null,"on":"no","day":"2020-01-01","__proto__":1}');
});

it("refuses alias bombs, deep nesting and large files", () => {
  const bomb = times(30, (index) => `k${index}: &k${index} [${index ? `*k${index - 1}, *k${index - 1}` : "x"}]`).join(
    "\n",
  );
  const codes = (text: string, file: string, limits = {}) =>
    parsePlanText(text, file, limits).problems.map(({ code }) => code);
  expect(codes(bomb, "p.yaml")).toEqual(["too-large"]);
  expect(codes("[".repeat(100_000), "p.json")).toEqual(["too-deep"]);
  expect(codes(`${"- ".repeat(300)}x`, "p.yaml")).toEqual(["too-deep"]);
  expect(codes(`${"- ".repeat(20_000)}x`, "p.yaml")).toHaveLength(1);
  expect(codes("name: ééé", "p.yaml", { planBytes: 10 })).toEqual(["too-large"]);
});

it("draws a plan, and keeps the author's text as text", () => {
  const nodes = [task("a"), branch("graph", { expr: 'x < "</b>"\n%%', needs: ["a"] })];
  const edges = [edge("graph", "a", { case: "|", loop: { max: 2 } }), edge("graph", "end", { default: true })];
  expect(toMermaid(plan(nodes, edges) as never).split("\n")).toEqual([
    "flowchart TD",
    '  n0["a<br/>read"]',
    '  n1{"graph<br/>x #60; #34;#60;#47;b#62;#34; #37;#37;"}',
    '  nEnd(("end"))',
    "  n0 --> n1",
    '  n1 ==>|"#124;, ≤ 2 times"| n0',
    '  n1 ==>|"default"| nEnd',
    "",
  ]);
});

it("accepts the plan in the reference page", () => {
  const page = readFileSync(new URL("../../docs/plans.md", import.meta.url), "utf8");
  const { document } = parsePlanText(/```yaml\n(.*?)```/s.exec(page)![1]!, "plan.yaml");
  const named = ["check_lag", "load", "notify"].map((name) => ({ name, effect: "read" as const }));
  expect(checkPlan(document, { actions: named })).toMatchObject({ ok: true, problems: [], verdict: "bounded" });
});

it.each([
  ["an indented list", "# plan\n---\nname: p\nnodes: # all\n  - id: a\n\n  # - no\n  -\n    id: b\n", true],
  ["a list at the margin", "nodes:\r\n- id: a\r\n- id: b\r\nname: p\r\n", true],
  ["lists and texts inside a node", "nodes:\n- needs:\n  - a\n  - b\n  input: |\n    - c\n    - d\n", false],
  ["the next list", "nodes:\n- id: a\nedges:\n- from: a\n- from: b\n", false],
  ["a text that looks like nodes", "description: |\n  nodes:\n  - a\n  - b\n", false],
  ["such a text inside braces", "{ description: '\nnodes:\n- a\n- b\n' }", false],
])("counts the nodes of YAML before reading it, given %s", (_, text, refused) => {
  const { problems } = parsePlanText(text, "plan.yaml", { planNodes: 1 });
  expect(problems.map(({ code }) => code)).toEqual(refused ? ["too-large"] : []);
});
