// What lay behind a move: the prompt, the thinking, the reply, the tool calls and the probabilities.

const LIKELIEST = 12;
const MOVE_SOURCES = {
  human: "A person made this move.",
  imported: "This move is from an imported file.",
  policy: "This move was drawn from the model's policy.",
  fallback: "The model gave no usable reply, so this move was drawn at random. It is not the model's.",
  missing: "The model gave no usable reply, so the game went on without its move.",
};
const CALL_PURPOSES = { move: "for the move", retry: "asked again" };

const percentText = (share) => `${(100 * share).toFixed(1)}%`;

function drawShares(pairs) {
  const likeliest = pairs.toSorted((a, b) => b[1] - a[1]).slice(0, LIKELIEST);
  const bars = likeliest.map(([name, share]) => ({ label: writtenValue(name), pieces: [[null, share]], text: percentText(share) }));
  return make("div", "", drawBars({ bars, most: 1 }));
}

function callSummary(call) {
  const thought = call.thinking_tokens ? ` (${call.thinking_tokens} of thinking)` : "";
  const cost = call.usd === null ? "cost unknown" : `$${Number(call.usd.toPrecision(2))}`;
  return `${call.input_tokens ?? "?"} tokens in, ${call.output_tokens ?? "?"} out${thought}; ${call.seconds.toFixed(1)} s; ${cost}`;
}

function callTrouble(call, index, calls) {
  if (!(call.status in UNUSABLE)) return "";
  const sequel = call.set_aside ? "It was set aside, and nothing rests on it." : index + 1 < calls.length ? "The model was asked again." : "";
  return `${calls.length > 1 ? `Reply ${index + 1}` : "The reply"} ${UNUSABLE[call.status]}. ${sequel}`;
}

// The cards of a frame's decisions. A section that is opened stays open, on every card, until it is closed.
class DecisionCards {
  constructor(archive) {
    this.archive = archive;
    this.opened = new Set();
  }

  draw(viewing, frame, search) {
    return viewing.decisions(frame).map((decision) => this.card(viewing, decision, search));
  }

  card(viewing, decision, search) {
    const { name, place, player, move, calls } = decision;
    const [tabs, panels] = [make("div", "replay-tabs"), []];
    const isTroubled = calls.some((call) => call.status in UNUSABLE && !call.set_aside);
    for (const [label, content] of Object.entries(this.sections(viewing, decision))) {
      if (!content.length) continue;
      const panel = make("div", "replay-section", make("h6", "", label), content);
      const tab = Object.assign(make("button", "", label), { type: "button" });
      const show = (isOpen) => Object.assign(tab, { ariaExpanded: !(panel.hidden = !isOpen) });
      const hasHit = [...panel.querySelectorAll(".replay-text")].some((text) => search.finds(text.textContent));
      show(this.opened.has(label) || hasHit || (isTroubled && label === "Reply"));
      tab.onclick = () => {
        this.opened[panel.hidden ? "add" : "delete"](label);
        show(panel.hidden);
      };
      panel.dataset.section = label;
      tabs.append(tab);
      panels.push(panel);
    }
    const made = move && (viewing.moveText(move) || "(nothing)");
    const isReplaced = ["fallback", "missing"].includes(move?.source);
    return make(
      "div", "replay-decision",
      make("h5", "", place !== undefined && placeDot(place), name, player && make("small", "", ` ${player}`)),
      move && move.source !== "missing" && make("p", "replay-move", make("small", "", move.is_speech ? "Says " : "Move "), made),
      calls.map(callTrouble).filter(Boolean).map((text) => make("p", "replay-warning", text)),
      MOVE_SOURCES[move?.source] && make("p", isReplaced ? "replay-warning" : "replay-note", MOVE_SOURCES[move.source]),
      tabs, panels,
    );
  }

  sections(viewing, { move, calls, words }) {
    const box = (node, className = "") => scrolling(`replay-text fixed ${className}`, make("div", "", this.archive.text(node) || "(empty)"));
    const note = (text) => make("p", "replay-note", text);
    // Each call that has something for a section, under its number if there are several.
    const byCall = (content) => calls.flatMap((call, index) => {
      const parts = content(call, calls[index + 1]).filter(Boolean);
      const isPlain = calls.length === 1 && call.purpose === "move";
      const title = `Call ${index + 1} of ${calls.length}: ${CALL_PURPOSES[call.purpose] ?? call.purpose}`;
      return parts.length && !isPlain ? [note(title), ...parts] : parts;
    });
    const stated = move ? viewing.probabilities(move) : [];
    return {
      "Prompt": byCall((call) => [this.prompt(call)]),
      "What it was told": words === null || calls.length ? [] : [box(words, "at-bottom")],
      "Thinking": byCall((call) => [
        call.thinking !== null ? box(call.thinking) : call.thinking_tokens > 0 && note(`It thought for ${call.thinking_tokens} tokens, which the provider withheld.`),
      ]),
      "Reply": byCall((call) => [box(call.reply), note(callSummary(call))]),
      "Tool calls": byCall((call, next) => {
        if (call.tools === null && call.status !== "tool") return [];
        const results = next?.messages.slice(call.messages.length + 1) ?? [];
        return [box(call.tools ?? call.reply), ...results.flatMap(([, node]) => [note("The result"), box(node)])];
      }),
      "Probabilities": stated.length
        ? [drawShares(stated), "legal_mass" in move && note(`${percentText(move.legal_mass)} of the model's probability was on legal moves.`)]
        : byCall((call) => [call.scores && drawShares(call.scores)]),
      "Private notes": Object.entries(move?.notes ?? {}).flatMap(([name, text]) => [
        note(name), scrolling("replay-text fixed", writtenValue(text ?? "(missing)")),
      ]),
    };
  }

  // It is scrolled to its end, where the question is.
  prompt(call) {
    const messages = call.messages.map(([role, node]) => [make("b", "replay-role", role), make("div", "", this.archive.text(node))]);
    return messages.length > 0 && scrolling("replay-text fixed at-bottom", make("div", "", messages));
  }
}
