// The words around a scene: who plays, what has happened so far, and how it ended.

const LOGGED_FRAMES = 200;

// Who sits where, unless the scene's own tiles say so.
function drawCast(viewing, frame) {
  const onTiles = frame.picture.parts.flatMap(({ tiles = [] }) => tiles.map(({ place }) => place));
  const places = [...viewing.match.seats.keys()].filter((place) => viewing.player(place, frame));
  if (places.every((place) => onTiles.includes(place))) return [];
  return places.map((place) => make("span", "", placeDot(place), make("b", "", viewing.name(place)), ` ${viewing.player(place, frame)}`));
}

function drawLogLine(viewing, { text, place, audience, is_speech: speech, is_decisive: decisive, is_warning: warning }) {
  const aside = audience && make("small", "replay-audience", audience);
  const className = withFlags("replay-line", { speech, decisive, warning, secret: audience });
  const parts = speech ? [make("b", "", viewing.name(place)), aside, make("div", "", text || "(says nothing)")] : place === undefined ? [aside, text] : [text, aside];
  return styled(make("div", className, parts), { "border-color": place === undefined ? "transparent" : placeColour(place) });
}

// A click on an earlier entry goes back to it.
function drawLog(viewing, index, goTo) {
  const first = Math.max(0, index + 1 - LOGGED_FRAMES);
  const entries = first ? [make("p", "replay-note", "Step back for what came before.")] : [];
  let caption = "";
  viewing.frames.slice(first, index + 1).forEach((frame, offset) => {
    const lines = viewing.lines(frame).map((line) => drawLogLine(viewing, line));
    if (!lines.length) return;
    if (frame.picture.caption !== caption) entries.push(make("h6", "", (caption = frame.picture.caption)));
    const onclick = () => getSelection().isCollapsed && goTo(first + offset);
    entries.push(Object.assign(make("div", withFlags("replay-entry", { current: first + offset === index }), lines), { onclick }));
  });
  return make("div", "", entries.length ? entries : make("p", "replay-note", "Nothing yet. Press Play or Next."));
}

function drawResult(viewing, frame) {
  const { seats, players, roles, payoffs } = viewing.match;
  const known = [...seats.entries()].filter(([, [seat]]) => viewing.knows(seat, frame));
  const row = ([place, [seat, name]]) => make(
    "tr", "",
    make("th", "", placeDot(place), name),
    make("td", "", players[seat]),
    roles && make("td", "", roles[seat]),
    make("td", "", make("b", "", roundedNumber(payoffs[seat]))),
  );
  const columns = ["Seat", "Player", roles && "Role", "Payoff"].filter(Boolean);
  return scrolling("replay-wide", make("table", "", make("tr", "", columns.map((text) => make("th", "", text))), known.map(row)));
}

function drawRules({ reader, text }) {
  return [make("h6", "", `The rules, as ${reader} was told them`), scrolling("replay-text", text)];
}
