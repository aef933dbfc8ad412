// Lines over time. All is placed in percent, so it fits any width without being drawn again.

const placeColour = (place) => (place === null || place === undefined ? "var(--accent)" : `var(--place-${place % 10})`);

function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

const placeDot = (place) => styled(make("i", "replay-dot"), { background: placeColour(place) });

function svgShape(tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

// Round numbers that span the values.
function axisTicks(values) {
  let [low, high] = values.reduce(([least, most], value) => [Math.min(least, value), Math.max(most, value)], [Infinity, -Infinity]);
  if (!values.length) [low, high] = [0, 1];
  const margin = 0.08 * (high - low || Math.abs(high) || 1);
  [low, high] = [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = unit * [1, 2, 5, 10].find((factor) => (high - low) / (unit * factor) <= 6);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

// `past` has the points so far. The axes also span `future`, so that they stay still, where the viewer may know it.
function drawLines(part, { viewing, past, future }) {
  const [levels, all] = [part.levels ?? [], [...past, ...future]];
  const ticks = axisTicks([...all.flatMap(({ points }) => points.map(([, value]) => value)), ...levels.map(({ value }) => value)]);
  const end = Math.max(future.length || viewing.seesAll ? 2 : 10, ...all.slice(-1).map(({ at }) => at));
  const across = (at) => (100 * (at - 1)) / (end - 1);
  const down = (value) => (100 * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]);
  const at = (element, left, top) => styled(element, { left: `${left}%`, top: `${top}%` });

  const series = new Map();
  for (const point of past) {
    for (const [place, value] of point.points) {
      if (!series.has(place)) series.set(place, []);
      series.get(place).push([across(point.at), down(value)]);
    }
  }
  const svg = svgShape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true });
  const rule = (value, className) => svgShape("line", { x1: 0, x2: 100, y1: down(value), y2: down(value), class: className });
  svg.append(...ticks.map((tick) => rule(tick, "replay-rule")), ...levels.map(({ value }) => rule(value, "replay-level")));
  // Earlier lines are wider, so that they show where later ones lie on top of them.
  [...series].forEach(([place, points], index) => {
    const width = series.size === 2 && !index ? 4.5 : 2;
    svg.append(styled(svgShape("polyline", { points: points.join(" "), "stroke-width": width }), { stroke: placeColour(place) }));
  });
  const plot = make(
    "div", "replay-plot", svg,
    ticks.map((tick) => at(make("span", "replay-tick", roundedNumber(tick)), 0, down(tick))),
    levels.map(({ label, value }) => at(make("span", "replay-level-name", `${label}: ${roundedNumber(value)}`), 100, down(value))),
    [...series].map(([place, points]) => at(placeDot(place), ...points.at(-1))),
  );
  const legend = part.points.map(([place, value]) =>
    make("span", "", placeDot(place), place === null ? "Now" : viewing.name(place), " ", make("b", "", roundedNumber(value))),
  );
  return [plot, make("div", "replay-axis", ["1", part.axis, String(end)].map((text) => make("span", "", text))), make("div", "replay-legend", legend)];
}
