// The replay viewer: its controls, and which match and frame are on show.

const VIEW_NOTES = {
  [SPECTATOR]: "You know only what is public: no secret move, role or card. A search only marks what you have watched.",
  seat: "You know only what this seat knew.",
  decisions: "The rules of this match can't be run here, so this view has only the seat's own prompts and moves.",
};
const SHARED_DEAL_NOTE = "Matches of one deal share their roles or cards, so watching one spoils the others.";

function viewNote(viewing) {
  if (viewing.seesAll) return "";
  const note = VIEW_NOTES[viewing.isSpectator ? SPECTATOR : viewing.rules() ? "seat" : "decisions"];
  return SPECTATOR in viewing.match.tracks ? `${note} ${SHARED_DEAL_NOTE}` : note;
}

class ReplayViewer {
  constructor(data) {
    this.archive = new ReplayArchive(data);
    this.cards = new DecisionCards(this.archive);
    this.list = new MatchList(this.archive, (viewing) => this.act(() => this.open(viewing)));
    this.hasAddress = location.protocol !== "about:"; // It has none in a notebook.
    this.view = "";
    this.peeks = false;
    this.listen();
    this.follow();
    this.unfold();
  }

  // Nothing is drawn while the replays are folded away, as they have no layout then.
  unfold() {
    if (!$("replays").open) this.pause();
    else if (!this.search) this.filter();
  }

  listen() {
    const on = (id, event, action) => $(id).addEventListener(event, () => this.act(action));
    $("replay-filters").onsubmit = (event) => event.preventDefault();
    for (const id of ["player", "outcome", "unusable"]) on(`replay-${id}`, "input", () => this.filter());
    on("replay-search", "input", () => this.find());
    on("replay-view", "change", () => this.lookAs({ view: $("replay-view").value }));
    on("replay-peek", "change", () => this.lookAs({ peeks: $("replay-peek").checked }));
    on("replay-first", "click", () => this.show(0));
    on("replay-back", "click", () => this.show(this.index - 1));
    on("replay-next", "click", () => this.show(this.index + 1));
    on("replay-last", "click", () => this.show(Infinity));
    on("replay-slider", "input", () => this.show(Number($("replay-slider").value)));
    on("replay-hit", "click", () => this.show(this.hits.find((index) => index > this.index) ?? this.hits[0]));
    $("replay-show-rules").onclick = () => this.showRules($("replay-rules").hidden);
    $("replay-play").onclick = () => (this.timer ? this.stop() : this.play());
    $("replay-link").onclick = () => this.copy();
    $("replay-link").hidden = !this.hasAddress;
    $("replays").addEventListener("toggle", () => this.unfold());
    $("replays").addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTaken = event.altKey || event.metaKey || event.target.matches("input, select, .replay-wide");
      if (by && !isTaken && this.viewing) this.act(() => this.show(this.index + by));
    });
    window.addEventListener("hashchange", () => this.follow());
  }

  // Whatever the reader does stops the playing, and goes into the address.
  act(action) {
    action();
    this.stop();
  }

  // It waits for a pause, as browsers limit how often the address may change.
  record() {
    clearTimeout(this.recording);
    if (!this.hasAddress || !this.viewing) return;
    const fragment = replayFragment(this.viewing, this.index);
    this.recording = setTimeout(() => history.replaceState(null, "", fragment), 200);
  }

  relist() {
    this.search = new ReplaySearch(this.archive, $("replay-search").value.trim());
    this.list.refresh(this.view, this.peeks, this.search);
  }

  listed(match) {
    return this.list.viewings.find((viewing) => viewing.match === match);
  }

  filter() {
    this.relist();
    this.viewing = this.listed(this.viewing?.match) ?? this.list.viewings[0];
    if (this.viewing) this.open(this.viewing);
    else $("replay-stage").hidden = true;
  }

  // In a view that hides things, the moment on show stays, even if its match drops out of the list.
  find() {
    if (!this.viewing || this.viewing.seesAll) return this.filter();
    this.relist();
    this.open(this.listed(this.viewing.match) ?? this.viewing, this.index);
  }

  // The same moment of the same match, for another viewer. Filters that would drop the match are cleared.
  lookAs(change) {
    const { match, frames, view } = this.viewing;
    const { step } = frames[this.index];
    Object.assign(this, change);
    this.relist();
    if (!this.listed(match)) this.clearFilters();
    const viewing = this.listed(match);
    const same = viewing.frames.findIndex((frame) => frame.step === step);
    this.open(viewing, viewing.view === view ? this.index : same >= 0 ? same : viewing.frames.findLastIndex((frame) => frame.step < step));
  }

  clearFilters() {
    $("replay-filters").reset();
    this.relist();
  }

  follow() {
    const moment = linkedMoment(this.archive.matches);
    if (!moment) return;
    this.pause();
    clearTimeout(this.recording);
    $("replay-missing").hidden = Boolean(moment.match);
    $("replays").open = true;
    if (moment.match) {
      this.view = moment.view;
      this.clearFilters();
      const viewing = this.listed(moment.match);
      this.open(viewing, moment.frameIn(viewing));
    }
    $(moment.match ? "replay-stage" : "replays").scrollIntoView();
    $("replay-stage").focus({ preventScroll: true }); // For the arrow keys.
  }

  // Without an index, it opens at what the filters look for; but at a hit only if that can spoil nothing.
  open(viewing, index) {
    const { match, frames, view, seesAll } = (this.viewing = viewing);
    $("replay-stage").hidden = false;
    const names = { [SPECTATOR]: "A spectator (no spoilers)", [EVERYTHING]: "Someone who sees everything" };
    const options = [...Object.entries(names), ...match.seats.map(([, name], place) => [String(place + 1), name])];
    $("replay-view").replaceChildren(...options.filter(([key]) => key in match.tracks).map(([key, name]) => new Option(name, key)));
    $("replay-view").value = view;
    const rules = viewing.rules();
    $("replay-rules").replaceChildren(...(rules ? drawRules(rules) : []));
    $("replay-show-rules").hidden = !rules;
    if (!rules) this.showRules(false);
    $("replay-view-note").textContent = viewNote(viewing);
    $("replay-title").textContent = viewing.heading();
    $("replay-peeking").hidden = !viewing.isSpectator;
    // Neither a seat nor a spectator can know how long the match will last.
    Object.assign($("replay-slider"), { hidden: !seesAll, max: seesAll ? frames.length - 1 : 0 });
    this.hits = this.search.hits(viewing);
    Object.assign($("replay-hit"), { hidden: !this.hits.length, textContent: `Next hit (${this.hits.length} here)` });
    this.list.select(viewing);
    const troubled = $("replay-unusable").checked ? frames.findIndex((frame) => viewing.hasUnusableReply(frame)) : 0;
    this.show(index ?? (seesAll && this.hits.length ? this.hits[0] : troubled));
  }

  showRules(isOpen) {
    $("replay-rules").hidden = !isOpen;
    $("replay-show-rules").ariaExpanded = isOpen;
  }

  show(wanted) {
    const { viewing } = this;
    const last = viewing.frames.length - 1;
    const index = (this.index = Math.max(0, Math.min(Math.trunc(wanted), last)));
    const frame = viewing.frames[index];
    const count = viewing.seesAll ? `Step ${index} of ${last}` : `Step ${index}`;
    $("replay-position").textContent = frame.isEnd ? "The end" : index ? count : "The start";
    $("replay-slider").value = index;
    for (const id of ["first", "back"]) $(`replay-${id}`).ariaDisabled = !index;
    for (const id of ["next", "last"]) $(`replay-${id}`).ariaDisabled = frame.isEnd;
    $("replay-link").textContent = "Copy link";
    $("replay-address").hidden = true;
    $("replay-scene").classList.toggle("night", frame.picture.is_night);
    $("replay-caption").textContent = frame.picture.caption;
    $("replay-cast").replaceChildren(...drawCast(viewing, frame));
    $("replay-parts").replaceChildren(...drawParts(viewing, index));
    $("replay-log").replaceChildren(drawLog(viewing, index, (earlier) => this.act(() => this.show(earlier))));
    $("replay-log").scrollTop = 0;
    const fault = frame.isEnd ? viewing.fault() : "";
    Object.assign($("replay-fault"), { hidden: !fault, textContent: fault });
    $("replay-result").replaceChildren(frame.isEnd && viewing.match.payoffs ? drawResult(viewing, frame) : "");
    $("replay-decisions").replaceChildren(...this.cards.draw(viewing, frame, this.search));
    for (const id of ["fault", "scene", "result", "decisions"]) this.search.highlight($(`replay-${id}`));
  }

  play() {
    if (this.viewing.frames[this.index].isEnd) this.show(0);
    $("replay-play").textContent = "Pause";
    this.wait();
  }

  // A frame stays for about as long as its speeches take to read.
  wait() {
    const frame = this.viewing.frames[this.index];
    if (frame.isEnd) return this.stop();
    const spoken = frame.picture.lines.filter((line) => line.is_speech).reduce((sum, line) => sum + line.text.length, 0);
    this.timer = setTimeout(() => {
      this.show(this.index + 1);
      this.wait();
    }, (this.index ? Math.min(8000, 1200 + 30 * spoken) : 300) / $("replay-speed").value);
  }

  pause() {
    if (this.timer) clearTimeout(this.timer);
    this.timer = null;
    $("replay-play").textContent = "Play";
  }

  stop() {
    this.pause();
    this.record();
  }

  async copy() {
    this.stop();
    const link = new URL(replayFragment(this.viewing, this.index), location.href).href;
    const isCopied = await copyLink(link, $("replay-address"));
    $("replay-link").textContent = isCopied ? "Copied" : "Copy it below";
  }
}

function startReplays(data) {
  new ReplayViewer(data);
}
