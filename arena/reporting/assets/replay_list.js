// The list of matches, with its filters.

// For a chosen player, by how its seats fared against the others.
function outcomeFor({ status, payoffs, players }, player) {
  if (status !== "finished" || !player || !payoffs) return status;
  const best = (isOwn) => Math.max(...payoffs.filter((_, seat) => (players[seat] === player) === isOwn));
  return best(false) === -Infinity || best(true) === best(false) ? "even" : best(true) > best(false) ? "won" : "lost";
}

class MatchList {
  constructor(archive, onPick) {
    Object.assign(this, { archive, onPick, viewings: [] });
    const players = [...new Set(archive.matches.flatMap((match) => match.players))].sort();
    $("replay-player").append(...players.map((name) => new Option(name, name)));
  }

  // A seat's view lists the matches that have it, and filters only by what that seat knows.
  refresh(view, peeks, search) {
    const [player, outcomes] = [$("replay-player").value, $("replay-outcome")];
    for (const option of outcomes.querySelectorAll(".own")) option.disabled = !player;
    outcomes.disabled = isSeatView(view);
    if (outcomes.disabled || outcomes.selectedOptions[0].disabled) outcomes.value = "";
    const isKept = (viewing) => {
      const { match, seat, frames } = viewing;
      const isTroubled = () => (seat === null ? match.invalid : frames.some((frame) => viewing.hasUnusableReply(frame)));
      return (
        (!player || (seat === null ? match.players.includes(player) : match.players[seat] === player)) &&
        (!outcomes.value || [match.status, outcomeFor(match, player)].includes(outcomes.value)) &&
        (!$("replay-unusable").checked || isTroubled()) &&
        (search.isEmpty || search.finds(viewing.title()) || viewing.searchable().some((frame) => search.findsFrame(viewing, frame)))
      );
    };
    const { matches } = this.archive;
    this.viewings = matches
      .filter((match) => !isSeatView(view) || view in match.tracks)
      .map((match) => new Viewing(this.archive, match, view, peeks))
      .filter(isKept);
    $("replay-matches").replaceChildren(...this.viewings.map((viewing) => this.entry(viewing)));
    search.highlight($("replay-matches"));
    $("replay-count").textContent = `${this.viewings.length} of ${matches.length} matches`;
  }

  entry(viewing) {
    const number = make("small", "", String(this.archive.matches.indexOf(viewing.match) + 1));
    return Object.assign(make("button", "", number, make("span", "", viewing.title())), { type: "button", onclick: () => this.onPick(viewing) });
  }

  // Only the list itself is scrolled, never the page. The match on show may not be in it.
  select(viewing) {
    const list = $("replay-matches");
    this.viewings.forEach((listed, index) => (list.children[index].ariaCurrent = listed === viewing));
    if (!this.viewings.includes(viewing)) return;
    const { offsetTop, offsetHeight } = list.children[this.viewings.indexOf(viewing)];
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
  }
}
