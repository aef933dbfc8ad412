// Search in what a view shows, and mark what was found.

class ReplaySearch {
  constructor(archive, query) {
    this.isEmpty = !query;
    this.pattern = new RegExp(query.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "iu");
    this.nodes = new Uint8Array(this.isEmpty ? 0 : archive.nodes.length / 2);
    const lines = this.isEmpty ? [] : archive.lines.map((line) => this.finds(line));
    // A parent comes before its children.
    for (let node = 0; node < this.nodes.length; node++) {
      this.nodes[node] = lines[archive.nodes[2 * node + 1]] || this.nodes[archive.nodes[2 * node]];
    }
    this.pieces = new Map();
  }

  finds(text) {
    return !this.isEmpty && this.pattern.test(text);
  }

  findsNode(node) {
    return Boolean(this.nodes[node]);
  }

  // In any text of a part or a line.
  findsPiece(piece) {
    const within = (value) =>
      typeof value === "string" ? this.finds(value) : Object.entries(value ?? {}).some(([key, part]) => key !== "kind" && within(part));
    if (!this.pieces.has(piece)) this.pieces.set(piece, within(piece));
    return this.pieces.get(piece);
  }

  findsDecision(viewing, { move, calls, words }) {
    const nodes = calls.flatMap((call) => [call.reply, call.thinking, call.tools, ...call.messages.map(([, node]) => node)]);
    const texts = move ? [viewing.moveText(move), ...Object.values(move.notes ?? {}).map(writtenValue)] : [];
    return [words, ...nodes].some((node) => this.findsNode(node)) || texts.some((text) => this.finds(text));
  }

  findsFrame(viewing, frame) {
    const { caption, parts } = frame.picture;
    return (
      this.findsNews(viewing, frame) ||
      this.finds(caption) ||
      (frame.isEnd && this.finds(viewing.fault())) ||
      parts.some((part) => this.findsPiece(part)) ||
      viewing.decisions(frame).some((decision) => this.findsDecision(viewing, decision))
    );
  }

  // Prompts repeat what happened, so this tells where it did.
  findsNews(viewing, frame) {
    const replies = viewing.decisions(frame).flatMap(({ calls }) => calls.flatMap((call) => [call.reply, call.thinking]));
    return viewing.lines(frame).some((line) => this.findsPiece(line)) || replies.some((node) => this.findsNode(node));
  }

  // The indices of the frames with a hit: those where it is news, if there are any.
  hits(viewing) {
    const where = (test) => viewing.searchable().flatMap((frame, index) => (test(frame) ? [index] : []));
    if (this.isEmpty) return [];
    const news = where((frame) => this.findsNews(viewing, frame));
    return news.length ? news : where((frame) => this.findsFrame(viewing, frame));
  }

  highlight(root) {
    if (this.isEmpty) return;
    const [walker, texts] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
    while (walker.nextNode()) if (this.finds(walker.currentNode.data)) texts.push(walker.currentNode);
    const splitter = new RegExp(`(${this.pattern.source})`, "iu");
    for (const text of texts) {
      const pieces = text.data.split(splitter).map((piece, index) => (index % 2 ? make("mark", "", piece) : piece));
      text.replaceWith(make("span", "", pieces));
    }
    for (const box of root.querySelectorAll(".replay-text:has(mark)")) {
      const mark = [...box.querySelectorAll("mark")].at(-1);
      box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
    }
  }
}
