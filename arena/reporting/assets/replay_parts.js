// Draw the parts of a picture, which arena/reporting/pictures.py describes. Text from a run enters only as text nodes.

const HISTORY_COLUMNS = 60;

const withFlags = (name, flags) => [name, ...Object.keys(flags).filter((flag) => flags[flag])].join(" ");
const toned = (element, tone) => (tone === undefined ? element : styled(element, { background: `var(--tone-${tone})` }));
const inPlaceColour = (text, place) => styled(make("b", "", text), { color: placeColour(place) });
const scrolling = (className, ...children) => Object.assign(make("div", className, children), { tabIndex: 0 });

function drawGrid({ rows, columns, cells, places = [], marked = [] }, { viewing }) {
  const cell = (texts, row, column) => {
    const parts = texts.map((text, index) => [index ? ", " : "", places.length ? inPlaceColour(text, places[index]) : text]);
    return make("td", withFlags("", { marked: row === marked[0] && column === marked[1] }), parts);
  };
  const heading = (label, isMarked) => make("th", withFlags("", { chosen: isMarked && places.length }), label);
  const chooser = (place, spans) => Object.assign(make("th", "", inPlaceColour(viewing.name(place), place)), spans);
  const corner = () => Object.assign(make("th", ""), { colSpan: places.length ? 2 : 1 });
  const table = make(
    "table", withFlags("replay-grid", { payoffs: places.length }),
    places.length > 0 && make("tr", "", corner(), chooser(places[1], { colSpan: columns.length })),
    make("tr", "", corner(), columns.map((label, column) => heading(label, column === marked[1]))),
    rows.map((label, row) => make(
      "tr", "",
      places.length > 0 && !row && chooser(places[0], { rowSpan: rows.length }),
      heading(label, row === marked[0]),
      cells[row].map((texts, column) => cell(texts, row, column)),
    )),
  );
  return scrolling("replay-wide", table);
}

function drawBoard({ rows, columns, squares }) {
  const square = ({ piece, place, is_changed: changed }, isDark) => {
    const man = piece && (place === undefined ? piece : styled(make("b", "", piece), { background: placeColour(place) }));
    return make("div", withFlags("replay-square", { changed, dark: isDark }), man);
  };
  const label = (text) => make("small", "", text);
  const lines = squares.map((line, row) => [label(rows[row]), ...line.map((each, column) => square(each, (row + column) % 2))]);
  return styled(make("div", "replay-board", label(""), columns.map(label), lines), { "--columns": columns.length });
}

function drawHistory(part, { viewing, past }) {
  const columns = past.slice(-HISTORY_COLUMNS);
  const places = [...new Set(columns.flatMap(({ cells }) => cells.map(({ place }) => place)))].sort((a, b) => a - b);
  const cellOf = (column, place) => column.cells.find((cell) => cell.place === place) ?? {};
  const hasTotals = part.cells.some((cell) => cell.total);
  const row = (place) => make(
    "tr", "",
    make("th", "", placeDot(place), viewing.name(place)),
    columns.map((column) => cellOf(column, place)).map(({ text, note, tone }) => toned(make("td", "", text, note && make("small", "", note)), tone)),
    hasTotals && make("td", "total", cellOf(part, place).total),
  );
  const head = make("tr", "", make("th", ""), columns.map(({ at }) => make("td", "number", String(at))), hasTotals && make("td", "number total", "Total"));
  return scrolling("replay-wide at-end", make("table", "replay-history", head, places.map(row)));
}

function drawBars({ bars, most = 0, levels = [] }) {
  const lengths = bars.map(({ pieces }) => pieces.reduce((sum, [, value]) => sum + value, 0));
  const [low, high] = [Math.min(0, ...lengths), Math.max(0, most, ...lengths, ...levels.map(({ value }) => value))];
  const share = (value) => `${(100 * value) / (high - low || 1)}%`;
  const dashes = (index) => ({ "border-left-style": ["solid", "dashed", "dotted"][index % 3] });
  const row = ({ label, pieces, text, is_marked: marked, is_pale: pale }, index) => {
    const track = make(
      "div", "replay-track",
      styled(make("span", ""), { width: share(Math.min(0, lengths[index]) - low) }),
      pieces.map(([place, value]) => styled(make("span", "piece"), { width: share(Math.abs(value)), background: placeColour(place) })),
      levels.map(({ value }, at) => styled(make("i", "replay-mark"), { left: share(value - low), ...dashes(at) })),
    );
    return make("div", withFlags("replay-bar", { marked, pale }), make("span", "", label), track, make("span", "", text));
  };
  const legend = levels.map(({ label, value }, at) =>
    make("span", "", styled(make("i", "replay-mark"), dashes(at)), `${label} `, make("b", "", roundedNumber(value))),
  );
  return [
    bars.length ? make("div", "replay-bars", bars.map(row)) : make("p", "replay-note", "None yet."),
    levels.length > 0 && make("div", "replay-legend", legend),
  ];
}

function drawTiles({ tiles }, { viewing, frame }) {
  const tile = ({ name, place, badge, text, tone, is_marked: marked, is_out: out }) => {
    const isPerson = place !== undefined;
    return make(
      "div", withFlags("replay-tile", { marked, out, long: text?.length > 40 }),
      make("b", "", isPerson && placeDot(place), name),
      isPerson && make("small", "", viewing.player(place, frame)),
      badge && toned(make("span", "replay-badge", badge), tone),
      text && make("span", "", text),
    );
  };
  return make("div", "replay-tiles", tiles.map(tile));
}

function drawCards({ hands }) {
  const card = (face) => {
    const element = make("span", withFlags("replay-card", { down: !face, red: /[♥♦]/.test(face) }), face);
    return face ? element : Object.assign(element, { title: "Face down" });
  };
  const hand = ({ name, cards, text, place }) =>
    make("div", "", make("b", "", place !== undefined && placeDot(place), name), make("div", "", cards.map(card)), make("span", "", text));
  return make("div", "replay-felt", hands.map(hand));
}

function drawChat({ place, messages }, { viewing }) {
  const bubble = ([isOwn, text]) =>
    make("div", withFlags("replay-bubble", { own: isOwn }), make("small", "", isOwn ? viewing.name(place) : "It is asked"), text || "(nothing)");
  return scrolling("replay-text at-bottom chat", make("div", "replay-chat", messages.map(bubble)));
}

function drawText({ text, is_fixed_width: fixed }) {
  return scrolling(withFlags("replay-text", { fixed }), text);
}

const PART_DRAWERS = {
  grid: drawGrid, board: drawBoard, history: drawHistory, lines: drawLines, bars: drawBars,
  tiles: drawTiles, cards: drawCards, chat: drawChat, text: drawText,
};

// The versions of a growing part in these frames, one for each `at`.
function versionsOf(part, frames) {
  const isSame = ({ kind, title }) => kind === part.kind && title === part.title;
  const versions = frames.flatMap(({ picture }) => picture.parts.filter(isSame));
  return [...new Map(versions.map((version) => [version.at, version])).values()];
}

function drawParts(viewing, index) {
  const frame = viewing.frames[index];
  return frame.picture.parts.map((part) => {
    const grows = "at" in part;
    const past = grows ? versionsOf(part, viewing.frames.slice(0, index + 1)) : [];
    const future = grows && viewing.seesAll ? versionsOf(part, viewing.frames.slice(index + 1)) : [];
    const drawing = PART_DRAWERS[part.kind](part, { viewing, frame, past, future });
    return make("div", `replay-part ${part.kind}`, make("h5", "", part.title), drawing);
  });
}
