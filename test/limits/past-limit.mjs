// Goes past the limit that its argument names, and prints what the harness says.
import { defineAction, openHarness } from "graph-harness";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const wrapped = (depth, wrap) => times(depth, () => {}).reduce(wrap, "leaf");
const task = (id, input) => ({ id, action: "give", input });
const plan = (nodes, rest) => ({ name: "p", nodes, ...rest });

const values = {
  large: () => "x".repeat(65 * 2 ** 20),
  deep: () => wrapped(1_000_000, (inner) => [inner]),
  doubling: () => wrapped(60, (inner) => [inner, inner]),
};
const foreach = (body, over = "${input}") => ({ type: "foreach", over, max: 2000, body });
const MEGABYTE = task("a", "x".repeat(2 ** 20));

const [name, value] = process.argv.slice(2);
const cases = {
  nodes: () => [plan(times(100_001, (index) => task(`n${index}`)))],
  nesting: () => [plan([{ id: "a", ...times(17, () => {}).reduce((body) => foreach(body), { action: "give" }) }])],
  plan: () => [plan([task("a", values[value]())])],
  input: () => [plan([task("a")]), values[value]()],
  output: () => [plan([{ id: "a", action: "make" }])],
  text: () => [plan([MEGABYTE, task("b", "${a.output}".repeat(400))])],
  list: () => [
    plan([
      MEGABYTE,
      task(
        "b",
        times(2000, () => "${a.output}"),
      ),
    ]),
  ],
  items: () => [plan([{ id: "a", ...foreach({ action: "give" }), max: 2_000_000 }]), times(1_000_001, () => 0)],
  grid: () => [plan([{ id: "a", ...foreach(foreach({ action: "give" })) }]), times(2000, () => 0)],
};

const harness = await openHarness({
  actions: [
    defineAction({ name: "give", effect: "read", run: (input) => input }),
    defineAction({ name: "make", effect: "read", run: () => values[value]() }),
  ],
});
const { reason, message } = await harness.run(...cases[name]()).catch((error) => error);
console.log(reason ?? message);
await harness.close();
