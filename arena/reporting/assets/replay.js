// The replay viewer. Text from a run enters the page only as text nodes.

const written = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const rounded = (value) => String(Number(value.toPrecision(4)));

function shares(pairs) {
  const likeliest = pairs.toSorted((a, b) => b[1] - a[1]).slice(0, 12);
  const bar = (share) => Object.assign(make("meter", ""), { value: share });
  const parts = likeliest.map(([name, share]) => [
    make("span", "", written(name)), bar(share), make("span", "", `${(100 * share).toFixed(1)}%`),
  ]);
  return make("div", "shares", parts);
}

function folded(title, open, ...children) {
  return Object.assign(make("details", "", make("summary", "", title), children), { open });
}

class Viewer {
  constructor({ lines, nodes, matches }) {
    Object.assign(this, { lines, nodes, matches, hits: new Uint8Array(0), query: "" });
    const players = [...new Set(matches.flatMap((match) => match.players))].sort();
    $("player").append(...players.map((name) => new Option(name, name)));
    for (const id of ["player", "outcome", "invalid", "search"]) $(id).oninput = () => this.filter();
    $("matches").onchange = () => this.open($("matches").value);
    $("seat").onchange = $("step").oninput = () => this.show();
    $("back").onclick = () => this.move(-1);
    $("next").onclick = () => this.move(1);
    $("replays").onkeydown = (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (by && !event.target.matches("input, select")) this.move(by);
    };
    window.onhashchange = () => this.follow();
    this.filter(false);
    this.follow();
  }

  // A text is the last node of a path in a tree of lines. Node n is (parent, line) at 2n.
  text(node) {
    const lines = [];
    for (; node >= 0; node = this.nodes[2 * node]) lines.push(this.lines[this.nodes[2 * node + 1]]);
    return lines.reverse().join("\n");
  }

  found(step) {
    const texts = step.calls.flatMap((call) => [call.reply, call.thinking, call.tools, ...call.messages.map(([, node]) => node)]);
    const said = step.moves.flatMap((move) => [move.move, move.shown, ...Object.values(move.notes ?? {})]);
    return (
      [...texts, ...(step.views ?? [])].some((node) => this.hits[node]) ||
      said.some((each) => written(each).toLowerCase().includes(this.query))
    );
  }

  // For a chosen player, by how its seats fared against the others.
  outcome(match, player) {
    if (match.status !== "finished" || !player) return match.status;
    const best = (own) => Math.max(...match.payoffs.filter((_, seat) => (match.players[seat] === player) === own));
    return best(false) === -Infinity || best(true) === best(false) ? "even" : best(true) > best(false) ? "won" : "lost";
  }

  filter(link = true) {
    const [player, outcome] = [$("player").value, $("outcome").value];
    for (const option of $("outcome").querySelectorAll(".own")) option.disabled = !player;
    if (!player && $("outcome").selectedOptions[0].disabled) {
      $("outcome").value = "";
      return this.filter(link);
    }
    this.query = $("search").value.trim().toLowerCase();
    const lines = this.lines.map((line) => this.query && line.toLowerCase().includes(this.query));
    this.hits = new Uint8Array(this.nodes.length / 2);
    this.hits.forEach((_, node) => {
      this.hits[node] = lines[this.nodes[2 * node + 1]] || this.hits[this.nodes[2 * node]];
    });
    const kept = this.matches.filter(
      (match) =>
        (!player || match.players.includes(player)) &&
        (!outcome || [match.status, this.outcome(match, player)].includes(outcome)) &&
        (!$("invalid").checked || match.invalid) &&
        (!this.query || match.steps.some((step) => this.found(step))),
    );
    const title = (match) => {
      const result = match.payoffs && match.players.length < 5 ? match.payoffs.map(rounded).join(", ") : match.status;
      return `${match.game}, deal ${match.deal}: ${[...new Set(match.players)].join(" v ")} (${result})`;
    };
    $("matches").replaceChildren(...kept.map((match) => new Option(title(match), match.id)));
    $("count").textContent = `${kept.length} of ${this.matches.length}`;
    $("stage").hidden = !kept.length;
    if (kept.length) this.open(kept[0].id, { link });
  }

  follow() {
    const asked = new URLSearchParams(location.hash.slice(1));
    if (!asked.has("match")) return;
    $("missing").hidden = this.matches.some((match) => match.id === asked.get("match"));
    if ($("missing").hidden) {
      $("filters").reset();
      this.filter(false);
      this.open(asked.get("match"), { step: Number(asked.get("step")), seat: asked.get("seat") ?? "" });
    }
    $("replays").scrollIntoView();
  }

  open(id, { step, seat = $("seat").value, link = true } = {}) {
    const match = (this.match = this.matches.find((each) => each.id === id));
    const seats = match.players.map((name, at) => new Option(`Seat ${at}: ${name}`, at));
    $("matches").value = id;
    $("seat").replaceChildren(new Option("Everything shown", ""), ...seats);
    $("seat").value = seat in match.players ? seat : "";
    $("step").max = match.steps.length - 1;
    const sought = (each) =>
      this.query ? this.found(each) : $("invalid").checked && each.calls.some((call) => call.status === "invalid");
    $("step").value = step ?? Math.max(0, match.steps.findIndex(sought));
    this.show(link);
  }

  move(by) {
    $("step").value = Number($("step").value) + by;
    this.show();
  }

  show(link = true) {
    const [match, at, chosen] = [this.match, Number($("step").value), $("seat").value];
    const [step, last] = [match.steps[at], at === match.steps.length - 1];
    const active = (seat) => [...step.moves, ...step.calls].some((each) => each.seat === seat);
    const seats = chosen ? [Number(chosen)] : [...match.players.keys()].filter((seat) => last || active(seat));
    const turn = `Turn ${at + 1} of ${match.steps.length - 1}, round ${step.round}`;
    $("position").textContent = last ? `The end: ${match.status}` : turn;
    $("seats").replaceChildren(...seats.map((seat) => this.card(step, seat, last, Boolean(chosen))));
    const house = chosen ? [] : step.calls.filter((call) => call.seat < 0).map((call) => this.call(call));
    if (house.length) $("seats").append(make("article", "", make("h4", "", "The house"), house));
    for (const view of $("seats").querySelectorAll("pre.view")) view.scrollTop = view.scrollHeight;
    $("link").hash = new URLSearchParams({ match: match.id, step: at, ...(chosen && { seat: chosen }) });
    if (link && location.protocol !== "about:") history.replaceState(null, "", $("link").hash); // Not in a notebook.
  }

  pre(node, className = "") {
    return Object.assign(make("pre", className, this.text(node)), { tabIndex: 0 });
  }

  card(step, seat, last, alone) {
    const match = this.match;
    const [move, calls] = [step.moves.find((each) => each.seat === seat), step.calls.filter((c) => c.seat === seat)];
    const role = !alone && match.roles ? ` (${match.roles[seat]})` : "";
    const fault = last && match.faults?.[seat];
    const open = match.players.length < 4 || !last || alone;
    return make(
      "article", "",
      make("h4", "", `Seat ${seat}: ${match.players[seat]}${role}`),
      last && match.payoffs && make("p", "move", `Payoff: ${rounded(match.payoffs[seat])}`),
      fault && make("p", "move", `It made no move: ${fault.replace("_", " ")}`),
      move && this.made(move, alone),
      step.views ? folded("What it saw", open, this.pre(step.views[seat], "view"))
        : !calls.length && make("p", "note", "Its view is not in this report."),
      calls.map((call) => this.call(call)),
    );
  }

  made(move, alone) {
    const [own, shown] = [written(move.move), written(move.shown)];
    const more = [
      !alone && own !== shown && `shown as ${shown}`,
      !alone && "played" in move && `noise made it ${written(move.played)}`,
      `source: ${move.source}`,
      "legal_mass" in move && `${(100 * move.legal_mass).toFixed(0)}% on legal moves`,
    ];
    return [
      make("p", "move", alone ? shown : own),
      make("p", "note", more.filter(Boolean).join("; ")),
      move.probabilities && shares(Object.entries(move.probabilities)),
      Object.entries(move.notes ?? {}).map(([name, note]) =>
        folded(`Private: ${name}`, true, make("pre", "", written(note ?? "(missing)"))),
      ),
    ];
  }

  call(call) {
    const cost = call.usd === null ? "cost unknown" : `$${rounded(call.usd)}`;
    const thought = call.thinking_tokens ? ` (${call.thinking_tokens} of thinking)` : "";
    const size = `${call.input_tokens ?? "?"} tokens in, ${call.output_tokens ?? "?"} out${thought}, ${call.seconds.toFixed(1)} s`;
    const reply = this.text(call.reply);
    return folded(
      `Call: ${call.purpose}, ${call.status.replace("_", " ")}${call.set_aside ? " and set aside" : ""}, ${cost}`,
      call.status === "invalid" || Boolean(this.hits[call.reply] || this.hits[call.thinking]),
      call.messages.map(([role, node]) => [make("p", "note", role), this.pre(node)]).flat(),
      call.thinking !== null && [make("p", "note", "thinking, which no other seat saw"), this.pre(call.thinking)],
      reply && [make("p", "note", "reply"), this.pre(call.reply, "reply")],
      call.tools !== null && [make("p", "note", "tool calls"), this.pre(call.tools)],
      call.scores && shares(call.scores),
      make("p", "note", size),
    );
  }
}

function startReplays(data) {
  $("filters").onsubmit = (event) => event.preventDefault();
  new Viewer(data);
}
