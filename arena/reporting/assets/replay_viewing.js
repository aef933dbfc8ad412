// What a replay may show. Whatever a view hides is decided here, and the other files ask a Viewing.

const EVERYTHING = "all";
const SPECTATOR = "public";
const HOUSE = -1;
const UNUSABLE = {
  invalid: "named no legal move",
  cut_off: "was cut off at the token limit",
  refused: "was a refusal",
  too_long: "never came, as the prompt was too long for the model",
};

const isSeatView = (view) => /^\d+$/.test(view);

// Four significant digits, as in the report's tables.
const roundedNumber = (value) =>
  Math.abs(value) >= 1000 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(4)));

function writtenValue(value) {
  if (typeof value === "number") return roundedNumber(value);
  if (value === null || typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(writtenValue).join(", ");
  return Object.entries(value).map(([name, part]) => `${name}: ${writtenValue(part)}`).join(", ");
}

// The page's data, in which texts and pictures are stored once and named by an index.
class ReplayArchive {
  constructor({ lines, nodes, pictures, pieces, matches }) {
    Object.assign(this, { lines, nodes, pieces, matches });
    const resolved = (indices) => indices.map((index) => pieces[index]);
    this.pictures = pictures.map((picture) => ({ ...picture, parts: resolved(picture.parts), lines: resolved(picture.lines) }));
  }

  // A text is the last node of a path in a tree of lines. Node n is (parent, line) at 2n.
  text(node) {
    const lines = [];
    for (; node >= 0; node = this.nodes[2 * node]) lines.push(this.lines[this.nodes[2 * node + 1]]);
    return lines.reverse().join("\n");
  }
}

// One match as one viewer sees it. `view` is EVERYTHING, SPECTATOR, or a seat's place from 1.
class Viewing {
  // Without a view, it is the one that spoils nothing. `peeks` is whether a spectator has asked for the prompts.
  constructor(archive, match, view, peeks) {
    this.archive = archive;
    this.match = match;
    this.view = Object.hasOwn(match.tracks, view) ? view : SPECTATOR in match.tracks ? SPECTATOR : EVERYTHING;
    this.seat = isSeatView(this.view) ? match.seats[this.view - 1][0] : null;
    this.seesAll = this.view === EVERYTHING;
    this.isSpectator = this.view === SPECTATOR;
    this.showsDecisions = !this.isSpectator || peeks;
    this.frames = match.tracks[this.view].map(([step, picture, hasDecisions], index, track) => ({
      step, hasDecisions, picture: archive.pictures[picture], isEnd: index === track.length - 1,
    }));
  }

  name(place) {
    return this.match.seats[place][1];
  }

  // The rules, as the viewer's seat or else the first was told them. Null if the match couldn't be played again.
  rules() {
    const node = this.match.rules[this.view];
    return node === undefined ? null : { reader: this.name(this.seat === null ? 0 : this.view - 1), text: this.archive.text(node) };
  }

  // Whether the viewer may know who sits in a seat, its role and its payoff.
  knows(seat, frame) {
    return this.seesAll || seat === this.seat || (this.isSpectator && frame.isEnd);
  }

  // The frames that a search looks in. A spectator has none: that a match has a second day can tell who wins it.
  searchable() {
    return this.showsDecisions ? this.frames : [];
  }

  player(place, frame) {
    const [seat] = this.match.seats[place];
    return this.knows(seat, frame) ? this.match.players[seat] : "";
  }

  // The moves and calls behind a frame, by place. The house, whose calls the rules make, has no place.
  deciders(frame) {
    if (!frame.hasDecisions) return [];
    const step = this.match.steps[frame.step];
    const seats = this.match.seats.map(([seat, name], place) => ({ seat, name, place }));
    if (this.seesAll) seats.push({ seat: HOUSE, name: "The house" });
    return seats
      .filter(({ seat }) => this.seat === null || seat === this.seat)
      .map((who) => ({
        ...who,
        player: this.match.players[who.seat],
        move: step.moves.find((move) => move.seat === who.seat),
        calls: step.calls.filter((call) => call.seat === who.seat),
        words: step.views?.[who.seat] ?? null,
      }))
      .filter(({ move, calls }) => move || (calls.length && (!this.isSpectator || frame.isEnd)));
  }

  decisions(frame) {
    return this.showsDecisions ? this.deciders(frame) : [];
  }

  // A seat knows a move only by the label that it saw.
  moveText(move) {
    const [name, shown] = [move.move, move.shown].map(writtenValue);
    if (!this.seesAll) return shown;
    const noise = "played" in move ? `, which noise made ${writtenValue(move.played)}` : "";
    return (name === shown ? name : `${name} (shown as ${shown})`) + noise;
  }

  // Pairs of a move and its probability. Without the labels, a seat's view has none where they may differ.
  probabilities(move) {
    const hasOneName = writtenValue(move.move) === writtenValue(move.shown);
    if (!move.probabilities || !(move.labels || hasOneName || this.seesAll)) return [];
    const label = (name) => (move.labels && (hasOneName || !this.seesAll) ? writtenValue(move.labels[name]) : name);
    return Object.entries(move.probabilities).map(([name, share]) => [label(name), share]);
  }

  // The frame's lines, and one for each move that its player didn't make.
  lines(frame) {
    const instead = { fallback: "a random move was made in its place", missing: "the game went on without its move" };
    const replaced = this.deciders(frame)
      .filter(({ move }) => instead[move?.source])
      .map(({ name, place, move }) => ({ text: `${name} gave no usable reply, so ${instead[move.source]}.`, place, is_warning: true }));
    return [...replaced, ...frame.picture.lines];
  }

  hasUnusableReply(frame) {
    return this.decisions(frame).some(({ calls }) => calls.some((call) => call.status in UNUSABLE && !call.set_aside));
  }

  // Why the match broke off, if it did.
  fault() {
    const { status, faults, seats } = this.match;
    if (status === "finished") return "";
    const causes = seats
      .filter(([seat]) => faults?.[seat] && this.knows(seat, this.frames.at(-1)))
      .map(([seat, name]) => `${name} made no move${faults[seat] in UNUSABLE ? `: its last reply ${UNUSABLE[faults[seat]]}` : ""}.`);
    const result = status === "void" ? "The match is void, so nobody is paid." : "The match is forfeited, and paid as the rules say for that.";
    return [...(causes.length ? causes : ["Another seat made no move."]), result].join(" ");
  }

  // Matches that share a deal are numbered in the order of the list, which tells them apart without naming a seat.
  heading() {
    const { game, deal } = this.match;
    const sameDeal = this.archive.matches.filter((match) => match.deal === deal && match.game === game);
    const seating = sameDeal.length > 1 ? `, seating ${sameDeal.indexOf(this.match) + 1}` : "";
    return `${game}, deal ${deal}${seating}`;
  }

  // The match's entry in the list. Only whoever sees everything learns who sat where, and how it ended.
  title() {
    const { players, payoffs, status } = this.match;
    const ending = status === "finished" ? "" : ` (${status})`;
    let who = [...new Set(players)].sort().join(" v ") + ending;
    if (this.seat !== null) who = `${players[this.seat]} as ${this.name(this.view - 1)}`;
    else if (this.seesAll && players.length < 5) {
      who = players.map((name, seat) => (payoffs ? `${name} (${roundedNumber(payoffs[seat])})` : name)).join(" v ") + ending;
    }
    return `${this.heading()}: ${who}`;
  }
}
